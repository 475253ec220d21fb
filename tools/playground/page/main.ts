// What each button does.
import { askWallet, type DigitalRequest, loadRequests, VerifierRefusal } from '@svc-trust/browser';
import type { Status, Steps, TypeId } from '../src/messages';
import { part, render } from './render';
import { ask } from './server';
import { clear, type Credential, saveWalk, type Section, SECTIONS, walk } from './walk';
import { watchOffer, watchVerification } from './watchers';

const STATUS_NOTES: Record<Status, string> = {
  ISSUED: 'The credential is valid again.',
  SUSPENDED: 'The credential is suspended.',
  REVOKED: 'The credential is revoked. That cannot be undone.',
};

const busy = new Set<Section>();
let browserRequests: DigitalRequest[] = [];

const formOf = (section: Section): HTMLFormElement => part(section, 'form') as HTMLFormElement;

const valuesOf = (section: Section, name: string): string[] =>
  new FormData(formOf(section)).getAll(name) as string[];

const valueOf = (section: Section, name: string): string => valuesOf(section, name).join();

/** Runs a step, and shows its calls. A refusal is thrown. */
async function run<Name extends keyof Steps>(
  section: Section,
  name: Name,
  input: Parameters<Steps[Name]>[0],
): Promise<ReturnType<Steps[Name]>> {
  const answer = await ask(name, input);
  walk.calls[section] = answer.calls;
  if ('error' in answer) throw new Error(answer.error);
  return answer.result;
}

function onSubmit(section: Section, act: (button: string) => Promise<void>): void {
  const setBusy = (isBusy: boolean): void => {
    busy[isBusy ? 'add' : 'delete'](section);
    for (const button of formOf(section).querySelectorAll('button')) button.disabled = isBusy;
    render();
  };
  formOf(section).addEventListener('submit', (event) => {
    event.preventDefault();
    walk.notes[section] = undefined;
    setBusy(true);
    act((event.submitter as HTMLButtonElement | null)?.value ?? '')
      .catch((error: unknown) => (walk.notes[section] = { tone: 'bad', text: (error as Error).message }))
      .finally(() => setBusy(false));
  });
}

/** The later steps show only once there is a credential. */
const withCredential =
  (act: (credential: Credential, button: string) => Promise<void>) =>
  async (button: string): Promise<void> =>
    walk.credential && act(walk.credential, button);

function watch(credential: Credential): void {
  const { verification } = credential;
  if (!credential.status) void watchOffer(credential, () => busy.has('collect'));
  if (!verification) return;
  void watchVerification(credential, verification);
  // Loaded before the click, because a browser lets a click count only for a moment.
  const { browserApiUrl } = verification.request;
  const offerButton = (requests: DigitalRequest[]): void => {
    browserRequests = requests;
    part('answer', '[value=browser]').hidden = requests.length === 0;
  };
  offerButton([]);
  if (browserApiUrl && !verification.result) loadRequests(browserApiUrl).then(offerButton, () => undefined);
}

async function createRequest(credential: Credential): Promise<void> {
  const { type, profiles } = credential.offer;
  const profile = valueOf('request', 'profile');
  const question = {
    claims: valuesOf('request', 'claim'),
    profile,
    isEncrypted:
      profiles[profile] === 'optional'
        ? valueOf('request', 'encrypted') !== ''
        : profiles[profile] === 'always',
    origin: valueOf('request', 'channel') === 'browser' ? location.origin : undefined,
  };
  credential.verification = { request: await run('request', 'request', { type, question }) };
  clear('answer', 'result');
  if (credential.holder === 'other')
    walk.notes.answer = { tone: 'waiting', text: 'Answer with the wallet that holds the credential.' };
  watch(credential);
}

async function answerWithBuiltInWallet(
  { offer, verification }: Credential,
  disclose?: string[],
): Promise<void> {
  if (!verification) return;
  await run('answer', 'answer', { offer, request: verification.request, disclose });
  verification.isAnswered = true;
}

async function answerWithBrowser({ verification }: Credential): Promise<void> {
  try {
    await askWallet(verification?.request.browserApiUrl ?? '', browserRequests);
  } catch (error) {
    // A verdict shows in the next step.
    if (!(error instanceof VerifierRefusal))
      throw new Error('No wallet of this browser has answered.', { cause: error });
    if (error.status !== 400) throw error;
  }
}

onSubmit('offer', async () => {
  const person = {
    givenName: valueOf('offer', 'given_name'),
    familyName: valueOf('offer', 'family_name'),
    birthDate: valueOf('offer', 'birth_date'),
    furtherClaims: valueOf('offer', 'further'),
  };
  const offer = await run('offer', 'offer', { type: valueOf('offer', 'type') as TypeId, person });
  clear(...SECTIONS.slice(1));
  walk.forms.request = undefined;
  watch((walk.credential = { offer }));
});

onSubmit(
  'collect',
  withCredential(async (credential) => {
    credential.holder = 'built-in';
    saveWalk();
    try {
      await run('collect', 'collect', credential.offer);
    } catch (error) {
      credential.holder = undefined;
      throw error;
    }
    credential.status = 'ISSUED';
    walk.notes.collect = { tone: 'good', text: 'The wallet holds the credential.' };
  }),
);

onSubmit('request', withCredential(createRequest));

onSubmit(
  'answer',
  withCredential((credential, button) =>
    button === 'browser'
      ? answerWithBrowser(credential)
      : answerWithBuiltInWallet(credential, button === 'decline' ? undefined : valuesOf('answer', 'claim')),
  ),
);

onSubmit(
  'shop',
  withCredential(async ({ offer }) => {
    const { redirectUri: href } = await run('shop', 'signIn', {
      id: offer.id,
      code: valueOf('shop', 'code'),
    });
    walk.notes.shop = { tone: 'good', text: "The wallet has answered. Go back to the shop's tab.", href };
  }),
);

onSubmit(
  'status',
  withCredential(async (credential, button) => {
    if (button === 'again') {
      await createRequest(credential);
      const isBuiltIn = credential.holder === 'built-in';
      if (isBuiltIn) await answerWithBuiltInWallet(credential, valuesOf('request', 'claim'));
      part(isBuiltIn ? 'result' : 'answer').scrollIntoView();
      return;
    }
    const status = button as Status;
    await run('status', 'changeStatus', { id: credential.offer.id, status });
    credential.status = status;
    walk.notes.status = {
      tone: 'good',
      text: `${STATUS_NOTES[status]} Present it again to see what the verifier says.`,
    };
  }),
);

function restoreForm(section: Section, entries: [string, string][]): void {
  for (const input of formOf(section).querySelectorAll('input')) {
    const values = entries.filter(([name]) => name === input.name).map(([, value]) => value);
    if (input.type === 'text') input.value = values.join();
    else input.checked = values.includes(input.value);
  }
}

render();
for (const section of ['offer', 'request'] as const) {
  const entries = walk.forms[section];
  if (entries) restoreForm(section, entries);
  formOf(section).addEventListener('input', () => {
    walk.forms[section] = [...new FormData(formOf(section))] as [string, string][];
    render();
  });
}
render();
if (walk.credential) watch(walk.credential);
