import { checkValidity, didIssuer } from '@svc-trust/credentials';
import type { Instant } from '@svc-trust/did';
import { FormatError, quote } from '@svc-trust/encoding';
import { reasonOf } from '../reason-of';
import type { StatementSources } from '../trust-anchor';
import { readV2Statement, type V2Statement } from './statement';
import { isListType, QUERY, type V2Type } from './statement-types';

/** Who must have signed a statement, about whom, and when it is asked for. */
export interface Expected {
  anchors: readonly string[];
  subject: string;
  askedAt: Instant;
}

/** Throws a Refusal or a FormatError. Nothing is fetched for a statement that no anchor claims. */
export async function validateStatement(
  statement: V2Statement,
  { anchors, subject, askedAt }: Expected,
  { resolver, statuses, clock }: StatementSources,
): Promise<void> {
  const { type, signer } = statement;
  if (!anchors.includes(signer))
    throw new FormatError(`its signer ${quote(signer)} is no trust anchor for it`);
  if (!isListType(type) && statement.subject !== subject)
    throw new FormatError(`it is about ${quote(statement.subject)}`);
  checkValidity(statement.times, 'it', clock);
  const anchor = didIssuer(signer, resolver);
  await anchor.checkSignature(statement, askedAt);
  if (type !== QUERY) await statuses.check(statement.status, anchor, askedAt);
}

/** The statements of one type that came from one place, and what was wrong on the way. */
export interface Candidates<Type extends V2Type = V2Type> {
  statements: V2Statement<Type>[];
  faults: string[];
}

export function readCandidates<Type extends V2Type>(tokens: readonly string[], type: Type): Candidates<Type> {
  const candidates: Candidates<Type> = { statements: [], faults: [] };
  for (const token of tokens) {
    try {
      candidates.statements.push(readV2Statement(token, type));
    } catch (error) {
      candidates.faults.push(`one cannot be read: ${reasonOf(error)}`);
    }
  }
  return candidates;
}

/** The first valid one. `wanted` names it in the FormatError that says why there is none. */
export async function firstValid<Type extends V2Type>(
  { statements, faults: earlier }: Candidates<Type>,
  wanted: string,
  expected: Expected,
  sources: StatementSources,
): Promise<V2Statement<Type>> {
  const faults: string[] = [];
  for (const statement of statements) {
    try {
      await validateStatement(statement, expected, sources);
      return statement;
    } catch (error) {
      faults.push(`one does not count: ${reasonOf(error)}`);
    }
  }
  const details = [...faults, ...earlier].slice(0, 3).join('; ');
  throw new FormatError(`there is no valid ${wanted}${details && ` (${details})`}`);
}
