// The demo shop and the sign-in pages, in Chromium.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parseJwt } from '@svc-trust/crypto';
import { launchDemoShop, Supervisor } from '@svc-trust/stack';
import {
  describeInBrowser,
  deviceResponse,
  documentOf,
  foreignMdoc,
  imageProgram,
  NAMES,
  press,
  scratchDirectory,
  sleep,
  transcriptFor,
  useBrowser,
  useStack,
} from '@svc-trust/testing';
import jsQR from 'jsqr';
import { answer, HOSTILE_NAME, install } from './installation';

const PHONE = { userAgent: 'Mozilla/5.0 (Linux; Android 14) Chrome/140.0.0.0 Mobile Safari/537.36' };
const AGE_PROOF = 'eu.europa.ec.av.1';

const stack = useStack();

describeInBrowser('the sign-in pages, by keyboard alone', () => {
  const { open, inspect } = useBrowser({ checksTargets: true });
  const supervisor = new Supervisor({ directory: scratchDirectory('stack-') });
  let installed, shopUrl, pid;

  beforeAll(async () => {
    installed = await install(stack);
    const urls = { signIn: installed.signIn.url, issuer: installed.issuer.url };
    shopUrl = await launchDemoShop(supervisor, installed.shop, urls, [await imageProgram('demo-shop')]);
    pid = await installed.credential('demo-pid', { ...NAMES, given_name: HOSTILE_NAME });
  });
  afterAll(() => supervisor.stop());

  /** Reads the QR code off the screen, as a camera would. */
  async function scan(page) {
    const picture = (await page.getByRole('img', { name: /QR/ }).screenshot()).toString('base64');
    const { width, height, pixels } = await page.evaluate(async (png) => {
      const image = await createImageBitmap(
        new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]),
      );
      const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
      canvas.drawImage(image, 0, 0);
      const { data } = canvas.getImageData(0, 0, image.width, image.height);
      return { width: image.width, height: image.height, pixels: data.join() };
    }, picture);
    return jsQR(Uint8ClampedArray.from(pixels.split(',')), width, height).data;
  }

  const authorize = (parameters) =>
    `${installed.signIn.url}/authorize?${new URLSearchParams({
      client_id: 'strict',
      response_type: 'code',
      scope: 'openid profile',
      code_challenge: 'c'.repeat(43),
      code_challenge_method: 'S256',
      ...parameters,
    })}`;

  test('a desktop shows a QR code and moves on by itself, and the shop knows a visitor who returns', async () => {
    const page = await open(shopUrl);
    await inspect(page, 'shop', 'The wine cellar');
    for (const greeting of [`Welcome, ${HOSTILE_NAME}.`, `Welcome back, ${HOSTILE_NAME}.`]) {
      await press(page, 'Sign in with your wallet');
      await inspect(page, 'sign-in-desktop', 'To greet you by name');
      await answer(await scan(page), pid);
      await inspect(page, 'shop-signed-in', greeting);
      await press(page, 'Sign out');
    }
  });

  test('the browser API proves an age', async () => {
    const page = await open(shopUrl);
    await press(page, 'Prove my age');
    await inspect(page, 'sign-in-browser-api', 'Use my wallet');
    const devTools = await page.context().newCDPSession(page);
    await devTools.send('DigitalCredentials.setVirtualWalletBehavior', { action: 'decline' });
    await press(page, 'Use my wallet');
    await inspect(page, 'sign-in-no-wallet', 'No wallet has answered');

    const { requests } = await (
      await fetch(await page.locator('#browser-api').getAttribute('data-url'))
    ).json();
    const transcript = transcriptFor(parseJwt(requests[0].data.request, 'it').payload, installed.signIn.url);
    const mdoc = foreignMdoc(await installed.secondRoot.issue(), {
      docType: AGE_PROOF,
      namespace: AGE_PROOF,
    });
    const response = { vp_token: { age: [deviceResponse(documentOf(mdoc, transcript))] } };
    await devTools.send('DigitalCredentials.setVirtualWalletBehavior', {
      action: 'respond',
      protocol: requests[0].protocol,
      response,
    });
    await press(page, 'Use my wallet');
    await inspect(page, 'shop-adult', 'the cellar is open');
  });

  test('a phone shows a link, and goes on in the tab that the wallet opens', async () => {
    const page = await open(`${shopUrl}/sign-in`, PHONE);
    await inspect(page, 'sign-in-phone', 'Open the wallet on this device');
    expect(await page.getByRole('img', { name: /QR/ }).isVisible()).toBe(false);
    const returnUrl = await answer(await page.locator('#same-device').getAttribute('href'), pid);
    await inspect(page, 'sign-in-answered', 'Go on in the tab');
    await inspect(await open(returnUrl), 'sign-in-other-browser', 'began in another browser');
    const tab = await page.context().newPage();
    await tab.goto(returnUrl);
    await tab.getByText(HOSTILE_NAME).waitFor();
    await inspect(page, 'sign-in-ended', 'This sign-in has ended');
  });

  test('after declining, one can try again or go back, also in another language', async () => {
    const page = await open(`${shopUrl}/sign-in`, { locale: 'de-CH' });
    await inspect(page, 'sign-in-de', 'Um Sie mit Namen zu begrüssen');
    await answer(await scan(page));
    await inspect(page, 'sign-in-declined', 'nichts weitergegeben');
    await press(page, 'Français');
    await press(page, 'Réessayer');
    await inspect(page, 'sign-in-fr', 'Scannez ce code');
    await press(page, 'Annuler et revenir à Demo Shop');
    await inspect(page, 'shop-refused', '(access_denied)');
  });

  test('cancelling reaches a slow site, while another tab signs in', async () => {
    const page = await open(shopUrl);
    await press(page, 'Prove my age');
    await page.locator('#status').waitFor();
    const other = await page.context().newPage();
    await other.goto(`${shopUrl}/sign-in`);
    await page.route('**/back', async (route) => {
      const response = await route.fetch({ maxRedirects: 0 });
      // Long enough for the page to have looked at its status.
      await sleep(2500);
      await route.fulfill({ response });
    });
    await page.getByRole('button', { name: /Cancel/ }).click();
    await page.getByText('access_denied').waitFor();
    await answer(await other.locator('#deeplink').textContent(), pid);
    await other.getByText(HOSTILE_NAME).waitFor();
  });

  test('it works without scripts', async () => {
    const page = await open(`${shopUrl}/sign-in`, { javaScriptEnabled: false });
    await answer(await page.locator('#deeplink').textContent(), pid);
    await page.getByRole('link', { name: 'My wallet has answered' }).click();
    expect(await page.getByRole('main').textContent()).toContain(HOSTILE_NAME);
  });

  test('an outage while it waits is said, and the site gets temporarily_unavailable', async () => {
    const page = await open(`${shopUrl}/sign-in`);
    installed.link.cut();
    await page.getByText('We keep trying').waitFor();
    await inspect(page, 'sign-in-outage', 'a service does not answer');
    await press(page, 'Go back to Demo Shop');
    await page.getByText('(temporarily_unavailable)').waitFor();
    installed.link.restore();
  });

  test("a client's name stays text, and it can do without the QR code", async () => {
    const page = await open(authorize());
    await inspect(page, 'sign-in-strict', `Sign in to ${HOSTILE_NAME}`);
    expect(await page.locator('.qr-code, #deeplink').count()).toBe(0);
  });

  test.each([
    ['unknown-client', () => authorize({ client_id: HOSTILE_NAME }), 'not known to this service'],
    ['signed-out', () => `${installed.signIn.url}/logout`, 'keeps no session'],
    ['home', () => installed.signIn.url, 'Other sites send you here'],
  ])('the page %s is sound', async (name, url, text) => {
    await inspect(await open(url()), `sign-in-${name}`, text);
  });
});
