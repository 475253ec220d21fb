import { toX5c } from '@svc-trust/crypto';
import { isWebDid } from '@svc-trust/did';
import { type ListEntries, type NewList, type Signing, X509 } from '@svc-trust/status-lists';
import type { Issuer } from '../issuer';
import type { CredentialType } from '../metadata/credential-type';
import { present } from '../signers';

export const STATUS_PATH = '/oid4vci/status/';

/** Who signs a new list, and who serves it. A registry takes only the lists of its own DIDs. */
export function hostingFor({ identity }: Issuer, signing: Signing): Pick<NewList, 'signing' | 'baseUrl'> {
  const baseUrl = identity.url + STATUS_PATH;
  if (signing.did !== X509)
    return identity.hasRegistry && !isWebDid(signing.did) ? { signing } : { signing, baseUrl };
  const { chain } = present(identity.signers.certificate, 'X509_CERTIFICATE_CHAIN');
  return { signing: { did: X509, x5c: toX5c(chain) }, baseUrl };
}

/** ISO 18013-5 gives an mdoc's list one bit, which leaves no suspension. */
export const automaticBitsFor = ({ layout }: CredentialType): 1 | 2 => (layout ? 1 : 2);

/** Some wallets take a list only from the very certificate that signed the credential. */
export const certificateHashFor = ({ identity }: Issuer, did: string): string | undefined =>
  did === X509 ? identity.signers.certificate?.chain[0].hash : undefined;

/** Takes up to `count` entries from one list that the issuer has made by itself, or makes now. */
export async function allocateAutomatically(
  issuer: Issuer,
  { did, bits, minFree = 1 }: { did: string; bits: 1 | 2; minFree?: number },
  count: number,
): Promise<ListEntries> {
  const { signers } = issuer.identity;
  const choice = did === X509 ? undefined : present(signers.did, 'ISSUER_ID').statusList;
  const signing =
    choice && did !== choice.configured.did ? await choice.choose({ issuer_did: did }) : { did };
  const certificateHash = certificateHashFor(issuer, did);
  return issuer.statusLists.allocateOrCreate(
    { did, bits, certificateHash, automatic: true, minFree },
    count,
    {
      ...hostingFor(issuer, signing),
      bits,
      size: Math.max(minFree, issuer.settings.AUTOMATIC_STATUS_LIST_SIZE),
      purpose: 'revocation',
      automatic: true,
    },
  );
}
