import { type CredentialQuery, MDOC_FORMAT, typesOf } from '@svc-trust/credentials';
import { quote } from '@svc-trust/encoding';
import type { Review, Trusted } from './review';

/** Whether anyone who is trusted could have signed a credential of the query's format and type. */
export function reviewSigners(
  query: CredentialQuery,
  { namesIssuers, certifiedTypes }: Trusted,
  review: Review,
): boolean {
  if (query.format !== MDOC_FORMAT && namesIssuers) return true;
  const types = typesOf(query);
  if (certifiedTypes.some((allowed) => !allowed || types.some((type) => allowed.includes(type)))) return true;
  if (certifiedTypes.length > 0)
    return review
      .at('meta')
      .impossible(`${quote(types)} is in the credential_types of none of the trusted_certificates`);
  return (
    query.format !== MDOC_FORMAT ||
    review
      .at('format')
      .impossible('an mdoc is signed under a certificate, so it needs trusted_certificates or trusted_lists')
  );
}

/** `trusted_authorities` only narrows whom the request trusts, so the two must have someone in common. */
export function reviewAuthorities(
  { format, trusted_authorities: authorities }: CredentialQuery,
  trusted: Trusted,
  review: Review,
): boolean {
  const { dids, certifiedTypes, lists } = trusted;
  const whyNot = {
    did: (values: string[]) =>
      format === MDOC_FORMAT
        ? 'an mdoc is never signed by a DID; use the type aki'
        : dids &&
          !values.some((did) => dids.has(did)) &&
          'none of its values is in accepted_issuer_dids; name the issuer in both',
    aki: () => certifiedTypes.length === 0 && 'aki needs trusted_certificates or trusted_lists',
    etsi_tl: (values: string[]) =>
      lists &&
      !values.some((value) => lists.has(value)) &&
      'none of its values is the URL or the name of a list in trusted_lists',
  };
  const reasons = authorities?.map(({ type, values }) => whyNot[type](values));
  return (
    !reasons?.every(Boolean) || review.at('trusted_authorities').impossible([...new Set(reasons)].join('; '))
  );
}
