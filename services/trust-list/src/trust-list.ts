import type { DidSigner } from '@svc-trust/crypto';
import { checkPublishedKeys, type ConfiguredKey, KeyRing, toDidSigner } from '@svc-trust/identities';
import type { ServiceContext } from '@svc-trust/service';
import {
  type ListEntries,
  MAX_LIST_BITS,
  openStatusLists,
  type OpenStatusLists,
} from '@svc-trust/status-lists';
import { type BoundedLookup, boundedLookups } from '@svc-trust/stores';
import { SWISS_PROFILE_VERSIONS } from '@svc-trust/trust';
import type { Collection } from 'mongodb';
import type { Config } from './config';
import { openStatements, type Statement } from './statements/store';

/** What the handlers work with. */
export interface TrustList extends ServiceContext<Config>, OpenStatusLists<Statement> {
  anchor: DidSigner;
  statements: Collection<Statement>;
  statementById: BoundedLookup<Statement>;
  allocateEntry: () => Promise<ListEntries>;
  /** By type, the lists that this replica is issuing unasked. */
  listsUnderWay: Map<string, Promise<unknown>>;
}

export async function openKey(settings: Config, lifetime?: ServiceContext): Promise<ConfiguredKey> {
  const keyRing = await KeyRing.open(settings, lifetime);
  return {
    ...keyRing.main(['SIGNING_KEY', settings.SIGNING_KEY], ['HSM_KEY_ID', settings.HSM_KEY_ID]),
    did: settings.TRUST_ANCHOR_DID,
    kid: settings.DID_VERIFICATION_METHOD,
    methodSetting: 'DID_VERIFICATION_METHOD',
    purposes: ['assertionMethod'],
  };
}

export async function openTrustList(context: ServiceContext<Config>): Promise<TrustList> {
  const key = await openKey(context.settings, context);
  await checkPublishedKeys(context, [key]);

  const anchor = toDidSigner(key);
  const db = await context.openDatabase();
  const statements = await openStatements(db);
  const lists = await openStatusLists(context, {
    db,
    prefix: 'trust',
    records: statements,
    // Protocol 2.0 refers to lists of the Swiss profile, and readers of 1.0 pass over the header.
    registry: { settings: context.settings, signer: anchor, profileVersion: SWISS_PROFILE_VERSIONS.vc },
  });
  const signing = { did: anchor.did };
  const list = { bits: 1, size: MAX_LIST_BITS, purpose: 'revocation', signing } as const;
  return {
    ...context,
    anchor,
    statements,
    statementById: boundedLookups(statements, '_id'),
    ...lists,
    allocateEntry: () => lists.statusLists.allocateOrCreate(signing, 1, list),
    listsUnderWay: new Map(),
  };
}
