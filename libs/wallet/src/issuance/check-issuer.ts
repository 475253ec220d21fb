import { checkValidity, didIssuer, signedJwt } from '@svc-trust/credentials';
import { parseJwt } from '@svc-trust/crypto';
import { didOfKid } from '@svc-trust/did';
import { FormatError, type JsonObject, quote } from '@svc-trust/encoding';
import { reasonOf, type StatementSources } from '@svc-trust/trust';
import type { HeldCredential } from '../held-credential';
import { checkActor, type WalletTrust } from '../trust';
import type { IssuerMetadata, Offer } from './read-offer';

/** The content of signed metadata, and the DID that has signed it. */
export async function readSignedMetadata(
  token: unknown,
  issuer: string,
  { resolver, clock }: StatementSources,
): Promise<{ did: string; document: JsonObject }> {
  if (typeof token !== 'string') throw new FormatError("the issuer's metadata is not signed");
  const jwt = parseJwt(token, "the issuer's metadata");
  const did = didOfKid(jwt.header.kid);
  if (!did || jwt.payload.sub !== issuer)
    throw new FormatError(`the metadata must have a DID in its kid, and the sub ${quote(issuer)}`);
  try {
    await didIssuer(did, resolver).checkSignature(signedJwt(jwt), performance.now());
    checkValidity(jwt.payload, 'it', clock);
  } catch (error) {
    throw new FormatError(`the issuer's metadata is refused: ${reasonOf(error)}`);
  }
  return { did, document: jwt.payload };
}

export function checkIssuer(
  { did, metadata, ids }: { did: string; metadata: IssuerMetadata; ids: readonly string[] },
  trust: WalletTrust,
  sources: StatementSources,
): Promise<void> {
  const offered = ids.map((id) => metadata.credential_configurations_supported[id]);
  const shown = [
    metadata.credential_issuer_identity_trust_statement,
    ...offered.map((type) => type?.protected_issuance_authorization_trust_statement),
  ];
  return checkActor({ role: 'issuer', did, shown }, trust, sources, async (issuer) => {
    await issuer.checkStanding();
    for (const type of offered) await issuer.checkMayIssue(type?.vct ?? '');
  });
}

/** The checks were about one DID and one type, so the credential must be of those. */
export async function checkCollected(
  { checked, metadata }: Offer,
  id: string,
  { credential }: HeldCredential,
): Promise<void> {
  if (!checked) return;
  const vct = metadata.credential_configurations_supported[id]?.vct;
  if (!('sdJwt' in credential) || credential.type !== vct)
    throw new FormatError(
      `the credential has the type ${quote(credential.type)}, but ${quote(vct)} was offered`,
    );
  await didIssuer(checked.did, checked.sources.resolver)
    .checkSignature(signedJwt(credential.sdJwt.jwt), performance.now())
    .catch((error: unknown) => {
      throw new FormatError(
        `the credential is not from the DID that signed the metadata: ${reasonOf(error)}`,
      );
    });
}
