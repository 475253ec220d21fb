import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  click,
  describeInBrowser,
  scratchDirectory,
  testRun,
  useBrowser,
  useScripts,
} from '@svc-trust/testing';
import { collect, decline, present, readRequest } from '@svc-trust/wallet';
import supertest from 'supertest';

const HOSTILE = `<img src=x onerror=alert(1)> O'Neil $(false) "&"`;
const script = useScripts();

describeInBrowser('the playground', () => {
  const { open, inspect, faults } = useBrowser();
  const home = scratchDirectory('stack-');
  let launcher, stack, page;
  const shows = (section, text) => page.locator(`#${section}`).getByText(text).first().waitFor();

  beforeAll(async () => {
    launcher = script('start', home, testRun().stores);
    stack = await launcher.ready();
    page = await open(/Try it in the playground: (\S+)/.exec(launcher.output)[1]);
  }, 240_000);
  afterAll(() => launcher.signal('SIGTERM').then(() => script('reset', home, testRun().stores).ended));

  test('takes a person from an offer to a result and its webhook', async () => {
    await click(page, 'Create the offer');
    await page.getByAltText('The offer as a QR code').waitFor();
    await click(page, 'Collect with the built-in wallet');
    await shows('collect', 'The wallet holds the credential');
    await click(page, 'Create the request');
    await click(page, 'Present');
    await shows('result', 'SUCCESS');
    await inspect(page, 'playground', 'The webhook arrived');
    expect(await page.locator('#result .facts').innerText()).toMatch(
      /^age_over_18\s+true\s+given_name\s+Sample$/,
    );
    expect(await page.locator('#collect .calls').textContent()).toMatch(
      /Decoded: credential.*"given_name": "Sample"/s,
    );
    expect(await page.locator('#answer .calls').textContent()).toMatch(
      /Decoded: request.*Decoded: presentation.*key_binding/s,
    );
  });

  test.each([
    ['Suspend', 'SUSPENDED', 'FAILED: credential_suspended'],
    ['Reinstate', 'ISSUED', 'SUCCESS'],
    ['Revoke', 'REVOKED', 'FAILED: credential_revoked'],
  ])('after %s, another try shows the verdict', async (button, phase, verdict) => {
    await click(page, button);
    await shows('status', `The credential is ${phase}`);
    await click(page, 'Present it again');
    await shows('result', verdict);
    expect(faults).toEqual([]);
  });

  test('shows why a step is refused', async () => {
    await page.getByLabel('Given name').fill('');
    await click(page, 'Create the offer');
    await inspect(page, 'playground-refusal', 'needs the mandatory claims given_name');
  });

  test('keeps text as text, in the page and in a curl command that works', async () => {
    await page.getByLabel('Given name').fill(HOSTILE);
    await click(page, 'Create the offer');
    await shows('offer', '200');
    const curl = await page.locator('#offer .curl').textContent();
    expect(JSON.parse(execFileSync('sh', ['-c', `${curl} --silent`]))).toHaveProperty('offer_deeplink');
    const words = execFileSync('sh', ['-c', `curl() { printf '%s\\n' "$@"; }; ${curl}`])
      .toString()
      .trim()
      .split('\n');
    expect(JSON.parse(words.at(-1)).credential_subject_data.given_name).toBe(HOSTILE);
    await click(page, 'Collect with the built-in wallet');
    await shows('collect', 'The wallet holds the credential');
    expect([await page.locator('#collect .facts').innerText(), faults]).toEqual([
      expect.stringContaining(HOSTILE),
      [],
    ]);
  });

  test('a claim that is withheld fails an encrypted request, and the answer of another wallet shows too', async () => {
    await page.getByLabel('Have the answer encrypted').check();
    await click(page, 'Create the request');
    await page.locator('#answer').getByLabel('age_over_18').uncheck();
    await click(page, 'Present');
    await shows('result', 'is not disclosed');

    await click(page, 'Create the request');
    await shows('result', 'PENDING: the wallet');
    const deeplink = await page.locator('#answer .link-box pre').textContent();
    await decline(await readRequest(deeplink, { allowInsecureLoopback: true }));
    await shows('result', 'FAILED: access_denied');
    expect(faults).toEqual([]);
  });

  test('goes on when another wallet collects the offer, and asks it under the chosen profile', async () => {
    const linkIn = (section) => page.locator(`#${section} .link-box pre`).textContent();
    await click(page, 'Create the offer');
    await page.locator('#request').waitFor({ state: 'hidden' });
    const held = await collect(await linkIn('collect'));
    await shows('collect', 'Another wallet has collected');
    for (const [label, scheme] of [
      ['wallets that follow its drafts', 'svc-verify://'],
      ['wallets that follow OpenID4VP 1.0', 'openid4vp://'],
    ]) {
      await page.getByLabel(label).check();
      await click(page, 'Create the request');
      await page.locator('#answer .link-box').getByText(scheme).waitFor();
      await present(await readRequest(await linkIn('answer'), { allowInsecureLoopback: true }), held);
      await shows('result', 'SUCCESS');
    }
    await click(page, 'Revoke');
    await shows('status', 'The credential is REVOKED');
    expect(faults).toEqual([]);
  });

  test("refuses other sites' pages", async () => {
    const step = () => supertest(stack.playgroundUrl).post('/steps/offer').send({ claims: {} });
    expect((await step().set('origin', 'https://other.example')).status).toBe(403);
    expect((await step().set('host', 'other.example')).status).toBe(403);
  });

  test('leads to an API page that works offline, and can make a call', async () => {
    await click(page, 'Issuer API');
    await page.getByText('List the status lists').click();
    await click(page, 'Try it out');
    await click(page, 'Execute');
    await page.locator('.live-responses-table').getByText('statusRegistryUrl').first().waitFor();
    expect(faults).toEqual([]);
  });
});
