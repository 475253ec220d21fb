import { type Html, html, type Markup } from '@svc-trust/http';
import { formIdField } from '@svc-trust/web';
import type { Response } from 'express';
import { body, type ValidationChain } from 'express-validator';
import { type MessageKey, t } from '../messages';
import { CSRF_FIELD, sessionOf } from '../sign-in/guards';

// With a direction override, an operator would read another name than the one that is signed.
const isReadable = (text: string): boolean =>
  text === '' ||
  (!/[\p{Cc}\p{Bidi_Control}]/u.test(text) && /[^\s\p{Default_Ignorable_Code_Point}]/u.test(text));

export function optionalText(name: string, max = 200): ValidationChain {
  return body(name)
    .trim()
    .custom((text: string) => text.length <= max)
    .withMessage(() => t('field.tooLong', { max }))
    .custom(isReadable)
    .withMessage(() => t('field.invisible'));
}

export const requiredText = (name: string, missing: MessageKey, max?: number): ValidationChain =>
  optionalText(name, max)
    .notEmpty()
    .withMessage(() => t(missing));

export const oneOf = (name: string, choices: readonly string[], missing: MessageKey): ValidationChain =>
  body(name, () => t(missing)).isIn(choices);

export const emailAddress = (name: string): ValidationChain =>
  body(name, () => t('field.email'))
    .trim()
    .isEmail()
    .matches(/^[^\s@]+@[^\s@]+$/);

export function postForm(res: Response, action: string, content: Markup, { hasFile = false } = {}): Html {
  const token = html`<input type="hidden" name="${CSRF_FIELD}" value="${sessionOf(res)?.csrfToken}" />`;
  const encoding = hasFile && html`enctype="multipart/form-data"`;
  return html`<form method="post" action="${action}" ${encoding} novalidate>
    ${token}${formIdField()}${content}
  </form>`;
}
