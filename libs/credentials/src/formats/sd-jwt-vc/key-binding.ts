import type { KeyObject } from 'node:crypto';
import {
  epochSeconds,
  hasType,
  isSignedBy,
  type Jwt,
  millisecondsHint,
  parseJwt,
  type SignatureAlgorithm,
  signatureAlgorithm,
  signatureHint,
  type Signer,
  signJwt,
} from '@svc-trust/crypto';
import { FormatError, isArray, isObject, type JsonObject, quote } from '@svc-trust/encoding';
import { checkValidity, type Clock } from '../../credential/validity';
import { Refusal, refuseAs } from '../../errors';
import type { Binding, BindingPolicy, Challenge } from '../format';
import { readHolderKey } from './holder-key';
import { parseSdJwt, type SdJwt } from './parse';

const KEY_BINDING_WINDOW_SEC = 120;

export interface KeyBindingPolicy extends BindingPolicy {
  /** What `fetchHolderKey` gave. */
  fetchedKey?: KeyObject;
}

/** Appends a key binding JWT to an SD-JWT that holds just the disclosures to present. */
export async function addKeyBinding(
  token: string,
  { audience, nonce }: Challenge,
  holder: Signer,
  now: Date,
  further: JsonObject = {},
): Promise<string> {
  const payload = {
    ...further,
    iat: epochSeconds(now),
    aud: audience,
    nonce,
    sd_hash: parseSdJwt(token).digest(token),
  };
  return token + (await signJwt({ typ: 'kb+jwt' }, payload, holder));
}

/** RFC 9901 section 7.3. A key binding that is there is verified, required or not. */
export function checkKeyBinding(sdJwt: SdJwt, policy: KeyBindingPolicy, clock: Clock): Binding {
  const token = sdJwt.keyBindingToken;
  if (token === undefined) {
    if (policy.required)
      throw new Refusal('holder_binding_mismatch', 'it has no key binding JWT, which is required');
    return {};
  }
  return refuseAs('holder_binding_mismatch', () => {
    const jwt = parseJwt(token, 'the key binding JWT');
    const { nonce } = jwt.payload;
    if (nonce === undefined || nonce === null || nonce === '') {
      throw new Refusal(
        'missing_nonce',
        "the key binding JWT has no nonce; it must repeat the request's nonce",
      );
    }
    const algorithm = checkSignature(jwt, sdJwt, policy);
    checkBoundValues(jwt, sdJwt, policy);
    checkFreshness(jwt, clock);
    const { transaction_data_hashes: hashes, transaction_data_hashes_alg: hashAlgorithm } = jwt.payload;
    return { algorithm, transactionData: { hashes, algorithm: hashAlgorithm } };
  });
}

const mismatch = (reason: string): FormatError => new FormatError(`the key binding JWT ${reason}`);

function checkSignature(
  jwt: Jwt,
  sdJwt: SdJwt,
  { algorithms, fetchedKey }: KeyBindingPolicy,
): SignatureAlgorithm {
  const { typ, alg } = jwt.header;
  if (!hasType(jwt, 'kb+jwt')) throw mismatch(`has typ ${quote(typ)}, not "kb+jwt"`);
  const algorithm = signatureAlgorithm(alg);
  if (!algorithm || !algorithms.includes(algorithm)) {
    const remedy = algorithm ? '; the verifier can allow it in kb-jwt_alg_values' : '';
    throw mismatch(`has alg ${quote(alg)}, not ${algorithms.join(' or ')}${remedy}`);
  }
  const { cnf } = sdJwt.jwt.payload;
  if (!isObject(cnf)) throw mismatch('cannot be verified: the credential has no holder key in cnf');
  const key = fetchedKey ?? readHolderKey(cnf, jwt.header);
  if (isSignedBy(jwt, key)) return algorithm;
  throw mismatch(`is not signed by the holder key in the credential's cnf${signatureHint(jwt, key)}`);
}

function checkBoundValues({ payload }: Jwt, sdJwt: SdJwt, { audience, nonce }: Challenge): void {
  const aud = isArray(payload.aud) && payload.aud.length === 1 ? payload.aud[0] : payload.aud;
  if (aud !== audience) {
    const isOtherPrefix = typeof aud === 'string' && withoutPrefix(aud) === withoutPrefix(audience);
    const hint = isOtherPrefix ? '; only the prefix differs, so this wallet needs another profile' : '';
    const expected = audience.startsWith('origin:') ? "the page's" : 'the client_id';
    throw mismatch(`has aud ${quote(payload.aud)}, not ${expected} ${quote(audience)}${hint}`);
  }
  if (payload.nonce !== nonce) throw mismatch("has another nonce than this request's");
  if (payload.sd_hash !== sdJwt.digest(sdJwt.boundText)) {
    throw mismatch(`has an sd_hash that ${whyNotTheHash(payload.sd_hash, sdJwt)}`);
  }
}

const withoutPrefix = (clientId: string): string => clientId.replace(/^decentralized_identifier:/, '');

/** The `aud` of the credential itself (RFC 9901, section 7.1). An issuer cannot know which prefix we will use. */
export function checkAudience(aud: unknown, clientId: string): void {
  const isUs = (name: unknown): boolean =>
    typeof name === 'string' && withoutPrefix(name) === withoutPrefix(clientId);
  if (aud === undefined || aud === null || [aud].flat().some(isUs)) return;
  throw new Refusal(
    'credential_invalid',
    `its aud is ${quote(aud)}, so it is not meant for ${quote(clientId)}`,
  );
}

function whyNotTheHash(given: unknown, sdJwt: SdJwt): string {
  if (typeof given !== 'string') return 'is missing or no string';
  if (given === sdJwt.digest(sdJwt.boundText.slice(0, -1)))
    return 'leaves out the last "~", which it must cover';
  if (/[=+/]/.test(given))
    return 'is in plain base64 or has "=" padding; it must be base64url without padding';
  return 'is not the hash of the presented credential and disclosures';
}

function checkFreshness({ payload: { iat, nbf, exp } }: Jwt, clock: Clock): void {
  if (typeof iat !== 'number') throw mismatch('has no numeric iat');
  const drift = Math.abs(epochSeconds(clock.now()) - iat);
  if (drift > KEY_BINDING_WINDOW_SEC) {
    throw mismatch(
      `has an iat that is ${Math.ceil(drift)} s off; the limit is ${KEY_BINDING_WINDOW_SEC} s${millisecondsHint(iat)}`,
    );
  }
  try {
    checkValidity({ nbf, exp }, 'the key binding JWT', clock);
  } catch (error) {
    throw error instanceof Refusal ? new FormatError(error.message) : error;
  }
}
