import { FORMATS } from '@svc-trust/credentials';
import { type AnySigner, randomToken, sha256 } from '@svc-trust/crypto';
import { unavailable } from '@svc-trust/http';
import { findTimeFault } from '@svc-trust/identities';
import { certificateKid, type Signing, X509 } from '@svc-trust/status-lists';
import type { Issuer, IssuerIdentity } from '../issuer';
import type { CredentialType } from '../metadata/credential-type';
import { claimsOf } from '../metadata/type-claims';
import type { Offer, Order } from '../offers/store';
import { present } from '../signers';
import { takeEntries } from '../status-lists/take-entries';
import { failAs } from '../wallet-errors';
import type { Content } from './content';
import { recordIssuance } from './issuance';
import type { CredentialResponse } from './schemas';
import { denied } from './uncollected';
import { validityOf } from './validity';
import type { WalletCall } from './wallet-call';

/** With the `iss` of its credentials, and the name under which its key is recorded. */
function signerOf(
  { signers, url }: IssuerIdentity,
  type: CredentialType,
  signing: Signing,
): { signer: AnySigner; iss: string | undefined; kid: string } {
  // An offer that was made for the certificate has lists under it, whatever its type says by now.
  if (type.signer === 'did' && signing.did !== X509) {
    const signer = present(signers.did, 'ISSUER_ID').credential.signerFor(signing);
    return { signer, iss: signer.did, kid: signer.kid };
  }
  const signer = present(signers.certificate, 'X509_CERTIFICATE_CHAIN');
  const fault = findTimeFault(signer.chain);
  if (fault) throw unavailable("the issuer's certificate is not valid at present", new Error(fault));
  const [{ dnsNames, hash }] = signer.chain;
  // Verifiers refuse an iss that the certificate does not name.
  return {
    signer,
    iss: dnsNames.includes(new URL(url).hostname) ? url : undefined,
    kid: certificateKid(hash),
  };
}

/**
 * Signs the credentials and then records them. They leave only if that write wins, so a cancellation either
 * comes first or finds every entry to revoke, and a signer that fails costs the wallet nothing.
 * Returns undefined if the offer changed in the meantime.
 */
export async function issueCredentials(
  issuer: Issuer,
  offer: Offer,
  order: Order,
  { type, content }: { type: CredentialType; content: Content },
  call: WalletCall,
): Promise<CredentialResponse | undefined> {
  // They were checked at the offer, but the type may have changed since.
  const claims = await failAs('credential_request_denied', () =>
    claimsOf(type, content.subject, content.typeLinks),
  );
  const { signer, iss, kid } = signerOf(issuer.identity, type, content.signing);
  if (content.validUntil && content.validUntil <= new Date())
    throw denied('the credential has reached its end');
  const entries = await takeEntries(issuer, offer, order, type, content);

  const at = new Date();
  const holderKeys = order.holderKeys.slice(0, entries?.statuses.length);
  const terms = {
    ...content,
    validitySec: type.validitySec,
    chain: 'chain' in signer ? signer.chain : undefined,
  };
  const validity = validityOf(terms, holderKeys.length, at);
  const { versions, takesNotifications } = issuer.identity.profile;
  const shared = {
    format: type.format,
    profileVersion: versions?.credential,
    issuer: iss,
    type: type.name,
    ...claims,
    validity,
  };
  const credentials = await Promise.all(
    holderKeys.map(async (jwk, index) => {
      const own = { holder: { jwk, kid: order.holderKids?.[index] }, status: entries?.statuses[index] };
      return { credential: await FORMATS[type.format].issue({ ...shared, ...own }, signer) };
    }),
  );

  const notificationId = randomToken(16);
  const issuance = {
    at,
    configurationId: order.configurationId,
    count: credentials.length,
    unreserved: credentials.length - (entries?.reserved?.indexes.length ?? 0) || undefined,
    notificationIdHash: sha256(notificationId),
  };
  const endsAt = validity.exp === undefined ? undefined : new Date(validity.exp * 1000);
  call.checkStillWaiting();
  const isRecorded = await recordIssuance(
    issuer,
    offer,
    content,
    { issuance, kid, endsAt, entries },
    call.trace,
  );
  return isRecorded
    ? { credentials, notification_id: takesNotifications ? notificationId : undefined }
    : undefined;
}
