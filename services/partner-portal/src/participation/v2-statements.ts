// Each 1.0 statement of a participant has a counterpart in Trust Protocol 2.0, which the trust list revokes with it.
import type { NewStatement, Statement } from '@svc-trust/client';
import { messageOf } from '@svc-trust/encoding';
import { ApiError } from '@svc-trust/http';
import {
  IDENTITY,
  ISSUANCE_RIGHT,
  ISSUANCE_STATEMENT,
  localized,
  MAX_TEXT_LENGTHS,
  METADATA_STATEMENT,
} from '@svc-trust/trust';
import type { Portal } from '../portal';
import { nameOf, type Participation } from './store';

function counterpartOf(
  { type, claims }: Statement,
  participation: Participation,
): Pick<NewStatement, 'type' | 'claims'> {
  if (type === METADATA_STATEMENT) {
    const names = localized('entity_name', { default: nameOf(participation), ...participation.names });
    return { type: IDENTITY, claims: { ...names, is_state_actor: participation.isStateActor ?? false } };
  }
  const vct = String(claims.canIssue).trim();
  // The end of a long type says more than its start. The cut must not leave half of a surrogate pair.
  const name = vct.slice(-MAX_TEXT_LENGTHS.name).replace(/^[\uDC00-\uDFFF]/, '');
  return { type: ISSUANCE_RIGHT, claims: { can_issue: { vct, vct_name: name } } };
}

/** It is safe to repeat, and to race with a withdrawal. */
export async function stateCounterpart(
  { trustList }: Portal,
  statement: Statement,
  participation: Participation,
): Promise<void> {
  const { id, subject, valid_from: from, valid_until: until } = statement;
  const period = { valid_from: from ?? undefined, valid_until: until ?? undefined };
  await trustList.state(
    { ...counterpartOf(statement, participation), subject, follows: id, ...period },
    `2.0 of ${id}`,
  );
}

/** For those whom an earlier release has approved, and for a grant that was cut short. */
export async function addMissingCounterparts(portal: Portal): Promise<void> {
  const { participations, trustList, stopping } = portal;
  const lacking = await participations
    .find({
      state: 'APPROVED',
      $or: [{ hasV2Statements: { $ne: true } }, { 'grantsUnderWay.0': { $exists: true } }],
    })
    .toArray();
  const failures: string[] = [];
  for (const participation of lacking) {
    const { _id, did, statementId, hasV2Statements = { $exists: false } } = participation;
    if (stopping.aborted) break;
    try {
      for (const statement of await trustList.statements(did, METADATA_STATEMENT, ISSUANCE_STATEMENT)) {
        const isOwn = statement.type === ISSUANCE_STATEMENT || statement.id === statementId;
        if (isOwn && statement.revoked_at === null) await stateCounterpart(portal, statement, participation);
      }
      await participations.updateOne({ _id, hasV2Statements }, { $set: { hasV2Statements: true } });
    } catch (error) {
      // One that the trust list refuses must not hold up the others. An outage holds up all.
      if (!(error instanceof ApiError && error.status < 500)) throw error;
      failures.push(`for ${did}: ${messageOf(error)}`);
    }
  }
  if (failures.length > 0) throw new Error(failures[0]);
}
