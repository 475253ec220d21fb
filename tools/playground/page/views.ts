// All text goes in as text: claims are whatever a person typed.
import type { Link, ShownCall } from '../src/messages';
import type { Note } from './walk';

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

export const code = (text: string): HTMLElement => element('pre', { tabIndex: 0 }, text);

export const notice = ({ tone, text, href }: Note): HTMLElement =>
  element(
    'p',
    { className: `notice ${tone}` },
    text,
    ...(href ? [' ', element('a', { href }, 'Or go on here.')] : []),
  );

export function claimList(claims: Record<string, unknown>): HTMLElement {
  const rows = Object.entries(claims).map(([name, value]) =>
    element(
      'div',
      {},
      element('dt', {}, name),
      element('dd', {}, typeof value === 'string' ? value : JSON.stringify(value)),
    ),
  );
  return element('dl', { className: 'facts' }, ...rows);
}

export function checkboxes(names: string[], chosen: string[]): HTMLElement[] {
  return names.map((value) =>
    element(
      'label',
      { className: 'choice' },
      element('input', { type: 'checkbox', name: 'claim', value, checked: chosen.includes(value) }),
      value,
    ),
  );
}

export function linkView({ qrCode, deeplink }: Link, what: string): HTMLElement[] {
  const isLocal = deeplink.includes(encodeURIComponent('http://localhost'));
  const hint = `A wallet scans this, or opens the link.${isLocal ? ' For a phone, start the stack with PUBLIC_URL.' : ''}`;
  return [
    element('img', { src: qrCode, alt: `The ${what} as a QR code`, width: 220, height: 220 }),
    element('div', {}, element('span', { className: 'hint' }, hint), code(deeplink)),
  ];
}

function indented(text: string): string {
  try {
    return JSON.stringify(JSON.parse(text), undefined, 2);
  } catch {
    return text || '(no body)';
  }
}

const foldOut = (open: boolean, summary: (Node | string)[], ...content: Node[]): HTMLElement =>
  element('details', { open }, element('summary', {}, ...summary), ...content);

function requestView({ request, isRepeatable }: ShownCall): HTMLElement[] {
  if (!isRepeatable)
    return [
      code(request),
      element(
        'p',
        { className: 'hint' },
        'This call cannot be made again: the wallet has used up what it needs.',
      ),
    ];
  const onclick = (): Promise<void> => navigator.clipboard.writeText(request);
  return [
    Object.assign(code(request), { className: 'curl' }),
    element('button', { className: 'link', type: 'button', onclick }, 'Copy the command'),
  ];
}

export function callViews(calls: ShownCall[]): HTMLElement[] {
  return calls.map((call) => {
    const { title, status, answer, tokens } = call;
    return foldOut(
      calls.length === 1 && status < 300,
      [element('span', { className: `badge ${status < 300 ? 'good' : 'bad'}` }, String(status)), ` ${title}`],
      ...requestView(call),
      foldOut(false, ['The answer'], code(indented(answer))),
      ...tokens.map(({ kind, decoded }) =>
        foldOut(false, [`Decoded: ${kind}`], code(JSON.stringify(decoded, undefined, 2))),
      ),
    );
  });
}
