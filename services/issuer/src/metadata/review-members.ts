import { quote } from '@svc-trust/encoding';
import { isLanguageTag, type Warnings } from '@svc-trust/validation';
import type { Display } from './claim-descriptions';

const NO_EFFECT = 'it is published as it is, but has no effect on what the issuer does';

/** Names the members that only pass through, since whoever wrote them may expect more. */
export function noteUnused(members: object, warnings: Warnings): void {
  for (const name of Object.keys(members)) {
    const isStatement = name.endsWith('_trust_statement');
    warnings
      .at(name)
      .add(
        isStatement
          ? 'it is published as it is, and not renewed when it expires; with TRUST_REGISTRY_URL, the current one takes its place'
          : NO_EFFECT,
      );
  }
}

export function reviewDisplay(display: Display | undefined, warnings: Warnings): void {
  for (const [index, { locale }] of display?.entries() ?? []) {
    if (locale !== undefined && !isLanguageTag(locale))
      warnings
        .at(index, 'locale')
        .add(`${quote(locale)} is no language tag, such as de-CH, so wallets may pass it over`);
  }
}
