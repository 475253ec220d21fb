import { Status } from '@svc-trust/credentials';
import { statusChange } from '@svc-trust/status-lists';
import type { TrustList } from '../trust-list';
import type { Statement } from './store';

/** Stores the revocation, and returns the statement as it then is. A repeat changes nothing, unless a restore undid it. */
export async function storeRevocation(trustList: TrustList, before: Statement): Promise<Statement> {
  const { _id, revokedAt, statusEntries, unpublished } = before;
  const isDone =
    revokedAt &&
    (unpublished ??
      !(statusEntries && (await trustList.publisher.needsRepeating(statusEntries, Status.revoked))));
  if (isDone) return before;
  const change = { revokedAt: revokedAt ?? new Date(), ...(statusEntries && statusChange(Status.revoked)) };
  await trustList.statements.updateOne({ _id }, { $set: change, $unset: { signedAt: true } });
  return { ...before, ...change };
}

/**
 * Revokes it with those that follow it, which come after it in the result. They are looked up before, so that a crash
 * leaves none behind a statement that reads as revoked, and again after, for one that was just being made.
 */
export async function revokeWithFollowers(
  trustList: TrustList,
  statement: Statement,
): Promise<[Statement, ...Statement[]]> {
  const revokeFollowers = async (): Promise<Statement[]> => {
    const followers = await trustList.statements
      .find({ follows: statement._id }, { projection: { signed: 0, claims: 0 } })
      .toArray();
    return Promise.all(followers.map((follower) => storeRevocation(trustList, follower)));
  };
  await revokeFollowers();
  return [await storeRevocation(trustList, statement), ...(await revokeFollowers())];
}

/** Whether verifiers can see all these revocations within five seconds. */
export async function arePublished(
  { publisher }: TrustList,
  revoked: readonly Statement[],
): Promise<boolean> {
  return (await Promise.all(revoked.map((statement) => publisher.publishInTime(statement)))).every(Boolean);
}
