import { isOutage } from '@svc-trust/credentials';
import type { Fetch, ResolverOptions } from '@svc-trust/did';
import {
  fetchStatements,
  IDENTITY,
  readCandidates,
  reasonOf,
  type StatementSources,
  uncachedSources,
  type V2Statement,
  type V2Type,
  validateStatement,
} from '@svc-trust/trust';
import type { TrustRegistryValues } from './settings';

/** The trust registry that the settings name. */
export interface TrustRegistry {
  url: string;
  anchors: readonly string[];
  /** For the registry itself, which may be at a private address. */
  fetch: Fetch;
  sources: StatementSources;
}

export function trustRegistryIn(
  { TRUST_REGISTRY_URL: url, TRUST_ANCHOR_DIDS: anchors }: TrustRegistryValues,
  fetch: Fetch,
  access: ResolverOptions,
): TrustRegistry | undefined {
  return url && anchors ? { url, anchors, fetch, sources: uncachedSources(access) } : undefined;
}

/** The valid statements about a DID. */
export interface Reading {
  statements: V2Statement[];
  /** Why the others do not count. */
  faults: string[];
  /** What could not be reached, if anything. */
  outage: string | undefined;
}

/** Through an outage, what was valid `earlier` is kept, unless it is known to have ended. */
export async function readOwn(
  registry: TrustRegistry,
  did: string,
  types: readonly V2Type[],
  earlier: readonly V2Statement[] = [],
): Promise<Reading> {
  const ofEachType = await Promise.all(
    types.map((type) =>
      readType(
        registry,
        did,
        type,
        earlier.filter((statement) => statement.type === type),
      ),
    ),
  );
  return {
    statements: ofEachType.flatMap(({ statements }) => statements),
    faults: ofEachType.flatMap(({ faults }) => faults),
    outage: ofEachType.find(({ outage }) => outage)?.outage,
  };
}

async function readType(
  { url, anchors, fetch, sources }: TrustRegistry,
  subject: string,
  type: V2Type,
  earlier: readonly V2Statement[],
): Promise<Reading> {
  const expected = { anchors, subject, askedAt: performance.now() };
  const reading: Reading = { statements: [], faults: [], outage: undefined };
  const tokens = await fetchStatements(fetch, url, type, subject).catch((error: unknown): string[] => {
    reading.outage = reasonOf(error);
    return [];
  });
  const { statements: fetched, faults } = readCandidates(tokens, type);
  reading.faults.push(...faults.map((fault) => `of the type ${type}, ${fault}`));
  const keepValid = async (statements: readonly V2Statement[]): Promise<void> => {
    const isValid = (statement: V2Statement): Promise<boolean> =>
      validateStatement(statement, expected, sources).then(
        () => true,
        (error: unknown) => {
          if (isOutage(error)) reading.outage ??= reasonOf(error);
          else reading.faults.push(`one ${type} does not count: ${reasonOf(error)}`);
          return isOutage(error) && earlier.some(({ token }) => token === statement.token);
        },
      );
    const verdicts = await Promise.all(statements.map(isValid));
    reading.statements.push(...statements.filter((_statement, index) => verdicts[index]));
  };
  await keepValid(fetched);
  // A gateway says 404 too while the registry is away.
  if (reading.outage ?? (type === IDENTITY && tokens.length === 0))
    await keepValid(earlier.filter(({ token }) => !tokens.includes(token)));
  return reading;
}

/** Of one type, and not expired. The newest come first. */
export function statementsOf<Type extends V2Type>({ statements }: Reading, type: Type): V2Statement<Type>[] {
  return statements
    .filter((statement): statement is V2Statement<Type> => statement.type === type)
    .filter(({ times }) => times.exp * 1000 > Date.now())
    .sort((one, other) => other.times.iat - one.times.iat);
}

/** Undefined if the DID has one. */
export function whyNoIdentity(reading: Reading, did: string): string | undefined {
  if (statementsOf(reading, IDENTITY).length > 0) return undefined;
  const details = [reading.outage ?? [], reading.faults].flat().slice(0, 3).join('; ');
  return `there is no valid ${IDENTITY} about ${did}${details && ` (${details})`}`;
}
