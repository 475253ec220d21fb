import { type CredentialQuery, MDOC_FORMAT, sharedTransactionHash } from '@svc-trust/credentials';
import { quote } from '@svc-trust/encoding';
import { invalidRequest } from '@svc-trust/http';
import type { CreateRequest } from './create-request';
import { TRUST_FIELDS } from './trust-fields';

/** Refuses fields that are each well-formed, but do not go together. */
export function checkFields(body: CreateRequest): void {
  const { dcql_query: query, presentation_definition: definition } = body;
  if (!TRUST_FIELDS.some((name) => body[name]?.length))
    throw invalidRequest(`${TRUST_FIELDS.join(', ')}: at least one of them must name whom to trust`);
  if (!query && !definition)
    throw invalidRequest(
      'dcql_query, presentation_definition: at least one of them must say what to ask for',
    );
  if (body.origin && !query) throw invalidRequest('origin: a browser takes only a dcql_query');
  if (body.transaction_data && definition)
    throw invalidRequest('transaction_data: it needs a dcql_query, and no presentation_definition');

  const queriesNamed = (ids: string[], place: string): CredentialQuery[] =>
    ids.map((id) => {
      const named = query?.credentials.find((credential) => credential.id === id);
      if (named) return named;
      throw invalidRequest(`${place}.credential_ids: ${quote(id)} is not the id of a credential query`);
    });
  for (const [index, { credential_ids: ids = [] }] of body.verifier_info?.entries() ?? [])
    queriesNamed(ids, `verifier_info[${index}]`);
  for (const [index, { credential_ids: ids }] of body.transaction_data?.entries() ?? []) {
    const place = `transaction_data[${index}]`;
    for (const signer of queriesNamed(ids, place)) checkTransactionSigner(signer, body, place);
  }
}

function checkTransactionSigner(
  query: CredentialQuery,
  { transaction_data: all = [] }: CreateRequest,
  place: string,
): void {
  const refuse = (reason: string): Error =>
    invalidRequest(`${place}.credential_ids: ${quote(query.id)} ${reason}`);
  if (query.format === MDOC_FORMAT)
    throw refuse(
      'is an mdoc, for which OpenID4VP has no general way to sign a transaction, so it could not be checked',
    );
  if (query.require_cryptographic_holder_binding === false)
    throw refuse('waives holder binding, so nothing would sign the transaction');
  if (!sharedTransactionHash(all.filter(({ credential_ids: ids }) => ids.includes(query.id))))
    throw refuse('signs transactions that have no transaction_data_hashes_alg in common');
}
