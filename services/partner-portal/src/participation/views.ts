import { type Markup, type Html, html } from '@svc-trust/http';
import { badge } from '../pages/components';
import { type Language, LANGUAGES, type Participation, type ParticipationState } from './store';

export const STATE_BADGES: Record<ParticipationState, Html> = {
  PENDING: badge('Waiting for the operator', 'waiting'),
  APPROVING: badge('Being approved', 'waiting'),
  APPROVED: badge('Trusted', 'good'),
  REJECTED: badge('Rejected', 'bad'),
  WITHDRAWING: badge('Being withdrawn', 'bad'),
  WITHDRAWN: badge('Withdrawn', 'bad'),
};

export const LANGUAGE_LIST = Object.entries(LANGUAGES) as [Language, string][];

/** The DID, and the name in each language. */
export function identityFacts({ did, names, preferredLanguage }: Participation): [string, Markup][] {
  const nameFacts = LANGUAGE_LIST.filter(([tag]) => names[tag]).map(([tag, language]): [string, Markup] => [
    `Name in ${language}`,
    html`<span lang="${tag}">${names[tag]}</span> ${tag === preferredLanguage && badge('preferred')}`,
  ]);
  return [['DID', html`<code>${did}</code>`], ...nameFacts];
}
