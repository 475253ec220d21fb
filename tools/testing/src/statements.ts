// Statements of Trust Protocol 2.0, at our trust list or from someone else's anchor.
import { randomUUID } from 'node:crypto';
import { expect } from '@jest/globals';
import { signJwt } from '@svc-trust/crypto';
import { nowSec } from './eventually';
import { dcql } from './requests';

export const STATEMENTS = '/management/api/trust-statements';

export const PURPOSE = {
  scope: 'org.example.name',
  purpose_name: { default: 'Greeting', 'de-CH': 'Begrüssung' },
  purpose_description: { default: 'To greet you by name.' },
};

// The names are spelt out here, so that a slip in the product's would show.
export const V2 = {
  identity: (claims) => ({
    type: 'identity-trust-statement',
    claims: { entity_name: 'Boat Club', is_state_actor: false, ...claims },
  }),
  mayIssue: (vct, more) => ({
    type: 'protected-issuance-authorization-trust-statement',
    claims: { can_issue: { vct, vct_name: 'A card', ...more } },
  }),
  mayAsk: (...fields) => ({
    type: 'protected-verification-authorization-trust-statement',
    claims: { authorized_fields: fields },
  }),
  query: (query = dcql(), claims = {}) => ({
    type: 'verification-query-public-statement',
    claims: {
      purpose_name: 'Greeting',
      purpose_description: 'To greet you by name.',
      request: { type: 'DCQL', scope: PURPOSE.scope, query },
      ...claims,
    },
  }),
  protectedTypes: (...types) => ({
    type: 'protected-issuance-trust-list-statement',
    claims: { vct_values: types },
  }),
  flagged: (...actors) => ({
    type: 'non-compliance-trust-list-statement',
    claims: {
      non_compliant_actors: actors.map((actor) => ({
        actor,
        flagged_at: '2026-01-31T12:00:00Z',
        reason: 'Fraud',
      })),
    },
  }),
};

/** Has our trust list sign it. */
export async function state(trustList, statement, subject, changes) {
  const answer = await trustList.api.post(STATEMENTS).send({ ...statement, subject, ...changes });
  expect([answer.status, answer.body.detail]).toEqual([201, undefined]);
  return {
    ...answer.body,
    revoke: () => trustList.api.delete(`${STATEMENTS}/${answer.body.id}`).expect(200),
  };
}

/** Has a ForeignIssuer sign it. The options replace parts of a sound statement. */
export async function foreignStatement(
  anchor,
  { type, claims },
  sub,
  { header, payload, status, signer } = {},
) {
  const entry = !type.startsWith('verification-query') && (await anchor.newEntry(status));
  return signJwt(
    {
      typ: `swiyu-${type}+jwt`,
      kid: `${anchor.did}#assert`,
      profile_version: 'swiss-profile-trust:1.0.0',
      ...header,
    },
    {
      ...claims,
      jti: randomUUID(),
      sub,
      iat: nowSec(),
      exp: nowSec() + 86_400,
      ...(entry && { status: { status_list: entry } }),
      ...payload,
    },
    signer ?? anchor.keys.assert,
  );
}
