// Draws the whole page from the walk, so that it looks the same after a reload.
import { diagramOf } from './diagram';
import { callViews, checkboxes, claimList, code, element, linkView, notice } from './views';
import { type Credential, saveWalk, type Section, SECTIONS, type Verification, walk } from './walk';

const FIRST_ASKED = ['given_name', 'age_over_18'];
const MINOR =
  'This person is under 18. SUCCESS says that the answer is genuine, not that it is yes. A shop must read the value, or ask with "values": [true].';
const MOVES = { ISSUED: ['SUSPENDED', 'REVOKED'], SUSPENDED: ['ISSUED', 'REVOKED'], REVOKED: [] as string[] };

export function part(section: Section | 'diagram', selector = ''): HTMLElement {
  const found = document.querySelector<HTMLElement>(`#${section} ${selector}`);
  if (!found) throw new Error(`the page has no #${section} ${selector}`);
  return found;
}

const inputs = (section: Section, name: string): HTMLInputElement[] => [
  ...part(section).querySelectorAll<HTMLInputElement>(`input[name=${name}]`),
];

const drawn = new WeakMap<HTMLElement, string>();

/** Draws a part again only if its facts have changed, which keeps fold-outs open and screen readers quiet. */
function fill<Facts>(
  place: HTMLElement,
  facts: Facts | undefined | false,
  draw: (facts: Facts) => Node[],
): void {
  const key = JSON.stringify([facts]);
  if (drawn.get(place) !== key) place.replaceChildren(...(facts ? draw(facts) : []));
  drawn.set(place, key);
}

function showIf(place: HTMLElement, condition: unknown): void {
  place.hidden = !condition;
}

function resultView({ result }: Verification, { offer }: Credential): Node[] {
  if (!result) return [notice({ tone: 'waiting', text: 'PENDING: the wallet has not answered yet.' })];
  if (result.reason) return [notice({ tone: 'bad', text: `FAILED. ${result.reason}` })];
  const unknown = Object.keys(offer.claims).filter((name) => !Object.hasOwn(result.claims, name));
  return [
    notice({
      tone: 'good',
      text: 'SUCCESS: the credential is genuine, still valid, and belongs to this wallet.',
    }),
    ...(result.claims.age_over_18 === false ? [notice({ tone: 'waiting', text: MINOR })] : []),
    element('h3', {}, 'The verifier learned'),
    claimList(result.claims),
    element('h3', {}, 'The verifier did not learn'),
    element(
      'p',
      { className: 'unknown' },
      unknown.join(', ') || 'Nothing: the wallet disclosed every claim.',
    ),
    element(
      'p',
      { className: 'hint' },
      'It also saw the issuer, the type and the signatures. The issuer was not told who asked.',
    ),
  ];
}

function webhookView(webhook: NonNullable<Verification['webhook']>): Node[] {
  if ('error' in webhook) return [notice({ tone: 'bad', text: webhook.error })];
  const headers = Object.entries(webhook.headers).map(([name, value]) => `${name}: ${String(value)}\n`);
  return [
    element('h3', {}, 'The webhook arrived, and its signature is right'),
    code(`${headers.join('')}\n${webhook.body}`),
  ];
}

/** Offers only the choices that can work for this type, under the chosen profile. */
function renderRequestForm({ offer }: Credential): void {
  fill(part('request', '.choices'), offer.id, () => checkboxes(Object.keys(offer.claims), FIRST_ASKED));
  const radios = inputs('request', 'profile');
  for (const radio of radios) showIf(radio.closest('label') ?? radio, offer.profiles[radio.value]);
  const chosen = radios.find(({ checked, value }) => checked && offer.profiles[value]) ?? radios[0];
  if (chosen) chosen.checked = true;
  showIf(part('request', '.encryption'), offer.profiles[chosen?.value ?? ''] === 'optional');
  showIf(part('request', '.channel'), offer.canUseBrowserApi);
}

function renderVerification(credential: Credential, verification: Verification): void {
  const { offer, holder } = credential;
  const { request, result, webhook, isAnswered } = verification;
  const isOpen = !isAnswered && !result;
  fill(part('answer', '.link-box'), isOpen && !request.browserApiUrl && request, (link) =>
    linkView(link, 'request'),
  );
  showIf(part('answer', '.browser'), isOpen && request.browserApiUrl);
  showIf(part('answer', '.built-in'), isOpen && holder === 'built-in');
  fill(part('answer', '.choices'), request.id, () =>
    checkboxes(Object.keys(offer.claims), request.question.claims),
  );
  fill(part('result', '.verdict'), !walk.notes.result && [request.id, result], () =>
    resultView(verification, credential),
  );
  fill(part('result', '.webhook'), webhook, webhookView);
}

function renderCredential(credential: Credential): void {
  const { offer, holder, status, verification } = credential;
  fill(part('collect', '.link-box'), !holder && offer, (link) => linkView(link, 'offer'));
  showIf(part('collect', 'form > button'), !holder);
  fill(part('collect', '.held'), status && offer.claims, (claims) => [claimList(claims)]);
  renderRequestForm(credential);
  if (verification) renderVerification(credential, verification);

  part('shop', '.shop-button').textContent = offer.shopButton ?? '';
  showIf(part('shop', '.takes'), offer.shopButton);
  showIf(part('shop', '.takes-not'), !offer.shopButton);
  showIf(part('shop', '.built-in'), offer.shopButton && holder === 'built-in');
  const moves = MOVES[status ?? 'REVOKED'].filter((move) => offer.canBeSuspended || move !== 'SUSPENDED');
  for (const button of part('status').querySelectorAll<HTMLButtonElement>('button.move'))
    showIf(button, moves.includes(button.value));
  showIf(part('status', '.no-suspension'), !offer.canBeSuspended);
}

export function render(): void {
  saveWalk();
  const { credential, notes, calls } = walk;
  const reached: Record<Section, unknown> = {
    offer: true,
    collect: credential,
    request: credential?.status,
    answer: credential?.verification,
    result: credential?.verification,
    shop: credential?.hasBeenVerified,
    status: credential?.hasBeenVerified,
  };
  for (const section of SECTIONS) {
    showIf(part(section), reached[section]);
    fill(part(section, '.outcome'), notes[section], (note) => [notice(note)]);
    fill(part(section, '.calls'), calls[section], callViews);
  }
  const isAgeOnly = inputs('offer', 'type').some(({ checked, value }) => checked && value === 'demo-age');
  for (const field of part('offer').querySelectorAll<HTMLElement>('.beyond-age')) showIf(field, !isAgeOnly);
  for (const [party, text] of Object.entries(diagramOf(credential)))
    fill(part('diagram', `.${party} .holds`), text, ({ says, isCredential }) => [
      element('span', { className: isCredential ? 'card' : '' }, says),
    ]);
  if (credential) renderCredential(credential);
}
