import { type Certificate, importPublicJwk, isSelfSigned, readX5c, toX5c } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { invalidRequest, unavailable } from '@svc-trust/http';
import { checkOverriddenKey, findTimeFault, overrideIdentity, unknownKeyId } from '@svc-trust/identities';
import { PROFILES, type VerificationRequest, type VerifierName } from '@svc-trust/verifications';
import type { Management } from '../management';
import type { Review } from '../queries/review';
import type { CreateRequest } from './create-request';
import type { ChosenOptions } from './wire-options';

type Override = NonNullable<CreateRequest['configuration_override']>;

export interface Naming extends ChosenOptions {
  override: Override;
  responseUri: string;
}

/** As whom the request speaks, and with which key. */
export async function chooseName(
  management: Management,
  naming: Naming,
  review: Review,
): Promise<VerifierName & Pick<VerificationRequest, 'signing'>> {
  const { profile, prefix, isSigned, override, responseUri } = naming;
  if (prefix === 'decentralized_identifier') {
    const { did } = management.identity;
    if (did === undefined)
      throw invalidRequest(
        `profile: ${profile} names the verifier by its DID, and there is no VERIFIER_DID; use the profile haip, or oid4vp-1.0 with the client_id_prefix x509_hash`,
      );
    return {
      verifierDid: override.verifier_did ?? did,
      signing: await chooseSigning(management, did, override, isSigned),
    };
  }
  const ofDid = (['verifier_did', 'verification_method', 'key_id'] as const).find((name) => override[name]);
  if (ofDid)
    throw invalidRequest(
      `configuration_override.${ofDid}: it is for a DID, but the profile ${profile} names the verifier by ${prefix} here`,
    );
  if (prefix === 'redirect_uri') return { clientId: `${prefix}:${responseUri}` };
  const [leaf, ...issuers] = await usableChain(management, naming);
  const name = prefix === 'x509_hash' ? leaf.hash : dnsNameOf(leaf, new URL(responseUri).hostname, review);
  return { clientId: `${prefix}:${name}`, x5c: toX5c([leaf, ...issuers]), signing: {} };
}

async function usableChain(
  { identity, walletSide }: Management,
  { profile, prefix }: Naming,
): Promise<[Certificate, ...Certificate[]]> {
  const faultOf = (chain: readonly Certificate[]): string | undefined => {
    const [leaf] = chain;
    if (!leaf) return 'verifier-oid4vp has not started with an X509_CERTIFICATE_CHAIN';
    if (PROFILES[profile].refusesSelfSigned && isSelfSigned(leaf))
      return 'the one in X509_CERTIFICATE_CHAIN is self-signed, which the profile forbids';
    return findTimeFault(chain);
  };
  const chain =
    identity.chain ?? readX5c((await walletSide.capabilities(({ x5c }) => !faultOf(readX5c(x5c))))?.x5c);
  const [[leaf, ...issuers], fault] = [chain, faultOf(chain)];
  if (leaf && !fault) return [leaf, ...issuers];
  throw invalidRequest(`profile: ${profile} with ${prefix} needs the verifier's certificate, but ${fault}`);
}

function dnsNameOf({ dnsNames }: Certificate, host: string, review: Review): string {
  const own = dnsNames.find((name) => name.toLowerCase() === host);
  if (own) return own;
  const [other] = dnsNames;
  if (!other)
    throw invalidRequest(
      "client_id_prefix: x509_san_dns needs a DNS name in the verifier's certificate, which has none",
    );
  review
    .at('client_id_prefix')
    .warn(
      `the certificate is not for the host ${quote(host)}, so only a wallet that already trusts ${quote(other)} will answer`,
    );
  return other;
}

/** An override that would give the wallet a request it cannot verify is refused here, where someone reads errors. */
async function chooseSigning(
  { signingKeys, registries }: Management,
  ownDid: string,
  override: Override,
  isSigned: boolean,
): Promise<VerificationRequest['signing']> {
  const { verifier_did: givenDid, verification_method: givenKid, key_id: keyId } = override;
  if (!isSigned && !keyId) return undefined;
  if (!givenDid && !givenKid && !keyId) return {};
  const keys = await signingKeys.findOne({ _id: ownDid });
  if (!keys)
    throw unavailable(
      'configuration_override cannot be checked: verifier-oid4vp has not started with this VERIFIER_DID',
    );
  const jwk = keyId === undefined ? keys.publicKey : keys.ring.find((key) => key.keyId === keyId)?.publicKey;
  if (!jwk) {
    throw unknownKeyId(
      keyId,
      keys.ring.map((key) => key.keyId),
    );
  }
  if (!isSigned) return undefined;
  const { did, kid } = overrideIdentity({ did: ownDid, kid: keys.kid }, { did: givenDid, kid: givenKid });
  const publicKey = importPublicJwk(jwk, 'the stored key');
  await checkOverriddenKey(
    { did, kid, publicKey, purposes: ['assertionMethod', 'authentication'] },
    registries,
  );
  return { kid, keyId };
}
