import { type Clock, Refusal } from '@svc-trust/credentials';
import {
  type Certificate,
  certificateName,
  type CertificatePath,
  type Crl,
  isoSeconds,
  MAX_CRL_BYTES,
  readCrl,
} from '@svc-trust/crypto';
import { checkFound, type Fetch, FetchError } from '@svc-trust/did';
import { FormatError, quote } from '@svc-trust/encoding';
import { LRUCache } from 'lru-cache';
import { nextRefresh } from './refresh';

export interface RevocationCheckerOptions {
  fetch: Fetch;
  clock: Clock;
  refreshMs: number;
}

export class CertificateRevoked extends Refusal {
  constructor(certificate: Certificate) {
    super('issuer_not_accepted', `${certificateName(certificate)} is revoked`);
  }
}

interface Entry {
  url: string;
  issuer: Certificate;
  held?: { crl: Crl; body: Buffer; usableUntil: number };
  loading?: Promise<Crl>;
  refreshAt: number;
  usedAt: number;
}

const MAX_URLS = 3;
const MAX_REDIRECTS = 3;
const REFRESH_UNUSED_FOR_MS = 86_400_000;

/** Reads CRLs when they are first needed, and keeps them fresh from then on. */
export class RevocationChecker {
  private readonly entries = new LRUCache<string, Entry>({ max: 200 });

  constructor(private readonly options: RevocationCheckerOptions) {}

  /** Refuses unless each certificate below the anchor is missing from its CRL, if it names one. The path must be valid. */
  async check(path: CertificatePath): Promise<void> {
    // From the top, so that a revoked authority cannot name an address.
    for (let index = path.length - 2; index >= 0; index--) {
      const [certificate, issuer] = path.slice(index);
      if (!certificate?.crlUrls || !issuer) continue;
      const { revoked } = await this.crlFor(certificate, issuer);
      if (revoked.has(certificate.serialNumber)) throw new CertificateRevoked(certificate);
    }
  }

  /** Reads again those that are due. Throws the first failure, once all have been tried. */
  async refresh(): Promise<void> {
    const now = this.now();
    const due = [...this.entries.values()].filter(
      ({ refreshAt, usedAt }) => refreshAt <= now && now - usedAt < REFRESH_UNUSED_FOR_MS,
    );
    const outcomes = await Promise.allSettled(due.map((entry) => this.load(entry)));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  private now(): number {
    return this.options.clock.now().getTime();
  }

  private async crlFor(certificate: Certificate, issuer: Certificate): Promise<Crl> {
    const entries = (certificate.crlUrls ?? [])
      .filter((url) => /^https?:/i.test(url))
      .slice(0, MAX_URLS)
      .map((url) => this.entryFor(url, issuer));
    const held = entries.find(
      ({ held }) => held && held.usableUntil > this.now() && held.crl.covers(certificate),
    )?.held;
    if (held) return held.crl;
    const faults: string[] = [];
    for (const entry of entries) {
      try {
        const crl = await this.load(entry);
        if (crl.covers(certificate)) return crl;
        faults.push(`the CRL ${quote(entry.url)} is for other certificates, or only for some reasons`);
      } catch (error) {
        if (!(error instanceof FetchError)) throw error;
        faults.push(error.message);
      }
    }
    throw new Refusal(
      'public_key_of_issuer_unresolvable',
      `it is not known whether ${certificateName(certificate)} is revoked: ${faults.join('; ') || 'it names no CRL at an http URL'}`,
    );
  }

  private entryFor(url: string, issuer: Certificate): Entry {
    const key = `${issuer.hash} ${url}`;
    const entry = this.entries.get(key) ?? { url, issuer, refreshAt: Infinity, usedAt: 0 };
    this.entries.set(key, Object.assign(entry, { usedAt: this.now() }));
    return entry;
  }

  private load(entry: Entry): Promise<Crl> {
    return (entry.loading ??= this.read(entry)
      .catch((error: unknown) => {
        if (!(error instanceof FormatError || error instanceof FetchError)) throw error;
        // One that was never read is tried again only when it is needed.
        if (entry.held) entry.refreshAt = nextRefresh(this.now(), this.options.refreshMs, 'failed');
        throw new FetchError(`the CRL ${quote(entry.url)} cannot be used: ${error.message}`);
      })
      .finally(() => (entry.loading = undefined)));
  }

  private async read(entry: Entry): Promise<Crl> {
    const { fetch, clock, refreshMs } = this.options;
    const { url, issuer, held } = entry;
    const answer = await fetch(url, { maxBytes: MAX_CRL_BYTES, maxRedirects: MAX_REDIRECTS });
    checkFound(answer, url);
    const { body } = answer;
    const crl = held?.body.equals(body) ? held.crl : await readCrl(body, issuer);
    const { thisUpdate, nextUpdate } = crl;
    const now = this.now();
    if (thisUpdate.getTime() > now + clock.clockSkewSec * 1000)
      throw new FormatError(`it is dated ${isoSeconds(thisUpdate)}, in the future`);
    if (nextUpdate && nextUpdate.getTime() <= now)
      throw new FormatError(`it is past its next update, ${isoSeconds(nextUpdate)}`);
    if (held && thisUpdate < held.crl.thisUpdate)
      throw new FormatError('it is older than one that was read before');
    const usableUntil = nextUpdate?.getTime() ?? now + 2 * refreshMs;
    Object.assign(entry, {
      held: { crl, body, usableUntil },
      refreshAt: nextRefresh(now, refreshMs, usableUntil),
    });
    return crl;
  }
}
