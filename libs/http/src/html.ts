/** Markup that is safe to send. Only the `html` tag makes it. */
export class Html {
  constructor(readonly text: string) {}
}

export type Markup = Html | string | number | false | null | undefined | readonly Markup[];

function render(content: Markup): string {
  if (content instanceof Html) return content.text;
  if (content === false || content === null || content === undefined) return '';
  if (typeof content === 'object') return content.map(render).join('');
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Everything that is put into the template is escaped, unless it is Html itself. */
export function html(parts: TemplateStringsArray, ...values: Markup[]): Html {
  return new Html(parts.map((part, index) => part + render(values[index])).join(''));
}
