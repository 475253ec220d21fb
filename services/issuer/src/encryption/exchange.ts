import {
  CONTENT_ENCRYPTIONS,
  decryptJson,
  exportPublicJwk,
  importPublicJwk,
  type JweRecipient,
  KEY_AGREEMENT,
  readJweHeader,
} from '@svc-trust/crypto';
import { FormatError, type JsonObject, parseJsonObject, quote } from '@svc-trust/encoding';
import { admissionOf, mediaTypeOf, readText } from '@svc-trust/http';
import { validate } from '@svc-trust/validation';
import type { Request } from 'express';
import * as z from 'zod';
import type { Issuer } from '../issuer';
import type { EncryptionRules } from '../metadata/metadata';
import { failAs } from '../wallet-errors';

const JWT = 'application/jwt';
const BAD_PARAMETERS = 'invalid_encryption_parameters';

const keyAgreement = z.literal(KEY_AGREEMENT).nullish();
const responseEncryption = z.object({
  credential_response_encryption: z.object({
    jwk: z.looseObject({
      kty: z.literal('EC'),
      crv: z.literal('P-256'),
      kid: z.string().nullish(),
      alg: keyAgreement,
    }),
    alg: keyAgreement,
    enc: z.enum(CONTENT_ENCRYPTIONS),
    zip: z.literal('DEF').nullish(),
  }),
});

export interface WalletRequest {
  body: JsonObject;
  /** Where the wallet wants its answer encrypted to. */
  recipient: JweRecipient | undefined;
}

/** Reads a credential request, plain or encrypted (OpenID4VCI section 10). */
export async function readWalletRequest(issuer: Issuer, req: Request): Promise<WalletRequest> {
  const text = await readText(req, { mediaTypes: ['application/json', JWT] });
  const isEncrypted = mediaTypeOf(req) === JWT;
  const body = isEncrypted
    ? await failAs(BAD_PARAMETERS, () => decrypt(issuer, req, text.trim()))
    : await failAs('invalid_credential_request', () => parseJsonObject(text, 'the body'));
  const recipient = await failAs(BAD_PARAMETERS, () => readRecipient(body));
  const { requestEncryption, responseEncryption } = issuer.identity.metadata;
  await failAs(BAD_PARAMETERS, () => {
    checkRules(
      requestEncryption,
      isEncrypted ? readJweHeader(text.trim()).enc : undefined,
      `an encrypted request (${JWT})`,
    );
    checkRules(responseEncryption, recipient?.enc, 'credential_response_encryption');
  });
  return { body, recipient };
}

/** `enc` is undefined where the wallet does not encrypt. */
function checkRules(rules: EncryptionRules, enc: unknown, what: string): void {
  const { encryption_required: isRequired, enc_values_supported: supported } = rules;
  if (enc === undefined && isRequired) throw new FormatError(`this issuer requires ${what}`);
  if (enc !== undefined && !supported.some((name) => name === enc))
    throw new FormatError(`${what} must use the enc ${supported.join(' or ')}, not ${quote(enc)}`);
}

async function decrypt({ encryptionKeys }: Issuer, req: Request, jwe: string): Promise<JsonObject> {
  const { kid } = readJweHeader(jwe);
  const key = typeof kid === 'string' ? await encryptionKeys.find(kid) : await encryptionKeys.current();
  if (!key)
    throw new FormatError(
      `the JWE's kid ${quote(kid)} is unknown or too old; read the issuer's metadata again`,
    );
  return decryptJson(jwe, key, { onGrowth: (bytes) => admissionOf(req).reserveMemory(req, bytes) });
}

/** The key is tried here, before anything is used up: a credential that cannot be encrypted would be lost. */
function readRecipient(body: JsonObject): JweRecipient | undefined {
  if (body.credential_response_encryption === undefined || body.credential_response_encryption === null)
    return undefined;
  const { jwk, enc, zip } = validate(responseEncryption, body, 'the body').credential_response_encryption;
  const { x, y = '' } = exportPublicJwk(importPublicJwk(jwk, 'credential_response_encryption.jwk'));
  return { jwk: { kty: jwk.kty, crv: jwk.crv, x, y, kid: jwk.kid ?? undefined }, enc, zip: zip ?? undefined };
}
