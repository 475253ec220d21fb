import type { Encrypted } from '@svc-trust/crypto';
import { type EncryptedField, openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';

/** Those in which a participant can be named. */
export const LANGUAGES = ['en', 'de', 'fr', 'it', 'rm'] as const;
export type Language = (typeof LANGUAGES)[number];

/** APPROVING and WITHDRAWING are stored before the trust list is called, so a decision that was cut short can be finished. */
export type ParticipationState =
  'PENDING' | 'APPROVING' | 'APPROVED' | 'REJECTED' | 'WITHDRAWING' | 'WITHDRAWN';

/** A partner's request to be a trusted participant under one DID, and what became of it. */
export interface Participation extends StoredDocument {
  partnerId: string;
  did: string;
  /** Equal to `did` until the request is rejected or withdrawn: a DID has one live request. */
  liveDid?: string;
  /** What the trust statement will publish. */
  names: Partial<Record<Language, string>>;
  preferredLanguage: Language;
  searchText: string;
  applicant: Encrypted<{ partnerName: string; contactEmail: string }>;
  state: ParticipationState;
  statementId?: string;
  /** The operator's word at the approval. */
  isStateActor?: boolean;
  /** Whether each of its statements has its counterpart in protocol 2.0. */
  hasV2Statements?: boolean;
  /** Rights to issue that have been asked of the trust list, under these keys, and that it has not confirmed. */
  grantsUnderWay?: { vct: string; key: string }[];
  /** The latest one. `by` is the operator's subject at the sign-in provider. */
  decision?: Encrypted<{ by: string; reason?: string }>;
  decidedAt?: Date;
  createdAt: Date;
}

export const applicantPlace = (id: string): string => `participation ${id} applicant`;

export const decisionPlace = (id: string): string => `participation ${id} decision`;

export const ENCRYPTED_IN_PARTICIPATIONS: EncryptedField[] = [
  { collection: 'portal_participations', path: 'applicant', placeOf: applicantPlace },
  { collection: 'portal_participations', path: 'decision', placeOf: decisionPlace },
];

export const nameOf = ({
  names,
  preferredLanguage,
}: Pick<Participation, 'names' | 'preferredLanguage'>): string => names[preferredLanguage] ?? '';

/** A search for "zurich" finds "Zürich". */
export const searchable = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\p{M}\p{Cc}]/gu, '')
    .toLowerCase();

export function openParticipations(db: Db): Promise<Collection<Participation>> {
  return openCollection(db, 'portal_participations', [
    { key: { liveDid: 1 }, sparse: true, unique: true },
    { key: { partnerId: 1, createdAt: -1 } },
    { key: { state: 1, searchText: 1 } },
    { key: { state: 1, createdAt: 1, _id: 1 } },
  ]);
}
