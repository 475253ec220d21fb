import type { Encrypted, StorageCipher } from '@svc-trust/crypto';
import { type EncryptedField, openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';
import type { Person } from '../sign-in/sessions';

/** From the fewest rights to the most. Each role may do all that those before it may. */
export const ROLES = ['viewer', 'developer', 'admin'] as const;
export type Role = (typeof ROLES)[number];

export interface Member {
  personId: string;
  role: Role;
  profile: Encrypted<{ name: string; email: string }>;
  joinedAt: Date;
}

export interface Invitation {
  id: string;
  codeHash: string;
  role: Role;
  invitedBy: string;
  expiresAt: Date;
}

/** A partner's people, under the partner's id. One document, so that joining and leaving are single writes. */
export interface Team extends StoredDocument {
  /** A copy of the registry's, which never changes. */
  partnerName: Encrypted<string>;
  members: Member[];
  invitations: Invitation[];
  createdAt: Date;
}

export function openTeams(db: Db): Promise<Collection<Team>> {
  return openCollection(db, 'portal_teams', [
    { key: { 'members.personId': 1 } },
    { key: { 'invitations.codeHash': 1 } },
  ]);
}

export const namePlace = (partnerId: string): string => `team ${partnerId} name`;
export const profilePlace = (personId: string): string => `member ${personId}`;

export const ENCRYPTED_IN_TEAMS: EncryptedField[] = [
  { collection: 'portal_teams', path: 'partnerName', placeOf: namePlace },
  {
    collection: 'portal_teams',
    path: 'members.profile',
    placeOf: (_id, { personId }) => profilePlace(String(personId)),
  },
];

export function newMember({ id, name, email }: Person, role: Role, cipher: StorageCipher): Member {
  return {
    personId: id,
    role,
    profile: cipher.encrypt({ name, email }, profilePlace(id)),
    joinedAt: new Date(),
  };
}
