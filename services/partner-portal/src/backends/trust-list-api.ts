import { ISSUANCE_STATEMENT, METADATA_STATEMENT } from '@svc-trust/credentials';
import type { Backend } from './backend';

const STATEMENTS = '/trust-statements';

export interface Grant {
  id: string;
  claims: { canIssue: string };
}

export class TrustListApi {
  constructor(private readonly backend: Backend) {}

  /** However often it is called with one key, there is one statement. Returns its id. */
  async stateIdentity(subject: string, claims: object, key: string): Promise<string> {
    const request = {
      body: { type: METADATA_STATEMENT, subject, claims },
      headers: { 'idempotency-key': key },
    };
    return (await this.backend.call<{ id: string }>('POST', STATEMENTS, request)).id;
  }

  grant(subject: string, vct: string): Promise<Grant> {
    return this.backend.call('POST', STATEMENTS, {
      body: { type: ISSUANCE_STATEMENT, subject, claims: { canIssue: vct } },
    });
  }

  grants(subject: string): Promise<Grant[]> {
    return this.backend.listAll(STATEMENTS, { subject, type: ISSUANCE_STATEMENT, active: 'true' });
  }

  async grantedTypes(subject: string): Promise<string[]> {
    return [...new Set((await this.grants(subject)).map(({ claims }) => claims.canIssue))].sort();
  }

  async revoke(ids: readonly string[]): Promise<void> {
    await Promise.all(ids.map((id) => this.backend.call('DELETE', `${STATEMENTS}/${id}`)));
  }
}
