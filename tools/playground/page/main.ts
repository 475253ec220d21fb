import type { Link, StepAnswer, Steps } from '../src/messages';
import { callViews, checkboxes, claimList, code, element, linkView, notice } from './views';

const SECTIONS = ['offer', 'collect', 'request', 'answer', 'result', 'status'] as const;
type Section = (typeof SECTIONS)[number];

const state: { offer?: Link; request?: Link; held: string[] } = { held: [] };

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

async function createRequest(): Promise<void> {
  const claims = chosenIn('request');
  const { checked: encrypted } = part('request', '[name=encrypted]') as HTMLInputElement;
  const request = (state.request = await run('request', 'request', { claims, encrypted }));
  open('answer');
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
  const offer = await run('offer', 'offer', { claims: claimsOf(form) });
  Object.assign(state, { offer, request: undefined });
  for (const section of SECTIONS.slice(1)) part(section).hidden = true;
  open('collect');
  part('collect', '.link-box').replaceChildren(...linkView(offer, 'offer'));
});

onSubmit(
  'collect',
  async () => {
    const { claims } = await run('collect', 'collect', {
      id: state.offer?.id ?? '',
      deeplink: state.offer?.deeplink ?? '',
    });
    state.held = Object.keys(claims);
    say('collect', notice('good', 'The wallet holds the credential.'), claimList(claims));
    open('request');
    part('request', '.choices').replaceChildren(...checkboxes(state.held, ['given_name', 'age_over_18']));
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
    await answerRequest(chosenIn('answer'));
    part('result').scrollIntoView({ block: 'nearest' });
    return;
  }
  const status = button as Parameters<Steps['changeStatus']>[0]['status'];
  const { phase } = await run('status', 'changeStatus', { id: state.offer?.id ?? '', status });
  say(
    'status',
    notice('good', `The credential is ${phase}. Present it again to see what the verifier says.`),
  );
});
