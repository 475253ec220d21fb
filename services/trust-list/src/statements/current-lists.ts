// The protected types and the non-compliant actors. Each change is a new statement, and revokes the one before it, so
// that a verifier which has cached that one fetches the new one.
import type { JsonObject } from '@svc-trust/encoding';
import { ApiError } from '@svc-trust/http';
import { UNPUBLISHED } from '@svc-trust/status-lists';
import { LIST_TYPES, type ListType, NON_COMPLIANCE, PROTECTED_TYPES } from '@svc-trust/trust';
import type { TrustList } from '../trust-list';
import { type Draft, issue, madeEarlier } from './issue-statement';
import { storeRevocation } from './revoke';
import { type Idempotency, IS_LIST, isActive, type Statement } from './store';

const EMPTY: Record<ListType, JsonObject> = {
  [PROTECTED_TYPES]: { vct_values: [] },
  [NON_COMPLIANCE]: { non_compliant_actors: [] },
};

const latest = ({ statements }: TrustList, type: string): Promise<Statement | null> =>
  statements.findOne({ type, ...IS_LIST }, { sort: { sequence: -1 } });

const sequenceAfter = (list: Statement | null): number => (list?.sequence ?? 0) + 1;

/** There always is one. At first and after a revocation it is empty; one that has run out is carried on. */
export async function currentList(trustList: TrustList, type: ListType): Promise<Statement> {
  for (;;) {
    const list = await latest(trustList, type);
    if (list && isActive(list, new Date())) return list;
    const claims = list && !list.revokedAt ? (JSON.parse(list.claims) as JsonObject) : EMPTY[type];
    const draft = { type, format: 'jwt', subject: '', claims, sequence: sequenceAfter(list) } as const;
    // Anyone can ask at once, and each attempt takes a status entry.
    const { listsUnderWay } = trustList;
    if (!listsUnderWay.has(type))
      listsUnderWay.set(
        type,
        issue(trustList, draft).finally(() => listsUnderWay.delete(type)),
      );
    await listsUnderWay.get(type);
  }
}

/** With `replaces`, it loses to any change since that list was read. */
export async function replaceList(
  trustList: TrustList,
  draft: Draft,
  replaces: string | undefined,
  idempotency: Idempotency | undefined,
): Promise<Statement> {
  for (;;) {
    const list = await latest(trustList, draft.type);
    const earlier = await madeEarlier(trustList, idempotency);
    if (earlier) return earlier;
    if (replaces !== undefined && (replaces !== list?._id || list.revokedAt))
      throw new ApiError(409, 'conflict', 'replaces: that list is not the current one; read the list again');
    const statement = await issue(trustList, { ...draft, sequence: sequenceAfter(list) }, idempotency);
    if (statement) return statement;
  }
}

/** Revokes the lists before this one. Returns those whose revocation is still to be published. */
export async function revokeEarlierLists(
  trustList: TrustList,
  { type, sequence }: Statement,
): Promise<Statement[]> {
  const earlier = await trustList.statements
    .find(
      { type, sequence: { $exists: true, $lt: sequence }, $or: [{ revokedAt: null }, UNPUBLISHED] },
      { projection: { signed: 0, claims: 0 } },
    )
    .toArray();
  return Promise.all(earlier.map((list) => storeRevocation(trustList, list)));
}

/** For a replacement that a crash cut short. */
export async function revokeReplacedLists(trustList: TrustList): Promise<void> {
  for (const type of LIST_TYPES) {
    const list = await latest(trustList, type);
    if (list) await revokeEarlierLists(trustList, list);
  }
}

/** After a restore, the current list may be one that has been replaced. Only the operator knows by what, so it stays refused. */
export async function checkListsHold(trustList: TrustList): Promise<void> {
  for (const type of LIST_TYPES) {
    const { _id, revokedAt, statusEntries } = (await latest(trustList, type)) ?? {};
    if (statusEntries && !revokedAt && (await trustList.statusLists.isRevoked(statusEntries)))
      if ((await latest(trustList, type))?._id === _id)
        throw new Error(
          `the current ${type} is revoked in its status list, so all 2.0 checks fail; issue it again, with what it should hold`,
        );
  }
}
