import {
  certificateName,
  type CertifiedSigner,
  epochSeconds,
  isSameKey,
  readX5c,
  signJwt,
} from '@svc-trust/crypto';
import { type JsonObject, quote } from '@svc-trust/encoding';
import { unavailable } from '@svc-trust/http';
import { overrideIdentity } from '@svc-trust/identities';
import { PROFILES, type Verification } from '@svc-trust/verifications';
import type { Identity } from '../identity';

const typ = 'oauth-authz-req+jwt';
// OpenID4VP section 5.8: the audience for a wallet whose own identifier is not known.
const ANY_WALLET = 'https://self-issued.me/v2';

export function signRequest(
  identity: Identity,
  { request, expiresAt }: Verification,
  parameters: JsonObject,
): Promise<string> {
  const { clientId, verifierDid, x5c, signing } = request;
  const claims = {
    ...parameters,
    aud: ANY_WALLET,
    iat: epochSeconds(new Date()),
    exp: epochSeconds(expiresAt),
  };
  if (x5c) return signJwt({ typ, x5c }, { ...claims, iss: clientId }, certifiedSigner(identity, x5c).signer);
  const { did, keyRing } = identity;
  if (!did) throw unavailable('the request is to be signed by a DID, but this replica has no VERIFIER_DID');
  const signer = signing?.keyId === undefined ? did.signer : keyRing.signers.get(signing.keyId);
  if (!signer) throw unavailable(`the key ${quote(signing?.keyId)} is not in this replica's key ring`);
  const { kid } = overrideIdentity(did, { did: verifierDid, kid: signing?.kid });
  const header = { typ, kid, profile_version: PROFILES[request.profile].profileVersion };
  // The bare DID in every profile: wallet libraries compare it with the DID in the kid.
  return signJwt(header, { ...claims, iss: verifierDid }, signer);
}

/** A verification keeps the certificate that its deeplink names. Across a renewal, the key may be one of the ring. */
export function certifiedSigner({ certificate, keyRing }: Identity, x5c: string[]): CertifiedSigner {
  const chain = readX5c(x5c);
  const [leaf] = chain;
  const signers = [...(certificate ? [certificate.signer] : []), ...keyRing.signers.values()];
  const signer = signers.find(({ publicKey }) => leaf && isSameKey(publicKey, leaf.publicKey));
  if (signer) return { chain, signer };
  throw unavailable(
    `this replica has no key for ${leaf ? certificateName(leaf) : 'the request'}, in X509_SIGNING_KEY or its key ring`,
  );
}
