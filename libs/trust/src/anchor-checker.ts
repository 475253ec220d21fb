import { checkValidity, type Clock, didIssuer, Refusal, type StatusChecker } from '@svc-trust/credentials';
import {
  DID_CACHE_MS,
  type DidResolver,
  type Fetch,
  FetchError,
  FreshCache,
  type Instant,
  MIN_REFRESH_INTERVAL_MS,
  textOf,
} from '@svc-trust/did';
import { FormatError, isArray, parseJson, quote } from '@svc-trust/encoding';
import {
  ISSUANCE_STATEMENT,
  METADATA_STATEMENT,
  readTrustStatement,
  type TrustStatement,
} from './read-statement';

export interface TrustAnchor {
  did: string;
  /** Without a trailing slash. */
  trust_registry_uri: string;
  require?: 'issuance' | 'identity';
}

export interface AnchorCheckerOptions {
  fetch: Fetch;
  resolver: DidResolver;
  statuses: StatusChecker;
  clock: Clock;
}

interface Claimant {
  issuer: string;
  vct: string;
}

interface StatementList {
  statements: TrustStatement[];
  /** Why the first item that could not be read was skipped. */
  unreadable: string | undefined;
  bytes: number;
}

export const MAX_STATEMENT_LIST_BYTES = 1024 * 1024;

export class AnchorChecker {
  private readonly lists: FreshCache<StatementList>;

  constructor(private readonly options: AnchorCheckerOptions) {
    this.lists = new FreshCache({
      load: (url) => this.fetchStatements(url),
      minIntervalMs: MIN_REFRESH_INTERVAL_MS,
      maxBytes: 16 * 1024 * 1024,
      bytesOf: ({ bytes }) => 3 * bytes,
    });
  }

  /** Refuses unless one of the anchors vouches for this issuer of this type of credential. */
  async check(anchors: readonly TrustAnchor[], claimant: Claimant, askedAt: Instant): Promise<void> {
    if (anchors.some(({ did }) => did === claimant.issuer)) return;
    try {
      await Promise.any(anchors.map((anchor) => this.checkAnchor(anchor, claimant, askedAt)));
    } catch (error) {
      const reasons = (error as AggregateError).errors.map(reasonOf).join('; ');
      throw new Refusal(
        'issuer_not_accepted',
        `no trust anchor vouches for ${quote(claimant.issuer)}: ${reasons}`,
      );
    }
  }

  private async checkAnchor(anchor: TrustAnchor, claimant: Claimant, askedAt: Instant): Promise<void> {
    // The issuer is still a stranger's text here, and must not steer the request to another path.
    if (!/^did:[!-~]{1,2048}$/.test(claimant.issuer)) throw new FormatError('it is not a DID');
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

/** Rethrows what is an internal error, and not a fault of the input. */
function reasonOf(error: unknown): string {
  if (error instanceof Refusal || error instanceof FormatError || error instanceof FetchError)
    return error.message;
  throw error;
}
