import { listAll, type NewStatement, type Statement, type TrustListClient } from '@svc-trust/client';
import { unavailable } from '@svc-trust/http';
import { ISSUANCE_RIGHT, ISSUANCE_STATEMENT, type ListType, METADATA_STATEMENT } from '@svc-trust/trust';
import { answerOf, ignoreStatus } from '@svc-trust/web';

const answer = answerOf('the trust list');

/** A right to issue, in either version of the protocol. */
export type Grant = Statement & { vct: string };

function grantsIn(statement: Statement): Grant[] {
  const { canIssue, can_issue: right } = statement.claims as { canIssue: string; can_issue: { vct: string } };
  if (statement.type === ISSUANCE_STATEMENT) return [{ ...statement, vct: canIssue }];
  return statement.type === ISSUANCE_RIGHT ? [{ ...statement, vct: right.vct }] : [];
}

/** However often a statement is asked for with one key, there is one. */
export class TrustListApi {
  constructor(private readonly client: TrustListClient) {}

  stateIdentity(subject: string, claims: object, key: string): Promise<Statement> {
    return this.state({ type: METADATA_STATEMENT, subject, claims: { ...claims } }, key);
  }

  grant(subject: string, vct: string, key: string): Promise<Statement> {
    return this.state({ type: ISSUANCE_STATEMENT, subject, claims: { canIssue: vct } }, key);
  }

  state(body: NewStatement, key: string): Promise<Statement> {
    return answer(this.client.createStatement(body, { headers: { 'idempotency-key': key } }));
  }

  /** Those that are revoked, or have not begun, too. */
  async statements(subject: string, ...types: string[]): Promise<Statement[]> {
    const ofEachType = types.map((type) =>
      answer(listAll((page) => this.client.listStatements({ subject, type, ...page }))),
    );
    return (await Promise.all(ofEachType)).flat();
  }

  async grants(subject: string): Promise<Grant[]> {
    return (await this.statements(subject, ISSUANCE_STATEMENT, ISSUANCE_RIGHT)).flatMap(grantsIn);
  }

  async grantedTypes(subject: string): Promise<string[]> {
    const active = (await this.grants(subject)).filter((grant) => grant.active);
    return [...new Set(active.map(({ vct }) => vct))].sort();
  }

  /** A statement that the trust list does not know vouches for no one, so that counts as done. */
  async revoke(ids: readonly string[]): Promise<void> {
    await Promise.all(ids.map((id) => answer(this.client.revokeStatement(id)).catch(ignoreStatus(404))));
  }

  async currentList(type: ListType): Promise<Statement> {
    const [list] = (await answer(this.client.listStatements({ type, active: true, size: 1 }))).content;
    if (list) return list;
    throw unavailable('the trust list has no such list yet; it may need an upgrade');
  }

  /** Says whether verifiers see the change already. One that another overtakes is made again on the list as it then is. */
  async changeList<Claims extends object>(
    type: ListType,
    change: (claims: Claims) => Claims,
  ): Promise<boolean> {
    for (;;) {
      const { id: replaces, claims } = await this.currentList(type);
      const body = { type, replaces, claims: { ...change(claims as Claims) } as NewStatement['claims'] };
      const stated = await answer(this.client.createStatement(body)).catch(ignoreStatus(409));
      if (stated) return stated.published;
    }
  }
}
