import type { Link, StepAnswer, Steps } from '../src/messages';
import { callViews, checkboxes, claimList, code, element, linkView, notice } from './views';

const SECTIONS = ['offer', 'collect', 'request', 'answer', 'result', 'status'] as const;
type Section = (typeof SECTIONS)[number];

const WATCH_PAUSE_MS = 1000;

const state: { offer?: Link; request?: Link; held: string[]; holder?: 'built-in' | 'other' } = { held: [] };

function part(section: Section, selector = ''): HTMLElement {
  const found = document.querySelector<HTMLElement>(`#${section} ${selector}`);
  if (!found) throw new Error(`the page has no #${section} ${selector}`);
  return found;
}

const say = (section: Section, ...content: Node[]): void =>
  part(section, '.outcome').replaceChildren(...content);

function enable(section: Section, isEnabled: boolean): void {
  for (const button of part(section).querySelectorAll<HTMLButtonElement>('form button'))
    button.disabled = !isEnabled;
}

/** Shows a section afresh. */
function open(section: Section): void {
  part(section).hidden = false;
  for (const stale of part(section).querySelectorAll('.outcome, .calls, .webhook')) stale.replaceChildren();
  enable(section, true);
}

async function ask<Name extends keyof Steps>(
  name: Name,
  input: Parameters<Steps[Name]>[0],
): Promise<StepAnswer<ReturnType<Steps[Name]>>> {
  try {
    const answer = await fetch(`/steps/${name}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(input),
    });
    return answer.ok
      ? ((await answer.json()) as StepAnswer<ReturnType<Steps[Name]>>)
      : { error: `The playground answered ${answer.status}.`, calls: [] };
  } catch {
    return { error: 'The playground does not answer. Is the local stack still running?', calls: [] };
  }
}

/** Runs a step, and shows its calls. A refusal is thrown. */
async function run<Name extends keyof Steps>(
  section: Section,
  name: Name,
  input: Parameters<Steps[Name]>[0],
): Promise<ReturnType<Steps[Name]>> {
  const answer = await ask(name, input);
  part(section, '.calls').replaceChildren(...callViews(answer.calls));
  if ('error' in answer) throw new Error(answer.error);
  return answer.result;
}

function onSubmit(
  section: Section,
  act: (form: FormData, button: string) => Promise<void>,
  { once = false } = {},
): void {
  const form = part(section, 'form') as HTMLFormElement;
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    const button = event.submitter as HTMLButtonElement | null;
    enable(section, false);
    say(section);
    act(new FormData(form), button?.value ?? '').then(
      () => enable(section, !once),
      (error: unknown) => {
        say(section, notice('bad', (error as Error).message));
        enable(section, true);
      },
    );
  });
}

const chosenIn = (section: Section): string[] =>
  [...part(section).querySelectorAll<HTMLInputElement>('[name=claim]:checked')].map(({ value }) => value);

function claimsOf(form: FormData): Record<string, unknown> {
  const { further = '', ...named } = Object.fromEntries(form) as Record<string, string>;
  try {
    const more: unknown = JSON.parse(further.trim() || '{}');
    if (more instanceof Object && !Array.isArray(more))
      return {
        ...Object.fromEntries(Object.entries(named).filter(([, value]) => value)),
        ...(more as Record<string, unknown>),
      };
  } catch {
    // Told below, in words that do not depend on the browser.
  }
  throw new Error('Further claims must be a JSON object, such as {"age_over_18": true}.');
}

/** It also sees the answer of another wallet, which has scanned the code. */
async function watchResult(request: Link): Promise<void> {
  say('result', notice('waiting', 'PENDING: the wallet has not answered yet.'));
  for (;;) {
    const answer = await ask('result', request);
    if (state.request !== request) return;
    part('result', '.calls').replaceChildren(...callViews(answer.calls));
    if ('error' in answer) {
      say('result', notice('bad', answer.error));
      return;
    }
    const { state: verdict, code: reason, description, claims } = answer.result;
    if (verdict === 'PENDING') continue;
    if (state.holder === 'other') say('answer');
    if (part('status').hidden) open('status');
    if (reason) say('result', notice('bad', `${verdict}: ${reason}`), element('p', {}, description ?? ''));
    else
      say(
        'result',
        notice('good', `${verdict}: the verifier got these claims, and no others.`),
        claimList(claims),
      );
    break;
  }
  const webhook = await ask('webhook', { subject: request.id });
  if (state.request !== request) return;
  const lines =
    'error' in webhook
      ? []
      : Object.entries(webhook.result.headers).map(([name, value]) => `${name}: ${String(value)}\n`);
  part('result', '.webhook').replaceChildren(
    ...('error' in webhook
      ? [notice('bad', webhook.error)]
      : [
          element('h3', {}, 'The webhook arrived, and its signature is right'),
          code(`${lines.join('')}\n${webhook.result.body}`),
        ]),
  );
}

function openRequest(held: string[]): void {
  state.held = held;
  open('request');
  part('request', '.choices').replaceChildren(...checkboxes(held, ['given_name', 'age_over_18']));
}

/** Goes on when another wallet, which has scanned the code, collects the offer. */
async function watchOffer(offer: Link, claims: string[]): Promise<void> {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, WATCH_PAUSE_MS));
    const answer = await ask('offerPhase', { id: offer.id });
    if (state.offer !== offer || !part('request').hidden || 'error' in answer) return;
    if (!state.holder && answer.result.phase === 'ISSUED') break;
  }
  state.holder = 'other';
  enable('collect', false);
  say('collect', notice('good', 'Another wallet has collected the credential.'));
  openRequest(claims);
}

async function createRequest(): Promise<void> {
  const claims = chosenIn('request');
  const { checked: encrypted } = part('request', '[name=encrypted]') as HTMLInputElement;
  const { value } = part('request', '[name=profile]:checked') as HTMLInputElement;
  const profile = value as Parameters<Steps['request']>[0]['profile'];
  const request = (state.request = await run('request', 'request', { claims, encrypted, profile }));
  open('answer');
  if (state.holder === 'other') {
    enable('answer', false);
    say('answer', notice('waiting', 'Scan the code with the wallet that holds the credential.'));
  }
  open('result');
  part('answer', '.link-box').replaceChildren(...linkView(request, 'request'));
  part('answer', '.choices').replaceChildren(...checkboxes(state.held, claims));
  void watchResult(request);
}

async function answerRequest(disclose: string[] | undefined): Promise<void> {
  await run('answer', 'answer', {
    credentialId: state.offer?.id ?? '',
    deeplink: state.request?.deeplink ?? '',
    disclose,
  });
  enable('answer', false);
  if (part('status').hidden) open('status');
}

onSubmit('offer', async (form) => {
  const claims = claimsOf(form);
  const offer = await run('offer', 'offer', { claims });
  Object.assign(state, { offer, request: undefined, holder: undefined });
  for (const section of SECTIONS.slice(1)) part(section).hidden = true;
  open('collect');
  part('collect', '.link-box').replaceChildren(...linkView(offer, 'offer'));
  void watchOffer(offer, Object.keys(claims).sort());
});

onSubmit(
  'collect',
  async () => {
    state.holder = 'built-in';
    const { claims } = await run('collect', 'collect', {
      id: state.offer?.id ?? '',
      deeplink: state.offer?.deeplink ?? '',
    }).catch((error: unknown) => {
      state.holder = undefined;
      throw error;
    });
    say('collect', notice('good', 'The wallet holds the credential.'), claimList(claims));
    openRequest(Object.keys(claims));
  },
  { once: true },
);

onSubmit('request', createRequest);

onSubmit('answer', (_form, button) => answerRequest(button === 'decline' ? undefined : chosenIn('answer')), {
  once: true,
});

onSubmit('status', async (_form, button) => {
  if (button === 'again') {
    await createRequest();
    if (state.holder === 'built-in') await answerRequest(chosenIn('answer'));
    part(state.holder === 'built-in' ? 'result' : 'answer').scrollIntoView({ block: 'nearest' });
    return;
  }
  const status = button as Parameters<Steps['changeStatus']>[0]['status'];
  const { phase } = await run('status', 'changeStatus', { id: state.offer?.id ?? '', status });
  say(
    'status',
    notice('good', `The credential is ${phase}. Present it again to see what the verifier says.`),
  );
});
