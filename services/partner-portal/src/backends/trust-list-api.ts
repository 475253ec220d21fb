import { ISSUANCE_STATEMENT, METADATA_STATEMENT } from '@svc-trust/credentials';
import { ApiError } from '@svc-trust/runtime';
import type { Backend } from './backend';

const STATEMENTS = '/trust-statements';

export interface Grant {
  id: string;
  claims: { canIssue: string };
  active: boolean;
  revoked_at: string | null;
}

export function ignoreStatus(status: number): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ApiError && error.status === status) return undefined;
    throw error;
  };
}

/** However often a statement is asked for with one key, there is one. The calls that make one return its id. */
export class TrustListApi {
  constructor(private readonly backend: Backend) {}

  stateIdentity(subject: string, claims: object, key: string): Promise<string> {
    return this.state({ type: METADATA_STATEMENT, subject, claims }, key);
  }

  grant(subject: string, vct: string, key: string): Promise<string> {
    return this.state({ type: ISSUANCE_STATEMENT, subject, claims: { canIssue: vct } }, key);
  }

  /** Those that are revoked, or have not begun, too. */
  grants(subject: string): Promise<Grant[]> {
    return this.backend.listAll(STATEMENTS, { subject, type: ISSUANCE_STATEMENT });
  }

  async grantedTypes(subject: string): Promise<string[]> {
    const active = (await this.grants(subject)).filter((grant) => grant.active);
    return [...new Set(active.map(({ claims }) => claims.canIssue))].sort();
  }

  /** A statement that the trust list does not know vouches for no one, so that counts as done. */
  async revoke(ids: readonly string[]): Promise<void> {
    await Promise.all(
      ids.map((id) => this.backend.call('DELETE', `${STATEMENTS}/${id}`).catch(ignoreStatus(404))),
    );
  }

  private async state(body: object, key: string): Promise<string> {
    return (
      await this.backend.call<{ id: string }>('POST', STATEMENTS, {
        body,
        headers: { 'idempotency-key': key },
      })
    ).id;
  }
}
