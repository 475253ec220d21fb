import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import {
  choose,
  createOffer,
  createStatusList,
  dcql,
  describeInBrowser,
  press,
  scratchDirectory,
  scratchFile,
  startVerification,
  tabTo,
  typeInto,
  useBrowser,
  useStack,
} from '@svc-trust/testing';
import { collect, present } from '@svc-trust/wallet';

const HOSTILE_NAME = '<script>alert(1)</script> & "Sons"';

const stack = useStack();

describeInBrowser('the portal in Chromium, by keyboard alone', () => {
  let portal, trustList, verifier, admin, operator, partnerId, identity, issuer, shown, settings, held;
  const { open, inspect } = useBrowser({ checksTargets: true });

  beforeAll(async () => {
    [trustList, verifier] = await Promise.all([stack.trustList(), stack.verifier()]);
    portal = await stack.portal({ TRUST_LIST_URL: trustList.url });
  });

  const newPage = () => open(portal.url);
  const field = (page, label) => page.getByLabel(label, { exact: true });

  async function signIn(account) {
    const page = await newPage();
    await press(page, 'Sign in');
    await press(page, account);
    return page;
  }

  async function verdict() {
    const { request, read } = await startVerification(verifier, {
      trust_anchors: [{ did: trustList.identity.did, trust_registry_uri: trustList.url }],
      dcql_query: dcql(),
    });
    await present(request, held).catch(() => undefined);
    const { state, wallet_response } = await read();
    return wallet_response.error_code ?? state;
  }

  test('a person signs in and registers a partner, with errors beside their fields', async () => {
    const visitor = await newPage();
    await inspect(visitor, 'welcome', 'How it works');
    await visitor.goto(`${portal.url}/register`);
    await inspect(visitor, 'signed-out', 'Please sign in');
    await press(visitor, 'Directory');
    await inspect(visitor, 'directory-empty', 'No trusted participants yet');

    admin = await signIn('Demo Partner');
    await inspect(admin, 'home-empty', 'no business partner yet');
    await press(admin, 'Register a business partner');
    await press(admin, 'Register');
    await inspect(admin, 'register-error', "Enter the partner's name");
    expect(await admin.evaluate("document.activeElement.getAttribute('aria-describedby')")).toContain(
      'name-error',
    );
    await admin.keyboard.type('Harbour Office');
    await admin.keyboard.press('Enter');
    await inspect(admin, 'overview', 'you are its admin');
    partnerId = await admin.locator('#partner-id').textContent();
    await press(admin, 'Registry entries');
    await inspect(admin, 'entries-empty', 'No identifiers yet');
    await press(admin, 'Trusted participant');
    await inspect(admin, 'trust-empty', 'Publish a DID first');
  });

  test('an invited developer creates an application, whose credentials are shown once', async () => {
    await press(admin, 'Members');
    await choose(admin, 'radio', /^Developer/);
    await press(admin, 'Create an invitation code');
    await inspect(admin, 'invitation', 'shown only now');

    const developer = await signIn('Demo Colleague');
    await press(developer, 'Join with a code');
    await inspect(developer, 'join', 'Invitation code');
    await typeInto(developer, 'Invitation code', await admin.locator('#code').textContent());
    await press(developer, 'Join');
    await press(developer, 'Applications');
    await typeInto(developer, 'Name', 'Licence issuer');
    await press(developer, 'Create the application');
    await inspect(developer, 'applications-error', 'Choose at least one API');
    for (const name of [/^Identifier API/, /^Status API/]) await choose(developer, 'checkbox', name);
    await press(developer, 'Create the application');
    await inspect(developer, 'credentials', 'shown only once');
    await press(developer, 'Copy: Access token');
    await developer.getByText('Copied').waitFor();
    shown = await developer.evaluate('navigator.clipboard.readText()');
    settings = Object.fromEntries(
      (await developer.locator('#settings').textContent()).split('\n').map((line) => line.split('=')),
    );

    await developer.reload();
    await inspect(developer, 'applications', 'New application');
    expect([
      await developer.getByText('Licence issuer', { exact: true }).count(),
      await developer.content(),
    ]).toEqual([1, expect.not.stringContaining(shown)]);
    await press(developer, 'Licence issuer');
    await press(developer, 'Make new credentials');
    await inspect(developer, 'application', 'stop working at once');
    await press(admin, 'Back to the members');
    await inspect(admin, 'members', 'Demo Colleague');
  });

  test('the shown command makes a log that can be uploaded, and a private key never leaves the browser', async () => {
    const cwd = scratchDirectory();
    mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
    writeFileSync(join(cwd, 'package.json'), '{}');
    symlinkSync(resolve('dist/didtoolbox.js'), join(cwd, 'node_modules/.bin/didtoolbox'));
    const runCommand = async () =>
      execFileSync('sh', ['-c', await admin.locator('#command').textContent()], { cwd, stdio: 'pipe' });
    const upload = async (path) => {
      await tabTo(admin, field(admin, 'DID log'));
      await field(admin, 'DID log').setInputFiles(path);
      await press(admin, 'Publish the log');
    };
    await press(admin, 'Trusted participant');
    await press(admin, 'Publish a DID');
    await inspect(admin, 'publish', 'Run this on your computer');
    await runCommand();

    const folder = join(
      cwd,
      readdirSync(cwd).find((name) => name.startsWith('did-')),
    );
    await expect(runCommand()).rejects.toThrow('key files exist');

    const [keyFile, posts] = [join(folder, '.didtoolbox/assert-key-01'), []];
    admin.on('request', (request) => request.method() === 'POST' && posts.push(request.url()));
    await upload(keyFile);
    await inspect(admin, 'publish-withheld', 'so it was not sent');
    expect(posts).toEqual([]);
    await upload(scratchFile('{"some": "json"}'));
    await inspect(admin, 'publish-fault', 'not a DID log');
    await upload(join(folder, 'did.jsonl'));
    await inspect(admin, 'published', 'The DID log is published');
    identity = {
      did: await admin.locator('td code').textContent(),
      keys: { assertion: readFileSync(keyFile, 'utf8') },
    };

    await press(admin, 'Change this DID');
    await inspect(admin, 'publish-change', 'This example adds a key');
    const change = async () => {
      await runCommand();
      await upload(join(folder, 'did.jsonl'));
      await admin.getByText('The DID log is published').waitFor();
    };
    await change();
    await press(admin, 'Change this DID');
    await admin.locator('#command').waitFor();
    await change();
  });

  test('an issuer runs on the shown settings, and is not trusted yet', async () => {
    issuer = await stack.issuer(settings, { ...identity, application: {} });
    held = await collect(
      (await createOffer(issuer, { status_lists: [(await createStatusList(issuer)).statusRegistryUrl] }))
        .deeplink,
    );
    expect(await verdict()).toBe('issuer_not_accepted');
    await press(admin, 'Registry entries');
    await inspect(admin, 'entries', identity.did);
    expect(
      (await fetch(await admin.getByRole('link', { name: 'did.jsonl' }).getAttribute('href'))).status,
    ).toBe(200);
  });

  test('the partner applies, the operator approves and grants a type, and the anchor alone is enough', async () => {
    await press(admin, 'Trusted participant');
    await choose(admin, 'radio', identity.did);
    await choose(admin, 'radio', 'German');
    await typeInto(admin, 'Name in English', 'Harbour Office');
    await press(admin, 'Send the request');
    await inspect(admin, 'trust-form', 'Enter the name in German');
    await typeInto(admin, 'Name in German', 'Hafenamt');
    await press(admin, 'Send the request');
    await inspect(admin, 'trust-waiting', 'Waiting for the operator');

    operator = await signIn('Demo Operator');
    await press(operator, 'Requests');
    await inspect(operator, 'queue', 'Hafenamt');
    await press(operator, 'Hafenamt');
    await inspect(operator, 'request', 'Decision');
    await press(operator, 'Approve');
    await inspect(operator, 'approved', 'No rights yet');
    expect(await verdict()).toBe('issuer_not_accepted');
    await typeInto(operator, 'Credential type', 'demo-id-v1');
    await press(operator, 'Grant the right');
    await inspect(operator, 'granted', 'The right to issue is granted');
    const requestUrl = operator.url();
    await press(operator, 'Protected types');
    await typeInto(operator, 'Credential type', 'demo-id-v1');
    await press(operator, 'Protect the type');
    await inspect(operator, 'protected-types', 'The type is protected');
    await press(operator, 'Non-compliance');
    await typeInto(operator, 'DID', 'did:web:flagged.example');
    await typeInto(operator, 'Reason', HOSTILE_NAME);
    await press(operator, 'Flag the actor');
    await inspect(operator, 'non-compliance', HOSTILE_NAME);
    await operator.goto(requestUrl);
    expect(await verdict()).toBe('SUCCESS');

    await admin.reload();
    await inspect(admin, 'trust-approved', 'demo-id-v1');
    const visitor = await newPage();
    await press(visitor, 'Directory');
    await typeInto(visitor, 'Search by name or DID', 'harbour');
    await press(visitor, 'Search');
    await inspect(visitor, 'directory', 'Hafenamt');
    await press(visitor, 'Hafenamt');
    await inspect(visitor, 'participant', 'demo-id-v1');
  });

  test('withdrawal stops the next verification', async () => {
    await press(operator, 'Withdraw the participant');
    await typeInto(operator, 'Reason', 'The office has closed.');
    await press(operator, 'Withdraw');
    await inspect(operator, 'withdrawn', 'The office has closed.');
    expect(await verdict()).toBe('issuer_not_accepted');
  });

  test('a name such as <script> stays text, on every page that shows it', async () => {
    await admin.goto(`${portal.url}/register`);
    await typeInto(admin, 'Name', HOSTILE_NAME);
    await press(admin, 'Register');
    await press(admin, 'Your partners');
    await inspect(admin, 'home', HOSTILE_NAME);

    await admin.goto(`${portal.url}/partners/${partnerId}/trust`);
    await typeInto(admin, 'Name in English', HOSTILE_NAME);
    await choose(admin, 'radio', 'English');
    await press(admin, 'Send the request');
    await admin.getByText('Choose one of').waitFor();
    expect(await field(admin, 'Name in English').inputValue()).toBe(HOSTILE_NAME);
    await choose(admin, 'radio', identity.did);
    await press(admin, 'Send the request');
    await admin.getByRole('heading', { name: HOSTILE_NAME }).waitFor();
    await press(operator, 'Requests');
    await press(operator, HOSTILE_NAME);
    await press(operator, 'Approve');
    await operator.getByText('No rights yet').waitFor();
    expect(await operator.title()).toContain(HOSTILE_NAME);
    await operator.goto(`${portal.url}/directory?q=${encodeURIComponent(HOSTILE_NAME)}`);
    await inspect(operator, 'directory-script', HOSTILE_NAME);
    expect(await operator.locator('script').count()).toBe(1);
  });

  test('a partner that was registered by mistake is deleted', async () => {
    await press(admin, 'Your partners');
    await press(admin, HOSTILE_NAME);
    await press(admin, 'Delete this business partner');
    await inspect(admin, 'delete', 'Its only member loses access');
    await press(admin, 'Delete for good');
    await inspect(admin, 'deleted', 'The business partner is deleted');
    await admin.goto(`${portal.url}/nowhere`);
    await inspect(admin, 'not-found', 'no such page');
  });

  test('a double click on a slow line and without scripts registers once', async () => {
    const storageState = await admin.context().storageState();
    const page = await open(`${portal.url}/register`, { javaScriptEnabled: false, storageState });
    const devTools = await page.context().newCDPSession(page);
    await devTools.send('Network.enable');
    await devTools.send('Network.emulateNetworkConditions', {
      offline: false,
      latency: 600,
      downloadThroughput: -1,
      uploadThroughput: -1,
    });
    await field(page, 'Name').fill('Twice');
    const { x, y } = await page.getByRole('button', { name: 'Register' }).boundingBox();
    await page.mouse.dblclick(x + 5, y + 5, { delay: 100 });
    await page.getByText('you are its admin').waitFor();
    await page.goto(portal.url);
    expect(await page.getByRole('link', { name: 'Twice' }).count()).toBe(1);
  });

  test.each([
    ['Deutsch', 'de'],
    ['Français', 'fr'],
    ['Italiano', 'it'],
  ])(
    'the switch to %s holds on every page, none of which overflows or keeps an English message',
    async (name, tag) => {
      const catalogs = ['libs/web', 'services/partner-portal'].map((folder) =>
        ['en', tag].map((language) =>
          JSON.parse(readFileSync(`${folder}/src/messages/${language}.json`, 'utf8')),
        ),
      );
      const english = catalogs.flatMap(([en, other]) =>
        Object.values(en).filter((text) => !Object.values(other).includes(text)),
      );
      const paths = async (page, selector) =>
        page.locator(selector).evaluateAll((links) => links.map(({ pathname }) => pathname));
      for (const page of [admin, operator]) {
        await page.goto(portal.url);
        await press(page, name);
        await page.locator(`html[lang=${tag}]`).waitFor();
        await page.setViewportSize({ width: 360, height: 640 });
        // A Set's iteration also reaches what is added on the way.
        const toVisit = new Set([
          '/',
          page === admin ? `/partners/${partnerId}` : '/operator?view=trusted',
          '/nowhere',
        ]);
        for (const path of toVisit) {
          await page.goto(portal.url + path);
          for (const found of await paths(page, 'a[href^="/"]'))
            if (!found.startsWith('/partners/') || found.includes(partnerId)) toVisit.add(found);
          const texts = (
            await page.locator('body').evaluate((body) => body.innerHTML.replace(/<footer.*/s, ''))
          ).split(/\s*[<>"]\s*/);
          const [lang, overflows] = await page.evaluate(
            '[document.documentElement.lang, document.documentElement.scrollWidth > innerWidth]',
          );
          expect({ path, lang, overflows, english: texts.filter((text) => english.includes(text)) }).toEqual({
            path,
            lang: tag,
            overflows: false,
            english: [],
          });
        }
        expect(toVisit.size).toBeGreaterThan(9);
      }
    },
  );

  test("it shows the operator's name, logo and colour, and text stays readable on a light one", async () => {
    const logo = scratchFile(
      '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 1" width="400" height="100"/>',
      'logo.svg',
    );
    await portal.restart({ PORTAL_NAME: HOSTILE_NAME, PORTAL_LOGO_FILE: logo, PORTAL_COLOR: '#fd0' });
    const page = await newPage();
    await inspect(page, 'branded', 'How it works');
    const look =
      '[document.querySelector(".brand").innerText, document.images[0].naturalWidth, getComputedStyle(document.querySelector(".bar")).backgroundColor]';
    expect(await page.evaluate(look)).toEqual([
      expect.stringContaining(HOSTILE_NAME),
      400,
      'rgb(255, 221, 0)',
    ]);
  });
});
