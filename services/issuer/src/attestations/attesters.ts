import {
  checkValidity,
  isOutage,
  readStatusClaim,
  Refusal,
  signedJwt,
  StatusChecker,
} from '@svc-trust/credentials';
import type { Jwt } from '@svc-trust/crypto';
import { DidResolver } from '@svc-trust/did';
import { FormatError, quote } from '@svc-trust/encoding';
import { unavailable } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import {
  acceptIssuer,
  listedDids,
  type ListSource,
  type RevocationChecker,
  trustedCertificates,
  type TrustedList,
  type TrustSource,
} from '@svc-trust/trust';
import { openRevocations, openTrustedLists } from '@svc-trust/trusted-lists';
import type { Db } from 'mongodb';
import type { Config } from '../config';
import { checkType } from '../grants/possession';
import type { AttestersFile } from './attesters-file';

interface Lookups {
  clock: ServiceContext['registries'];
  resolver: DidResolver;
  statuses: StatusChecker;
  revocations: RevocationChecker;
}

/** Those whose word about wallets, or about keys, counts. */
export class Attesters {
  constructor(
    private readonly file: AttestersFile,
    private readonly lists: readonly TrustedList[],
    private readonly lookups: Lookups,
  ) {}

  /** Throws a FormatError unless one of them has signed it, and it is in force. A 503 says that we cannot tell. */
  async check(jwt: Jwt, typ: string, what: string): Promise<void> {
    const { header, payload } = jwt;
    const { clock, statuses } = this.lookups;
    checkType(jwt, typ, what);
    // The iss is optional, and then the kid names a DID.
    const [named = ''] = [payload.iss, header.kid].filter(
      (name) => typeof name === 'string' && name.startsWith('did:'),
    );
    const claimed = {
      issuer: String(named).replace(/#.*/, ''),
      types: () => [typ] as const,
      signature: signedJwt(jwt),
      claims: payload,
    };
    const status = 'status' in payload ? statusOf(payload.status, what) : undefined;
    try {
      const askedAt = performance.now();
      const attester = await acceptIssuer(this.sourcesFor(claimed.issuer), claimed, askedAt);
      checkValidity(payload, 'it', clock);
      if (status) await statuses.checkReference(status, attester, askedAt);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (isOutage(error)) throw unavailable(`${what} cannot be checked: ${error.message}`);
      throw new FormatError(`${what} is not accepted: ${error.message}`);
    }
  }

  private sourcesFor(did: string): TrustSource[] {
    const { file, lists } = this;
    const { clock, resolver, revocations } = this.lookups;
    const own = file.certificates.map((certificate) => ({ certificate, checkRevocation: true }));
    const certificates = trustedCertificates({
      anchors: [...own, ...lists.flatMap(({ anchors }) => anchors)],
      unusableLists: lists.flatMap(({ whyUnusable }) => whyUnusable ?? []),
      revocations,
      now: () => clock.now(),
    });
    const refuseUnlisted: TrustSource = {
      trusts: 'name',
      accept: () => Promise.reject(new Refusal('issuer_not_accepted', `${quote(did)} is no attester here`)),
    };
    return did
      ? [file.dids.includes(did) ? listedDids(file.dids, resolver) : refuseUnlisted, certificates]
      : [certificates];
  }
}

function statusOf(claim: unknown, what: string): ReturnType<typeof readStatusClaim> {
  try {
    return readStatusClaim(claim);
  } catch {
    throw new FormatError(`${what} has a status without a status_list, so it cannot be checked`);
  }
}

const KINDS = ['WALLET_ATTESTERS_FILE', 'KEY_ATTESTERS_FILE'] as const;

/** Both files may give a list the same name. */
export const attesterLists = (settings: Config): ListSource[] =>
  KINDS.flatMap(
    (kind) => settings[kind]?.lists.map((list) => ({ ...list, name: `${kind} ${list.name}` })) ?? [],
  );

export async function openAttesters(
  context: ServiceContext<Config>,
  db: Db,
): Promise<{ wallets?: Attesters; keys?: Attesters }> {
  const { settings, registries: clock } = context;
  if (!KINDS.some((kind) => settings[kind])) return {};
  const maxInflatedBytes = settings.MAX_INFLATED_STATUS_LIST_BYTES;
  const lookups = {
    clock,
    resolver: new DidResolver(clock),
    statuses: new StatusChecker({ fetch: clock.fetch, clock, maxAgeMs: 0, maxInflatedBytes }),
    revocations: openRevocations(context),
  };
  const lists = [...(await openTrustedLists(context, db, 'issuer', attesterLists(settings))).values()];
  const [wallets, keys] = KINDS.map((kind) => {
    const own = lists.filter(({ source }) => source.name.startsWith(kind));
    return settings[kind] && new Attesters(settings[kind], own, lookups);
  });
  return { wallets, keys };
}
