import { beforeAll, expect, test } from '@jest/globals';
import {
  click,
  createOffer,
  createStatusList,
  dcql,
  describeInBrowser,
  publishDid,
  startVerification,
  useBrowser,
  useStack,
} from '@svc-trust/testing';
import { collect, present } from '@svc-trust/wallet';

const HOSTILE_NAME = '<script>alert(1)</script> & "Sons"';

const stack = useStack();

describeInBrowser('the portal in Chromium', () => {
  let portal,
    registry,
    trustList,
    verifier,
    admin,
    operator,
    partnerId,
    identity,
    issuer,
    shown,
    settings,
    held;
  const { open, inspect } = useBrowser();

  beforeAll(async () => {
    [trustList, registry, verifier] = await Promise.all([
      stack.trustList(),
      stack.registry(),
      stack.verifier(),
    ]);
    portal = await stack.portal({ TRUST_LIST_URL: trustList.url });
  });

  const newPage = () => open(portal.url);
  const field = (page, label) => page.getByLabel(label, { exact: true });

  async function signIn(account) {
    const page = await newPage();
    await click(page, 'Sign in');
    await click(page, account);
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

  test('a person signs in and registers a partner, by keyboard, with errors beside their fields', async () => {
    const visitor = await newPage();
    await inspect(visitor, 'welcome', 'How it works');
    await visitor.goto(`${portal.url}/register`);
    await inspect(visitor, 'signed-out', 'Please sign in');
    await click(visitor, 'Directory');
    await inspect(visitor, 'directory-empty', 'No trusted participants yet');

    admin = await signIn('Demo Partner');
    await inspect(admin, 'home-empty', 'no business partner yet');
    await click(admin, 'Register a business partner');
    await click(admin, 'Register');
    await inspect(admin, 'register-error', "Enter the partner's name");
    expect(await admin.evaluate("document.activeElement.getAttribute('aria-describedby')")).toContain(
      'name-error',
    );
    await admin.keyboard.type('Harbour Office');
    await admin.keyboard.press('Enter');
    await inspect(admin, 'overview', 'you are its admin');
    partnerId = await admin.locator('#partner-id').textContent();
    await click(admin, 'Registry entries');
    await inspect(admin, 'entries-empty', 'No identifiers yet');
    await click(admin, 'Trusted participant');
    await inspect(admin, 'trust-empty', 'Publish a DID first');
  });

  test('an invited developer subscribes, and uploads a DID with the shown token', async () => {
    await click(admin, 'Members');
    await admin.getByRole('radio', { name: /^Developer/ }).check();
    await click(admin, 'Create an invitation code');
    await inspect(admin, 'invitation', 'shown only now');

    const developer = await signIn('Demo Colleague');
    await click(developer, 'Join with a code');
    await inspect(developer, 'join', 'Invitation code');
    await field(developer, 'Invitation code').fill(await admin.locator('#code').textContent());
    await click(developer, 'Join');
    await click(developer, 'Applications');
    await field(developer, 'Name').fill('Licence issuer');
    await click(developer, 'Create the application');
    await inspect(developer, 'applications-error', 'Choose at least one API');
    for (const name of [/^Identifier API/, /^Status API/])
      await developer.getByRole('checkbox', { name }).check();
    await click(developer, 'Create the application');
    await inspect(developer, 'credentials', 'shown only once');
    await click(developer, 'Copy the access token');
    await developer.getByText('Copied').waitFor();
    shown = await developer.evaluate('navigator.clipboard.readText()');
    settings = Object.fromEntries(
      (await developer.locator('#settings').textContent()).split('\n').map((line) => line.split('=')),
    );
    identity = await publishDid(registry, partnerId, shown);

    await developer.reload();
    await inspect(developer, 'applications', 'New application');
    expect([
      await developer.getByText('Licence issuer', { exact: true }).count(),
      await developer.content(),
    ]).toEqual([1, expect.not.stringContaining(shown)]);
    await click(developer, 'Licence issuer');
    await developer.getByText('Make new credentials').click();
    await inspect(developer, 'application', 'stop working at once');
    await click(admin, 'Back to the members');
    await inspect(admin, 'members', 'Demo Colleague');
  });

  test('an issuer runs on the shown settings, and is not trusted yet', async () => {
    issuer = await stack.issuer(settings, { ...identity, application: {} });
    held = await collect(
      (await createOffer(issuer, { status_lists: [(await createStatusList(issuer)).statusRegistryUrl] }))
        .deeplink,
    );
    expect(await verdict()).toBe('issuer_not_accepted');
    await click(admin, 'Registry entries');
    await inspect(admin, 'entries', identity.did);
    expect(
      (await fetch(await admin.getByRole('link', { name: 'did.jsonl' }).getAttribute('href'))).status,
    ).toBe(200);
  });

  test('the partner applies, the operator approves and grants a type, and the anchor alone is enough', async () => {
    await click(admin, 'Trusted participant');
    await admin.getByRole('radio', { name: identity.did }).check();
    await admin.getByRole('radio', { name: 'German' }).check();
    await field(admin, 'Name in English').fill('Harbour Office');
    await click(admin, 'Send the request');
    await inspect(admin, 'trust-form', 'Enter the name in German');
    await field(admin, 'Name in German').fill('Hafenamt');
    await click(admin, 'Send the request');
    await inspect(admin, 'trust-waiting', 'Waiting for the operator');

    operator = await signIn('Demo Operator');
    await click(operator, 'Requests');
    await inspect(operator, 'queue', 'Hafenamt');
    await click(operator, 'Hafenamt');
    await inspect(operator, 'request', 'Decision');
    await click(operator, 'Approve');
    await inspect(operator, 'approved', 'No rights yet');
    expect(await verdict()).toBe('issuer_not_accepted');
    await field(operator, 'Credential type').fill('demo-id-v1');
    await click(operator, 'Grant the right');
    await inspect(operator, 'granted', 'The right to issue is granted');
    const requestUrl = operator.url();
    await click(operator, 'Protected types');
    await field(operator, 'Credential type').fill('demo-id-v1');
    await click(operator, 'Protect the type');
    await inspect(operator, 'protected-types', 'The type is protected');
    await click(operator, 'Non-compliance');
    await field(operator, 'DID').fill('did:web:flagged.example');
    await field(operator, 'Reason').fill(HOSTILE_NAME);
    await click(operator, 'Flag the actor');
    await inspect(operator, 'non-compliance', HOSTILE_NAME);
    await operator.goto(requestUrl);
    expect(await verdict()).toBe('SUCCESS');

    await admin.reload();
    await inspect(admin, 'trust-approved', 'demo-id-v1');
    const visitor = await newPage();
    await click(visitor, 'Directory');
    await field(visitor, 'Search by name or DID').fill('harbour');
    await click(visitor, 'Search');
    await inspect(visitor, 'directory', 'Hafenamt');
    await click(visitor, 'Hafenamt');
    await inspect(visitor, 'participant', 'demo-id-v1');
  });

  test('withdrawal stops the next verification', async () => {
    await operator.getByText('Withdraw the participant').click();
    await field(operator, 'Reason').fill('The office has closed.');
    await click(operator, 'Withdraw');
    await inspect(operator, 'withdrawn', 'The office has closed.');
    expect(await verdict()).toBe('issuer_not_accepted');
  });

  test('a name such as <script> stays text, on every page that shows it', async () => {
    await admin.goto(`${portal.url}/register`);
    await field(admin, 'Name').fill(HOSTILE_NAME);
    await click(admin, 'Register');
    await click(admin, 'Your partners');
    await inspect(admin, 'home', HOSTILE_NAME);

    await admin.goto(`${portal.url}/partners/${partnerId}/trust`);
    await field(admin, 'Name in English').fill(HOSTILE_NAME);
    await admin.getByRole('radio', { name: 'English' }).check();
    await click(admin, 'Send the request');
    await admin.getByText('Choose one of').waitFor();
    expect(await field(admin, 'Name in English').inputValue()).toBe(HOSTILE_NAME);
    await admin.getByRole('radio', { name: identity.did }).check();
    await click(admin, 'Send the request');
    await admin.getByRole('heading', { name: HOSTILE_NAME }).waitFor();
    await click(operator, 'Requests');
    await click(operator, HOSTILE_NAME);
    await click(operator, 'Approve');
    await operator.getByText('No rights yet').waitFor();
    expect(await operator.title()).toContain(HOSTILE_NAME);
    await operator.goto(`${portal.url}/directory?q=${encodeURIComponent(HOSTILE_NAME)}`);
    await inspect(operator, 'directory-script', HOSTILE_NAME);
    expect(await operator.locator('script').count()).toBe(1);
  });
});
