import { type Html, html, type Markup } from '@svc-trust/http';
import type { Request } from 'express';
import { type ValidationChain, validationResult } from 'express-validator';

/** What a person typed, and what is wrong with it, by field. */
export class Form {
  readonly errors = new Map<string, string>();

  constructor(private readonly values: Record<string, string> = {}) {}

  static async read(req: Request, chains: readonly ValidationChain[]): Promise<Form> {
    for (const chain of chains) await chain.run(req);
    const form = new Form(req.body as Record<string, string>);
    for (const [name, { msg }] of Object.entries(validationResult(req).mapped()))
      form.errors.set(name, String(msg));
    return form;
  }

  get isValid(): boolean {
    return this.errors.size === 0;
  }

  get(name: string): string {
    return this.values[name] ?? '';
  }
}

export interface Field {
  name: string;
  label: string;
  hint?: string;
}

export interface Choice {
  value: string;
  label: Markup;
  hint?: string;
}

/** The hint and the error stand between the label and its control, and are read out with it. */
function notes(form: Form, { name, hint }: Field): { text: Html; attributes: Html } {
  const error = form.errors.get(name);
  const ids = [hint && `${name}-hint`, error && `${name}-error`].filter(Boolean).join(' ');
  return {
    text: html`${hint && html`<p class="hint" id="${name}-hint">${hint}</p>`}${error && html`<p class="error" id="${name}-error">${error}</p>`}`,
    attributes: html`${ids && html`aria-describedby="${ids}"`} ${error && html`aria-invalid="true"`}`,
  };
}

export function textField(form: Form, field: Field, type: 'text' | 'email' = 'text'): Html {
  const { text, attributes } = notes(form, field);
  return html`<div class="field">
    <label for="${field.name}">${field.label}</label>${text}
    <input
      type="${type}"
      id="${field.name}"
      name="${field.name}"
      value="${form.get(field.name)}"
      ${attributes}
    />
  </div>`;
}

/** Radio buttons share the field's name. Each checkbox is a field of its own, named by its value. */
export function choiceField(
  form: Form,
  field: Field,
  type: 'radio' | 'checkbox',
  choices: readonly Choice[],
): Html {
  const { text, attributes } = notes(form, field);
  const options = choices.map(({ value, label, hint }) => {
    const name = type === 'radio' ? field.name : value;
    return html`<label class="choice">
      <input
        type="${type}"
        name="${name}"
        value="${value}"
        ${form.get(name) === value && 'checked'}
        ${attributes}
      />
      <span>${label}${hint && html` <span class="hint">${hint}</span>`}</span>
    </label>`;
  });
  return html`<fieldset class="field">
    <legend>${field.label}</legend>
    ${text}${options}
  </fieldset>`;
}

export interface FileField extends Field {
  /** With scripts, a file whose text matches is never sent. */
  withhold: { pattern: RegExp; reason: string };
}

export function fileField(form: Form, field: FileField): Html {
  const { text, attributes } = notes(form, field);
  const { name, label, withhold } = field;
  return html`<div class="field">
    <label for="${name}">${label}</label>${text}
    <input type="file" id="${name}" name="${name}" data-withhold="${withhold.pattern.source}" ${attributes} />
    <div role="alert"><p class="error" id="${name}-withheld" hidden>${withhold.reason}</p></div>
  </div>`;
}
