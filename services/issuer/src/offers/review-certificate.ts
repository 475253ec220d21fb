import { certificateName, isoSeconds } from '@svc-trust/crypto';
import { isObject, type JsonObject, quote } from '@svc-trust/encoding';
import { invalidRequest } from '@svc-trust/http';
import { endOfChain, findTimeFault, type OwnChain } from '@svc-trust/identities';
import type { Warnings } from '@svc-trust/validation';
import { endOf, type Terms } from '../credentials/validity';
import type { OfferedTypes } from './claims';

/** Tells the business system now what verifiers would tell the holder later. */
export function reviewCertificate(
  terms: Terms & { chain: OwnChain },
  types: OfferedTypes['types'],
  claims: JsonObject,
  warnings: Warnings,
): void {
  const certified = [...types].filter(([, { signer }]) => signer === 'x509');
  if (certified.length === 0) return;
  const { chain, validFrom } = terms;
  const fault = findTimeFault(chain);
  if (fault)
    throw invalidRequest(`metadata_credential_supported_id: X509_CERTIFICATE_CHAIN cannot sign it: ${fault}`);
  const [last, leaf] = [endOfChain(chain), chain[0]];
  const certificateEnds = `${certificateName(leaf)} is valid only until ${isoSeconds(last)}`;
  if (validFrom && validFrom >= last) throw invalidRequest(`credential_valid_from: ${certificateEnds}`);
  for (const [id, { validitySec, layout }] of certified) {
    const credential = `the credential of the type ${quote(id)}`;
    if ((endOf({ ...terms, validitySec, chain: undefined }, new Date()) ?? last) > last)
      warnings
        .at('credential_valid_until')
        .add(
          terms.validUntil
            ? `${credential} outlives its certificate: ${certificateEnds}, and verifiers may refuse the credential from then on`
            : `${credential} ends with its certificate, before its validity_seconds are over: ${certificateEnds}`,
        );
    const elements = [claims, ...Object.values(claims).filter(isObject)];
    if (layout && elements.some(({ issuing_country: country = leaf.country }) => country !== leaf.country))
      warnings
        .at('credential_subject_data', 'issuing_country')
        .add(
          `it is not the certificate's country, ${quote(leaf.country)}, so readers that follow ISO 18013-5 refuse the credential`,
        );
  }
}
