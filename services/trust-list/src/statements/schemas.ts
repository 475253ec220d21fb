import { epochSeconds } from '@svc-trust/crypto';
import { time, uuid } from '@svc-trust/http';
import { STATEMENT_TYPE } from '@svc-trust/trust';
import { anyObject, fields, isoTime } from '@svc-trust/validation';
import * as z from 'zod';
import { FORMAT_NAMES } from './formats';

export const STATEMENTS = '/management/api/trust-statements';

const wholeSeconds = isoTime.transform((exact) => new Date(epochSeconds(exact) * 1000));

export const formatName = z.enum(FORMAT_NAMES).meta({ id: 'StatementFormat' });

export const newStatement = fields({
  type: z
    .string()
    .max(200)
    .regex(STATEMENT_TYPE, 'must be TrustStatement<Purpose>V<number>, such as TrustStatementMetadataV1')
    .describe(
      'TrustStatementMetadataV1 (orgName), TrustStatementIssuanceV1 (canIssue), TrustStatementVerificationV1 (canVerify), or another of that pattern.',
    ),
  subject: z
    .string()
    .trim()
    .regex(/^[a-z][a-z0-9+.-]*:[!-~]{1,2000}$/i, 'must be a URI, such as a DID'),
  claims: anyObject,
  format: formatName.optional(),
  valid_from: wholeSeconds.optional(),
  valid_until: wholeSeconds.optional(),
}).meta({
  id: 'NewStatement',
  examples: [
    {
      type: 'TrustStatementIssuanceV1',
      subject: 'did:tdw:scid:registry.example.org:api:v1:did:id',
      claims: { canIssue: 'demo-id-v1' },
    },
  ],
});

export const signedStatement = z.union([z.string(), anyObject]).meta({
  id: 'SignedStatement',
  description: 'An SD-JWT VC, or a W3C credential with a Data Integrity proof.',
});

export const shownStatement = z
  .object({
    id: uuid,
    statement: signedStatement,
    type: z.string(),
    subject: z.string(),
    format: formatName,
    claims: anyObject,
    active: z.boolean(),
    valid_from: time.nullable(),
    valid_until: time.nullable(),
    revoked_at: time.nullable(),
    created_at: time,
  })
  .meta({ id: 'Statement' });
