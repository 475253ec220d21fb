import { listAll, type NewStatement, type Statement, type TrustListClient } from '@svc-trust/client';
import { ApiError } from '@svc-trust/http';
import { ISSUANCE_STATEMENT, METADATA_STATEMENT } from '@svc-trust/trust';
import { answerOf } from './backend';

const answer = answerOf('the trust list');

export type Grant = Statement & { claims: { canIssue: string } };

export function ignoreStatus(status: number): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ApiError && error.status === status) return undefined;
    throw error;
  };
}

/** However often a statement is asked for with one key, there is one. The calls that make one return its id. */
export class TrustListApi {
  constructor(private readonly client: TrustListClient) {}

  stateIdentity(subject: string, claims: object, key: string): Promise<string> {
    return this.state({ type: METADATA_STATEMENT, subject, claims: { ...claims } }, key);
  }

  grant(subject: string, vct: string, key: string): Promise<string> {
    return this.state({ type: ISSUANCE_STATEMENT, subject, claims: { canIssue: vct } }, key);
  }

  /** Those that are revoked, or have not begun, too. */
  grants(subject: string): Promise<Grant[]> {
    const statements = listAll((page) =>
      this.client.listStatements({ subject, type: ISSUANCE_STATEMENT, ...page }),
    );
    return answer(statements) as Promise<Grant[]>;
  }

  async grantedTypes(subject: string): Promise<string[]> {
    const active = (await this.grants(subject)).filter((grant) => grant.active);
    return [...new Set(active.map(({ claims }) => claims.canIssue))].sort();
  }

  /** A statement that the trust list does not know vouches for no one, so that counts as done. */
  async revoke(ids: readonly string[]): Promise<void> {
    await Promise.all(ids.map((id) => answer(this.client.revokeStatement(id)).catch(ignoreStatus(404))));
  }

  private async state(body: NewStatement, key: string): Promise<string> {
    return (await answer(this.client.createStatement(body, { headers: { 'idempotency-key': key } }))).id;
  }
}
