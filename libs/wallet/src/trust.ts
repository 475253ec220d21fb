// The wallet's side of Trust Protocol 2.0.
import { directAccess } from '@svc-trust/client';
import { FormatError } from '@svc-trust/encoding';
import {
  ActorCheck,
  fetchStatements,
  isListType,
  readCandidates,
  reasonOf,
  type StatementSources,
  uncachedSources,
  v2TypeOf,
} from '@svc-trust/trust';

/** What a real wallet has compiled in. */
export interface WalletTrust {
  registryUrl: string;
  anchor: string;
  /** The signer of public query statements, if that is another DID. */
  queryAnchor?: string;
}

export interface TrustOptions {
  allowInsecureLoopback?: boolean;
  /** With it, the wallet deals only with issuers and verifiers that pass the protocol's checks. */
  trust?: WalletTrust;
}

export const sourcesFor = ({ allowInsecureLoopback = false }: TrustOptions): StatementSources =>
  uncachedSources(directAccess(allowInsecureLoopback));

/**
 * Runs checks on an actor by the statements that it has shown. Only the lists come from the registry, which so does not
 * learn with whom the wallet deals.
 */
export async function checkActor<Result>(
  { role, did, shown }: { role: 'issuer' | 'verifier'; did: string; shown: readonly unknown[] },
  { registryUrl, anchor }: WalletTrust,
  sources: StatementSources,
  run: (actor: ActorCheck) => Promise<Result>,
): Promise<Result> {
  const expected = { anchors: [anchor], subject: did, askedAt: performance.now() };
  const actor = new ActorCheck(expected, sources, async (type) => {
    const tokens = isListType(type)
      ? await fetchStatements(sources.fetch, registryUrl, type)
      : shown.filter((token) => v2TypeOf(token) === type).map(String);
    return readCandidates(tokens, type);
  });
  return run(actor).catch((error: unknown) => {
    throw new FormatError(`the wallet does not trust the ${role} ${did}: ${reasonOf(error)}`);
  });
}
