import { DID_CACHE_MS, FreshCache, type Instant, MIN_REFRESH_INTERVAL_MS } from '@svc-trust/did';
import { FormatError } from '@svc-trust/encoding';
import { reasonOf } from '../reason-of';
import type { Claimant, StatementSources, TrustAnchor } from '../trust-anchor';
import { ActorCheck } from './check-actor';
import { fetchStatements } from './fetch-statements';
import { IDENTITY, isListType, type V2Type } from './statement-types';
import { type Candidates, readCandidates } from './validate';

type Key = [registryUrl: string, type: V2Type, subject: string];

/** Statements are cached, and their status is read for each check. So a revocation counts at once. */
export class AnchorCheckerV2 {
  private readonly cache: FreshCache<Candidates>;

  constructor(private readonly sources: StatementSources) {
    this.cache = new FreshCache({
      load: (key, previous) => this.load(JSON.parse(key) as Key, previous),
      minIntervalMs: MIN_REFRESH_INTERVAL_MS,
      maxBytes: 16 * 1024 * 1024,
      bytesOf: ({ statements }) => statements.reduce((sum, { token }) => sum + 4 * token.length, 0),
    });
  }

  /** Throws unless the issuer is known, is not flagged, and may issue the type. No refusal rests on a cached copy. */
  async check(anchor: TrustAnchor, claimant: Claimant, askedAt: Instant): Promise<void> {
    try {
      await this.checkWith(anchor, claimant, askedAt, askedAt - DID_CACHE_MS).catch((error: unknown) => {
        if (!(error instanceof FormatError)) throw error;
        return this.checkWith(anchor, claimant, askedAt, askedAt);
      });
    } catch (error) {
      throw new FormatError(`by ${anchor.did} at ${anchor.trust_registry_uri}, ${reasonOf(error)}`);
    }
  }

  private async checkWith(
    { did, trust_registry_uri: url, require }: TrustAnchor,
    { issuer, vct, ownVct }: Claimant,
    askedAt: Instant,
    notBefore: Instant,
  ): Promise<void> {
    const candidatesOf = <Type extends V2Type>(type: Type): Promise<Candidates<Type>> => {
      const key: Key = [url, type, isListType(type) ? '' : issuer];
      return this.cache.get(JSON.stringify(key), notBefore) as Promise<Candidates<Type>>;
    };
    const actor = new ActorCheck({ anchors: [did], subject: issuer, askedAt }, this.sources, candidatesOf);
    await actor.checkStanding();
    await actor.checkMayIssue(vct, require === 'issuance');
    if (typeof ownVct === 'string' && ownVct !== vct) await actor.checkMayIssue(ownVct);
  }

  /** While the registry is down, what it gave earlier counts for as long as that is valid. */
  private async load([url, type, subject]: Key, previous: Candidates | undefined): Promise<Candidates> {
    try {
      const tokens = await fetchStatements(this.sources.fetch, url, type, subject);
      // A gateway says 404 too while the registry is away. A statement that has ended shows that by its status.
      return previous && type === IDENTITY && tokens.length === 0 ? previous : readCandidates(tokens, type);
    } catch (error) {
      if (!previous) throw error;
      return { statements: previous.statements, faults: [reasonOf(error)] };
    }
  }
}
