import { type Html, html, type Markup } from '@svc-trust/http';
import { badge, type Tone } from '@svc-trust/web';
import { t } from '../messages';
import { type Language, LANGUAGES, type Participation, type ParticipationState } from './store';

const TONES: Record<ParticipationState, Tone> = {
  PENDING: 'waiting',
  APPROVING: 'waiting',
  APPROVED: 'good',
  REJECTED: 'bad',
  WITHDRAWING: 'bad',
  WITHDRAWN: 'bad',
};

export const stateBadge = (state: ParticipationState): Html => badge(t(`state.${state}`), TONES[state]);

export const languageName = (tag: Language): string => t(`language.${tag}`);

export const nameLabel = (tag: Language): string => t('trust.nameIn', { language: languageName(tag) });

/** The DID, and the name in each language. */
export function identityFacts({ did, names, preferredLanguage }: Participation): [string, Markup][] {
  const nameFacts = LANGUAGES.filter((tag) => names[tag]).map((tag): [string, Markup] => [
    nameLabel(tag),
    html`<span lang="${tag}">${names[tag]}</span>
      ${tag === preferredLanguage && badge(t('trust.preferred'))}`,
  ]);
  return [[t('label.did'), html`<code>${did}</code>`], ...nameFacts];
}
