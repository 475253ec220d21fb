import { epochSeconds } from '@svc-trust/crypto';
import { time, uuid } from '@svc-trust/http';
import { isV2Type, STATEMENT_TYPE, V2_TYPES } from '@svc-trust/trust';
import { anyObject, fields, isoTime } from '@svc-trust/validation';
import * as z from 'zod';
import { FORMAT_NAMES } from './formats';

export const STATEMENTS = '/management/api/trust-statements';

const wholeSeconds = isoTime.transform((exact) => new Date(epochSeconds(exact) * 1000));

export const formatName = z.enum(FORMAT_NAMES).meta({ id: 'StatementFormat' });

const anyFormat = z.enum([...FORMAT_NAMES, 'jwt']).meta({ id: 'AnyStatementFormat' });
const statementId = z.string().trim().toLowerCase().min(1).max(100);

export const newStatement = fields({
  type: z
    .string()
    .max(200)
    .refine(
      (type) => STATEMENT_TYPE.test(type) || isV2Type(type),
      `must be TrustStatement<Purpose>V<number>, such as TrustStatementMetadataV1, or one of ${V2_TYPES.join(', ')}`,
    )
    .describe(
      `For protocol 1.0: TrustStatementMetadataV1 (orgName), TrustStatementIssuanceV1 (canIssue), TrustStatementVerificationV1 (canVerify), or another of that pattern. For 2.0: ${V2_TYPES.join(', ')}.`,
    ),
  subject: z
    .string()
    .trim()
    .regex(/^[a-z][a-z0-9+.-]*:[!-~]{1,2000}$/i, 'must be a URI, such as a DID')
    .optional()
    .describe('Required, but for the two lists of 2.0.'),
  claims: anyObject,
  format: anyFormat.optional(),
  valid_from: wholeSeconds.optional(),
  valid_until: wholeSeconds.optional(),
  follows: statementId
    .optional()
    .describe('Another statement about the subject. Revoking that revokes this too.'),
  replaces: statementId
    .optional()
    .describe('For a list: the current one, as you have read it. If it is no longer current, you get 409.'),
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
  description: 'An SD-JWT VC, a W3C credential with a Data Integrity proof, or for protocol 2.0 a JWT.',
});

export const shownStatement = z
  .object({
    id: uuid,
    statement: signedStatement,
    type: z.string(),
    subject: z.string().describe('Empty for a list.'),
    format: anyFormat,
    claims: anyObject,
    active: z.boolean(),
    valid_from: time.nullable(),
    valid_until: time.nullable(),
    revoked_at: time.nullable(),
    created_at: time,
    follows: uuid.optional(),
  })
  .meta({ id: 'Statement' });
