import { checkValidity } from '@svc-trust/credentials';
import {
  createKeySigner,
  epochSeconds,
  isSameKey,
  isSignedBy,
  parseJwt,
  parsePrivateKey,
  signJwt,
} from '@svc-trust/crypto';
import { absoluteKid, DidDocument } from '@svc-trust/did';
import { FormatError, quote } from '@svc-trust/encoding';
import { readFile } from '../terminal';
import { CLOCK_SKEW_MS, readActiveLog } from './log-files';

const VALIDITY_SEC = 86_400;
const PURPOSES = ['assertionMethod', 'authentication'] as const;

interface PopOptions {
  didLogFile: string;
  nonce: string;
}

function readDocument(path: string): DidDocument {
  const { did, document } = readActiveLog(path).state;
  return new DidDocument(did, document);
}

export function createPop({
  didLogFile,
  nonce,
  kid,
  signingKeyFile,
}: PopOptions & { kid: string; signingKeyFile: string }): Promise<string> {
  const document = readDocument(didLogFile);
  const signer = createKeySigner(readFile(signingKeyFile, parsePrivateKey));
  if (!isSameKey(document.key(kid, PURPOSES), signer.publicKey)) {
    throw new FormatError(`${signingKeyFile} is not the private key of ${kid}`);
  }
  const iat = epochSeconds(new Date());
  return signJwt(
    { kid: absoluteKid(kid, document.did) },
    { nonce, iss: document.did, iat, exp: iat + VALIDITY_SEC },
    signer,
  );
}

export function verifyPop({ didLogFile, nonce, jwt: token }: PopOptions & { jwt: string }): string {
  const document = readDocument(didLogFile);
  const jwt = parseJwt(token.trim(), 'the proof');
  const kid = absoluteKid(String(jwt.header.kid), document.did);
  if (!isSignedBy(jwt, document.key(kid, PURPOSES)))
    throw new FormatError(`the proof is not signed by ${kid}`);
  const { iss = document.did, exp } = jwt.payload;
  if (iss !== document.did) throw new FormatError(`the proof's iss is ${quote(iss)}, not ${document.did}`);
  if (jwt.payload.nonce !== nonce)
    throw new FormatError(`the proof has the nonce ${quote(jwt.payload.nonce)}, not ${quote(nonce)}`);
  if (exp === undefined) throw new FormatError('the proof has no exp');
  checkValidity(jwt.payload, 'the proof', { now: () => new Date(), clockSkewSec: CLOCK_SKEW_MS / 1000 });
  return kid;
}
