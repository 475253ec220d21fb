import type { KeyObject } from 'node:crypto';
import {
  checkIssuerData,
  decodeMdocText,
  type Mdoc,
  readCredential,
  readHolderKey,
  readIssuerSigned,
  type SdJwtVc,
} from '@svc-trust/credentials';
import { importCoseKey, isSameKey, SIGNATURE_ALGORITHMS } from '@svc-trust/crypto';
import { decodeCbor, FormatError, isObject } from '@svc-trust/encoding';

/** A credential and the key that it is bound to. */
export interface HeldCredential {
  token: string;
  credential: SdJwtVc | Mdoc;
  privateKey: KeyObject;
}

export const isMdoc = (credential: SdJwtVc | Mdoc): credential is Mdoc => 'mso' in credential;

/** `token` is an SD-JWT, or an mdoc's IssuerSigned in base64url. */
export function hold(token: string, keys: readonly KeyObject[]): HeldCredential {
  const credential = token.includes('~')
    ? readCredential(token, { algorithms: SIGNATURE_ALGORITHMS })
    : readMdoc(token);
  const { cnf } = credential.claims;
  const boundKey = isMdoc(credential)
    ? importCoseKey(credential.mso.deviceKeyInfo.get('deviceKey'), 'the deviceKey')
    : readHolderKey(isObject(cnf) ? cnf : {});
  const privateKey = keys.find((key) => isSameKey(key, boundKey));
  if (!privateKey) throw new FormatError("the credential is bound to none of the wallet's keys");
  return { token, credential, privateKey };
}

function readMdoc(token: string): Mdoc {
  const mdoc = readIssuerSigned(
    decodeCbor(decodeMdocText(token, 'the mdoc'), 'the mdoc'),
    SIGNATURE_ALGORITHMS,
  );
  checkIssuerData(mdoc);
  return mdoc;
}
