// Credentials outlive settings. A service that came up under another DID or host would leave all that it has issued
// with nobody to sign for it, so what it is known as is recorded with its data, and a change must be asked for.
import { type SettingFault, SettingsError } from '@svc-trust/settings';
import { insertedUnlessPresent, openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';

export interface ClaimedIdentity {
  /** The setting that gives it. */
  setting: string;
  /** Undefined for a service that has only a certificate. */
  value: string | undefined;
  /** REPLACES_IDENTITY. */
  replaces: readonly string[] | undefined;
  /** What data from before there was a record says. */
  inData?: (db: Db) => Promise<string | undefined>;
}

/** Its `_id` is the data's owner. */
interface IdentityRecord extends StoredDocument {
  value?: string;
}

const openRecords = (db: Db): Promise<Collection<IdentityRecord>> => openCollection(db, 'identities');

function refusal(
  { setting, value, replaces = [] }: ClaimedIdentity,
  recorded: string | undefined,
  db: Db,
): SettingFault | undefined {
  if (recorded === undefined || recorded === value || replaces.includes(recorded) || replaces.includes('any'))
    return undefined;
  return {
    detail: `${setting}: it is ${value ?? 'not set'}, but the data in ${db.databaseName} belongs to ${recorded}`,
    remedy: `Bring the earlier setting back: nothing that was issued under it could be kept up or revoked. To give it up, name it in REPLACES_IDENTITY, or in the chart's replacesIdentities.`,
  };
}

/** For the doctor. It writes nothing. */
export async function findIdentityChange(
  db: Db,
  owner: string,
  claimed: ClaimedIdentity,
): Promise<SettingFault | undefined> {
  const record = await (await openRecords(db)).findOne({ _id: owner });
  return refusal(claimed, record ? record.value : await claimed.inData?.(db), db);
}

/** Of two replicas that start at once under different identities, one is refused. */
export async function recordIdentity(db: Db, owner: string, claimed: ClaimedIdentity): Promise<void> {
  const [records, { value }] = [await openRecords(db), claimed];
  for (;;) {
    const record = await records.findOne({ _id: owner });
    const fault = refusal(claimed, record ? record.value : await claimed.inData?.(db), db);
    if (fault) throw new SettingsError([fault]);
    if (record && record.value === value) return;
    const next = { formatVersion: 1 as const, value };
    const isWritten = record
      ? (await records.replaceOne({ _id: owner, value: record.value ?? { $exists: false } }, next))
          .matchedCount === 1
      : await insertedUnlessPresent(records.insertOne({ _id: owner, ...next }));
    if (isWritten) return;
  }
}
