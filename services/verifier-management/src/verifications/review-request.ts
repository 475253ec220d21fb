import { typesOf } from '@svc-trust/credentials';
import { invalidRequest } from '@svc-trust/http';
import { PROFILES } from '@svc-trust/verifications';
import type { Management } from '../management';
import type { Review } from '../queries/review';
import { reviewDcql } from '../queries/review-dcql';
import { reviewDefinition } from '../queries/review-definition';
import type { CreateRequest } from './create-request';
import { reviewTrust } from './review-trust';
import type { ChosenOptions } from './wire-options';

/** Refuses a request that no wallet could ever satisfy, and notes the warnings about one that some could. */
export async function reviewRequest(
  body: CreateRequest,
  options: ChosenOptions,
  management: Management,
  review: Review,
): Promise<void> {
  const { dcql_query: query, presentation_definition: definition } = body;
  reviewWireOptions(body, options, review);
  if (PROFILES[options.profile].hasSimpleWallets) reviewForSimpleWallets(body, management, review);
  reviewTransactions(body, review);
  const trusted = await reviewTrust(body, management, review);
  // The wallet answers one of the two.
  const answerable = [
    query && reviewDcql(query, trusted, review.at('dcql_query')),
    definition && reviewDefinition(definition, trusted.issuers, review.at('presentation_definition')),
  ];
  if ((trusted.namesIssuers || trusted.certifiedTypes.length > 0) && answerable.includes(true)) return;
  throw invalidRequest(review.faults.forAnswer()?.join('; ') ?? 'nothing can satisfy this request');
}

function reviewWireOptions(body: CreateRequest, { profile, isSigned }: ChosenOptions, review: Review): void {
  if (!isSigned && PROFILES[profile].signed.includes(true)) {
    review
      .at('jwt_secured_authorization_request')
      .warn(
        'the request is unsigned, and strict wallets refuse it; set this to true, or use the profile oid4vp-1.0',
      );
    for (const name of ['verification_method', 'key_id'] as const) {
      if (body.configuration_override?.[name])
        review.at('configuration_override', name).warn('it has no effect, because the request is unsigned');
    }
  }
  if (body.configuration_override?.key_pin !== undefined)
    review
      .at('configuration_override', 'key_pin')
      .warn('it has no effect and is not stored; HSM_USER_PIN opens all keys');
  for (const [index, { protocol }] of body.trust_anchors?.entries() ?? []) {
    if (!protocol && PROFILES[profile].carriesStatements)
      review
        .at('trust_anchors', index, 'protocol')
        .warn(
          'it is 1.0 by default, which the Swiss government\'s registry does not serve to us; give "2.0" or "1.0"',
        );
  }
  if (body.dcql_query && body.presentation_definition)
    review
      .at('presentation_definition')
      .warn('strict wallets refuse a request that has a dcql_query too; send one of them');
}

function reviewForSimpleWallets(body: CreateRequest, { identity }: Management, review: Review): void {
  if (body.dcql_query && body.dcql_query.credentials.length > 1)
    review.at('dcql_query', 'credentials').warn('the swiyu wallets answer only one credential query');
  if ((body.configuration_override?.verifier_did ?? identity.did)?.includes('%'))
    review.at('profile').warn("the verifier's DID has a port, which the swiyu wallet for Android refuses");
}

function reviewTransactions(
  { transaction_data: transactions = [], dcql_query: query }: CreateRequest,
  review: Review,
): void {
  const pids =
    query?.credentials.filter((credential) =>
      typesOf(credential).some((type) => type.startsWith('urn:eudi:pid:')),
    ) ?? [];
  for (const [index, { credential_ids: ids }] of transactions.entries()) {
    if (pids.some(({ id }) => ids.includes(id)))
      review
        .at('transaction_data', index)
        .warn("an EU PID's key may not sign a transaction, so EU wallets may refuse it");
  }
}
