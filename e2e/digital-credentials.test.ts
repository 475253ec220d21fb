// A shop's page with `svc-trust/browser`, in Chromium, whose virtual wallet hands over the answers that are made here.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { over18Query } from '@svc-trust/client';
import { parseJwt } from '@svc-trust/crypto';
import {
  bind,
  certifiedSdJwt,
  click,
  dcql,
  describeInBrowser,
  deviceResponse,
  documentOf,
  encryptFor,
  ForeignCertificate,
  foreignMdoc,
  isoAnswer,
  MDL_NAMESPACE,
  mdocQuery,
  startVerification,
  transcriptFor,
  useBrowser,
  useMockServer,
  useStack,
} from '@svc-trust/testing';

const PAGE = `<!doctype html>
<html lang="en"><title>Shop</title><meta name="viewport" content="width=device-width">
<main><h1>Shop</h1><div id="wallet"></div><p role="status"></p></main>
<script type="module">
  import { showVerification } from '/browser.js';
  const say = (text) => (document.querySelector('p').textContent = text);
  await showVerification(document.querySelector('#wallet'), await (await fetch('/verification')).json(), {
    onError: (error) => say('Failed: ' + (typeof error.code === 'string' ? error.code : error.name)),
    ...(location.pathname === '/' && { onAnswer: () => say('Answered') }),
  });
</script>`;

describeInBrowser('the Digital Credentials API', () => {
  const [stack, shop, browser] = [useStack(), useMockServer(), useBrowser()];
  let verifier, root, signer;
  beforeAll(async () => {
    [verifier, root] = await Promise.all([stack.certifiedVerifier(), ForeignCertificate.root()]);
    signer = await root.issue();
    const serve = (path, type, body) =>
      shop.routes.set(path, (_, res) => res.writeHead(200, { 'content-type': type }).end(body));
    for (const path of ['/', '/redirecting', '*']) serve(path, 'text/html', path === '*' ? 'Welcome' : PAGE);
    serve('/browser.js', 'text/javascript', readFileSync('dist/browser.js'));
  });

  async function visit(body, path = '/') {
    const started = await startVerification(verifier, {
      profile: 'haip',
      origin: shop.url,
      dcql_query: mdocQuery(),
      trusted_certificates: [{ certificate: root.pem }],
      ...body,
    });
    const { verification_deeplink, digital_credentials_url } = started.created;
    shop.routes.set('/verification', JSON.stringify({ verification_deeplink, digital_credentials_url }));
    const page = await browser.open(shop.url + path);
    const devTools = await page.context().newCDPSession(page);
    const useWallet = async (behaviour) => {
      await devTools.send('DigitalCredentials.setVirtualWalletBehavior', behaviour);
      await click(page, 'Use my wallet');
    };
    const { requests: [openId, iso] = [] } = digital_credentials_url
      ? await (await fetch(digital_credentials_url)).json()
      : {};
    const asked = openId?.data.request ? parseJwt(openId.data.request, 'it').payload : openId?.data;
    const respond = async (vp_token) =>
      useWallet({
        action: 'respond',
        protocol: openId.protocol,
        response:
          asked.response_mode === 'dc_api'
            ? { vp_token }
            : { response: await encryptFor(asked, { vp_token }) },
      });
    const outcome = async () => {
      const said = await page.getByRole('status').filter({ hasText: /./ }).textContent();
      return [said, (await started.read()).state];
    };
    return { ...started, page, asked, iso, useWallet, respond, outcome };
  }
  const mdocFor = (transcript, options) => [
    deviceResponse(documentOf(foreignMdoc(signer, options), transcript)),
  ];
  const AGE_PROOF = { docType: 'eu.europa.ec.av.1', namespace: 'eu.europa.ec.av.1' };
  const [ANSWERED, MISMATCH] = [
    ['Answered', 'SUCCESS'],
    ['Failed: holder_binding_mismatch', 'FAILED'],
  ];

  test('completes a signed request with an mdoc', async () => {
    const { page, asked, respond, outcome, read } = await visit();
    await browser.inspect(page, 'wallet-button', 'Use my wallet');
    await respond({ id: mdocFor(transcriptFor(asked, shop.url)) });
    expect(await outcome()).toEqual(ANSWERED);
    expect((await read()).wallet_response.credential_subject_data.id[0][MDL_NAMESPACE].given_name).toBe(
      'Sample',
    );
  });

  test('completes an unsigned request', async () => {
    const { asked, respond, outcome } = await visit({ profile: 'eu-age', dcql_query: over18Query() });
    await respond({ age: mdocFor(transcriptFor(asked, shop.url), AGE_PROOF) });
    expect(await outcome()).toEqual(ANSWERED);
  });

  test('completes org-iso-mdoc', async () => {
    const { iso, useWallet, outcome } = await visit();
    await useWallet({
      action: 'respond',
      protocol: iso.protocol,
      response: await isoAnswer(iso.data, shop.url, [foreignMdoc(signer)]),
    });
    expect(await outcome()).toEqual(ANSWERED);
  });

  test.each([
    ['this origin', () => `origin:${shop.url}`, ANSWERED],
    ['another origin', () => 'origin:https://other.example', MISMATCH],
    ['the deeplink', ({ client_id }) => client_id, MISMATCH],
  ])('judges an SD-JWT that is bound to %s', async (_, audienceOf, expected) => {
    const { request, respond, outcome } = await visit({ dcql_query: dcql() });
    await respond({
      id: [await bind(certifiedSdJwt(signer), { ...request, client_id: audienceOf(request) })],
    });
    expect(await outcome()).toEqual(expected);
  });

  test.each([
    ['another origin', 'https://other.example'],
    ['the deeplink', undefined],
  ])('refuses an mdoc that was presented for %s', async (_, origin) => {
    const { request, respond, outcome } = await visit();
    await respond({ id: mdocFor(transcriptFor(request, origin)) });
    expect(await outcome()).toEqual(MISMATCH);
  });

  test('goes to the redirect_uri, whose response_code releases the claims', async () => {
    const { page, asked, respond, read } = await visit({ redirect_uri: `${shop.url}/done` }, '/redirecting');
    await respond({ id: mdocFor(transcriptFor(asked, shop.url)) });
    await page.waitForURL(/response_code=/);
    expect((await read(new URL(page.url()).search)).wallet_response.credential_subject_data.id).toHaveLength(
      1,
    );
  });

  test('offers the QR code and the link when no wallet answers, and when there is no origin', async () => {
    const declined = await visit();
    await declined.useWallet({ action: 'decline' });
    expect(await declined.outcome()).toEqual([expect.stringMatching(/^Failed: \w+Error$/), 'PENDING']);
    for (const { page, created } of [declined, await visit({ origin: undefined })]) {
      await browser.inspect(page, 'wallet-link', 'Open the wallet on this device');
      expect(await page.getByRole('link').getAttribute('href')).toBe(created.verification_deeplink);
      expect(await page.getByRole('img', { name: 'QR code' }).isVisible()).toBe(true);
    }
  });
});
