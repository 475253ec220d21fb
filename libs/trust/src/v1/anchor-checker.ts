import { checkValidity, didIssuer } from '@svc-trust/credentials';
import { DID_CACHE_MS, FreshCache, type Instant, MIN_REFRESH_INTERVAL_MS, textOf } from '@svc-trust/did';
import { FormatError, isArray, parseJson, quote } from '@svc-trust/encoding';
import { reasonOf } from '../reason-of';
import type { Claimant, StatementSources, TrustAnchor } from '../trust-anchor';
import {
  ISSUANCE_STATEMENT,
  METADATA_STATEMENT,
  readTrustStatement,
  type TrustStatement,
} from './read-statement';

interface StatementList {
  statements: TrustStatement[];
  /** Why the first item that could not be read was skipped. */
  unreadable: string | undefined;
  bytes: number;
}

export const MAX_STATEMENT_LIST_BYTES = 1024 * 1024;

export class AnchorCheckerV1 {
  private readonly lists: FreshCache<StatementList>;

  constructor(private readonly options: StatementSources) {
    this.lists = new FreshCache({
      load: (url) => this.fetchStatements(url),
      minIntervalMs: MIN_REFRESH_INTERVAL_MS,
      maxBytes: 16 * 1024 * 1024,
      bytesOf: ({ bytes }) => 3 * bytes,
    });
  }

  /** Throws unless the anchor vouches for this issuer of this type of credential. */
  async check(anchor: TrustAnchor, claimant: Claimant, askedAt: Instant): Promise<void> {
    const base = anchor.trust_registry_uri;
    const url = `${base}/api/v1/truststatements/${encodeURIComponent(claimant.issuer)}`;

    const cached = await this.lists.get(url, askedAt - DID_CACHE_MS);
    let faults = await this.findFaults(cached, anchor, claimant, askedAt);
    if (!faults) return;
    const fresh = await this.lists.get(url, askedAt);
    if (fresh !== cached) faults = await this.findFaults(fresh, anchor, claimant, askedAt);
    if (!faults) return;
    const wanted =
      anchor.require === 'identity'
        ? METADATA_STATEMENT
        : `${ISSUANCE_STATEMENT} with canIssue ${quote(claimant.vct)}`;
    const details = faults.length > 0 ? ` (${faults.slice(0, 3).join('; ')})` : '';
    throw new FormatError(`${base} holds no active ${wanted} from ${anchor.did}${details}`);
  }

  /** Undefined if a statement vouches; else what is wrong with those that would have. */
  private async findFaults(
    { statements, unreadable }: StatementList,
    anchor: TrustAnchor,
    claimant: Claimant,
    askedAt: Instant,
  ): Promise<string[] | undefined> {
    const { resolver, statuses, clock } = this.options;
    const signer = didIssuer(anchor.did, resolver);
    const faults: string[] = [];
    for (const statement of statements.filter((candidate) => wouldVouch(candidate, anchor, claimant))) {
      try {
        await signer.checkSignature(statement, askedAt);
        checkValidity(statement.times, 'it', clock);
        await statuses.check(statement.status, signer, askedAt);
        return undefined;
      } catch (error) {
        faults.push(`one does not count: ${reasonOf(error)}`);
      }
    }
    return unreadable ? [...faults, `one cannot be read: ${unreadable}`] : faults;
  }

  private async fetchStatements(url: string): Promise<StatementList> {
    const answer = await this.options.fetch(url, {
      headers: { accept: 'application/json' },
      maxBytes: MAX_STATEMENT_LIST_BYTES,
    });
    const items = parseJson(textOf(answer, url), `the answer of ${url}`);
    if (!isArray(items)) throw new FormatError(`the answer of ${url} is not an array of trust statements`);
    const list: StatementList = { statements: [], unreadable: undefined, bytes: answer.body.length };
    for (const item of items) {
      try {
        list.statements.push(readTrustStatement(item));
      } catch (error) {
        const reason = reasonOf(error);
        list.unreadable ??= reason;
      }
    }
    return list;
  }
}

function wouldVouch(
  { issuer, subject, type, claims }: TrustStatement,
  anchor: TrustAnchor,
  claimant: Claimant,
): boolean {
  if (issuer !== anchor.did || subject !== claimant.issuer) return false;
  if (type === ISSUANCE_STATEMENT) return claims.canIssue === claimant.vct;
  return type === METADATA_STATEMENT && anchor.require === 'identity';
}
