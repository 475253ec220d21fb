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
const LOCAL = { allowInsecureLoopback: true };
const script = useScripts();

describeInBrowser('the playground', () => {
  const { open, inspect, faults } = useBrowser();
  const home = scratchDirectory('stack-');
  let launcher, stack, page;
  const shows = (section, text) => page.locator(`#${section}`).getByText(text).first().waitFor();
  const linkIn = (section) => page.locator(`#${section} .link-box pre`).textContent();
  const diagram = () => page.locator('#diagram .holds').allInnerTexts();
  const buttonsIn = (section) => page.locator(`#${section} form button:visible`).allInnerTexts();
  const outcomeOf = (section) => page.locator(`#${section} .outcome .notice`).textContent();

  async function offer(type = 'Demo ID') {
    await page.getByLabel(type).check();
    await click(page, 'Create the offer');
    await page.getByAltText('The offer as a QR code').waitFor();
  }
  async function hold(type) {
    await offer(type);
    await click(page, 'Collect with the built-in wallet');
    await shows('collect', 'The wallet holds the credential');
  }
  async function ask() {
    await click(page, 'Create the request');
    await shows('result', 'PENDING: the wallet');
  }
  async function verify(verdict = 'SUCCESS') {
    await ask();
    await click(page, 'Present');
    await shows('result', verdict);
  }
  async function presentAgain() {
    const before = await page.locator('#result .webhook').textContent();
    await click(page, 'Present it again');
    await page.locator('#result .webhook').filter({ hasText: 'arrived', hasNotText: before }).waitFor();
    return page.locator('#result .verdict .notice').textContent();
  }

  beforeAll(async () => {
    launcher = script('start', home, testRun().stores);
    stack = await launcher.ready();
    page = await open(/Try it in the playground: (\S+)/.exec(launcher.output)[1]);
  }, 240_000);
  afterAll(() => launcher.signal('SIGTERM').then(() => script('reset', home, testRun().stores).ended));

  test('takes a person from an offer to a result, and a reload loses no step', async () => {
    await offer();
    await page.reload();
    expect(await diagram()).toEqual(['Offer: 4 claims', 'Nothing yet', 'Nothing yet']);
    await click(page, 'Collect with the built-in wallet');
    await page.locator('#request').getByLabel('family_name').check();
    await page.reload();
    await ask();
    await page.reload();
    await click(page, 'Present');
    await shows('result', 'The webhook arrived');
    await page.reload();
    await inspect(page, 'playground', 'The webhook arrived');
    expect(await page.locator('#result .verdict dt').allInnerTexts()).toEqual([
      'age_over_18',
      'family_name',
      'given_name',
    ]);
    expect(await page.locator('#result .unknown').innerText()).toBe('birth_date');
    expect(await diagram()).toEqual(['Status: valid', 'Credential: 4 claims', '3 of 4 claims']);
    expect(await page.locator('#collect .calls').textContent()).toMatch(
      /Decoded: credential.*"given_name": "Sample"/s,
    );
    expect(await page.locator('#answer .calls').textContent()).toMatch(
      /Decoded: request.*Decoded: presentation.*key_binding/s,
    );
  });

  test('each command that can be copied gets the answer that the page shows', async () => {
    const calls = await page.locator('.calls > details').evaluateAll((all) =>
      all.map((call) => ({
        title: call.querySelector('summary').textContent,
        curl: call.querySelector('.curl')?.textContent,
        canCopy: call.querySelector('button') !== null,
      })),
    );
    const copied = calls.filter(({ canCopy }) => canCopy);
    const statusOf = ({ curl }) =>
      execFileSync('sh', ['-c', `${curl} -s -o /dev/null -w '%{http_code}'`]).toString();
    expect(copied.map(statusOf)).toEqual(copied.map(({ title }) => title.slice(0, 3)));
    expect(copied.length).toBeGreaterThan(4);
    expect(
      calls
        .filter(({ canCopy }) => !canCopy)
        .map(({ title }) => title)
        .join(),
    ).toMatch(/token.*credential.*request-object.*response-data/);
  });

  test('signs in to the demo shop', async () => {
    await page.getByLabel('The code from that page').fill('https://other.example');
    await click(page, 'Answer with the built-in wallet');
    await shows('shop', "That is not the code of the shop's sign-in page");
    const [shop] = await Promise.all([
      page.context().waitForEvent('page'),
      click(page, 'Open the demo shop'),
    ]);
    await click(shop, await page.locator('.shop-button').textContent());
    await page.getByLabel('The code from that page').fill(await shop.locator('#deeplink').textContent());
    await click(page, 'Answer with the built-in wallet');
    await shows('shop', 'The wallet has answered');
    await shop.getByText('Welcome, Sample').waitFor();
    await shop.close();
    expect(faults).toEqual([]);
  });

  test.each([
    ['Suspend', /^FAILED. The issuer has suspended [^_/]+$/, ['Reinstate', 'Revoke']],
    ['Reinstate', /^SUCCESS/, ['Suspend', 'Revoke']],
    ['Revoke', /^FAILED. The issuer has revoked [^_/]+$/, []],
  ])('after %s, the verdict is a sentence, and each button can work', async (button, verdict, moves) => {
    await click(page, button);
    await shows('status', 'Present it again to see');
    expect(await presentAgain()).toMatch(verdict);
    expect(await buttonsIn('status')).toEqual([...moves, 'Present it again']);
  });

  test.each([
    ['Given name', ' ', 'Enter the given name: this type of credential needs it.'],
    ['Date of birth', '31.02.2020', 'The date of birth must be a day that exists'],
    ['Date of birth', '2021-02-29', 'The date of birth must be a day that exists'],
    ['Date of birth', '2999-01-01', 'The date of birth is in the future.'],
    ['Further claims', '{"birth_date": "31.02.2020"}', 'Take birth_date out of the further claims'],
    ['Further claims', '[', 'Further claims must be a JSON object'],
  ])('refuses %s "%s" in a sentence', async (label, text, sentence) => {
    const before = await page.getByLabel(label).inputValue();
    await page.getByLabel(label).fill(text);
    await click(page, 'Create the offer');
    expect(await outcomeOf('offer')).toContain(sentence);
    await page.getByLabel(label).fill(before);
  });

  test('keeps text as text, in the page and in a curl command', async () => {
    await page.getByLabel('Given name').fill(HOSTILE);
    await hold();
    const curl = await page.locator('#offer .curl').textContent();
    const words = execFileSync('sh', ['-c', `curl() { printf '%s\\n' "$@"; }; ${curl}`])
      .toString()
      .trim()
      .split('\n');
    expect(JSON.parse(words.at(-1)).credential_subject_data.given_name).toBe(HOSTILE);
    expect(await page.locator('#collect .facts').innerText()).toContain(HOSTILE);
    expect(faults).toEqual([]);
  });

  test('a claim that is withheld fails an encrypted request, and the answer of another wallet shows too', async () => {
    await page.getByLabel('Have the answer encrypted').check();
    await ask();
    await page.locator('#answer').getByLabel('age_over_18').uncheck();
    await page.keyboard.press('Enter');
    await inspect(page, 'playground-refusal', 'The wallet left out a claim');

    await ask();
    await decline(await readRequest(await linkIn('answer'), LOCAL));
    await shows('result', 'The person declined');
    expect(await buttonsIn('answer')).toEqual([]);
  });

  test.each([
    ['Demo ID', ['oid4vp-1.0', 'svc', 'haip', 'swiss']],
    ['EU identity', ['oid4vp-1.0', 'svc', 'haip', 'swiss']],
    ['Driving licence', ['oid4vp-1.0', 'svc', 'haip', 'eu-age']],
    ['Proof of age', ['oid4vp-1.0', 'svc', 'haip', 'eu-age']],
  ])(
    '%s works under each profile that is offered, by link and through the browser',
    async (type, profiles) => {
      await hold(type);
      expect(await page.locator('#request label:visible code').allInnerTexts()).toEqual(profiles);
      for (const profile of profiles) {
        await page.locator(`[value="${profile}"]`).check();
        for (const channel of ['browser', 'link']) {
          await page.locator(`[name=channel][value=${channel}]`).check();
          await verify();
        }
      }
      await shows('result', 'The webhook arrived');
      await click(page, (await buttonsIn('status'))[0]);
      await shows('status', 'Present it again to see');
      expect(await presentAgain()).toMatch(/^FAILED. The issuer has/);
    },
  );

  test('says that SUCCESS is no yes, where a minor has answered', async () => {
    await page.getByLabel('Date of birth').fill(`${new Date().getFullYear() - 10}-01-01`);
    await hold('Proof of age');
    await verify();
    expect(await page.locator('#result .verdict').innerText()).toMatch(
      /This person is under 18[^]*age_over_18\s+false/,
    );
  });

  test('says so if the browser has no wallet that answers', async () => {
    await page.locator('[name=channel][value=browser]').check();
    await ask();
    const devTools = await page.context().newCDPSession(page);
    await devTools.send('DigitalCredentials.setVirtualWalletBehavior', { action: 'decline' });
    await click(page, 'Ask a wallet of this browser');
    await inspect(page, 'playground-browser', 'No wallet of this browser has answered');
    await page.locator('[name=channel][value=link]').check();
  });

  test('goes on when another wallet collects the offer, and asks it under the chosen profile', async () => {
    await offer();
    const held = await collect(await linkIn('collect'));
    await shows('collect', 'Another wallet has collected');
    for (const [profile, scheme] of [
      ['svc', 'svc-verify://'],
      ['oid4vp-1.0', 'openid4vp://'],
    ]) {
      await page.locator(`[value="${profile}"]`).check();
      await ask();
      expect([await linkIn('answer'), await buttonsIn('answer')]).toEqual([
        expect.stringContaining(scheme),
        [],
      ]);
      await present(await readRequest(await linkIn('answer'), LOCAL), held);
      await shows('result', 'SUCCESS');
    }
    await click(page, 'Revoke');
    await shows('status', 'The credential is revoked');
    expect(faults).toEqual([]);
  });

  test("refuses other sites' pages", async () => {
    const step = () => supertest(stack.playgroundUrl).post('/steps/offer').send({ claims: {} });
    expect((await step().set('origin', 'https://other.example')).status).toBe(403);
    expect((await step().set('host', 'other.example')).status).toBe(403);
  });

  test('leads to API pages that work offline, and whose own examples end in SUCCESS', async () => {
    const runExample = async (api, operation) => {
      await page.goto(stack.playgroundUrl);
      await click(page, api);
      await page.locator(`[id$="-${operation}"] button`).first().click();
      await click(page, 'Try it out');
      const [answer] = await Promise.all([page.waitForResponse(/management\/api/), click(page, 'Execute')]);
      return answer.json();
    };
    const held = await collect((await runExample('Issuer API', 'createOffer')).offer_deeplink);
    const { id, verification_deeplink: deeplink } = await runExample('Verifier API', 'createVerification');
    await present(await readRequest(deeplink, LOCAL), held);
    const read = await supertest(stack.urls.verifierManagement).get(`/management/api/verifications/${id}`);
    expect([read.body.state, faults]).toEqual(['SUCCESS', []]);
  });
});
