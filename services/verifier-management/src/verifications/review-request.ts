import { checkResolvable, didFileUrl, readKeyDid } from '@svc-trust/did';
import { FormatError, messageOf } from '@svc-trust/encoding';
import { admit, invalidRequest, registryPolicy } from '@svc-trust/http';
import type { Config } from '../config';
import { Review } from '../queries/review';
import { reviewDcql } from '../queries/review-dcql';
import { reviewDefinition } from '../queries/review-definition';
import type { CreateRequest } from './create-request';

/** Refuses a request that no wallet could ever satisfy. Returns the warnings about one that some could. */
export function reviewRequest(
  body: CreateRequest,
  isSigned: boolean,
  settings: Config,
): string[] | undefined {
  const { accepted_issuer_dids: dids = [], trust_anchors: anchors = [], dcql_query: query } = body;
  const definition = body.presentation_definition;
  const review = new Review();
  reviewWireOptions(body, isSigned, review);
  const issuers = dids.filter((did, index) =>
    reviewDid(did, settings, review.at('accepted_issuer_dids', index)),
  );
  const usableAnchors = anchors.filter(({ did }, index) =>
    reviewDid(did, settings, review.at('trust_anchors', index, 'did')),
  );
  const only = usableAnchors.length > 0 ? undefined : new Set(issuers);
  // The wallet answers one of the two.
  const answerable = [
    query && reviewDcql(query, only, review.at('dcql_query')),
    definition && reviewDefinition(definition, only, review.at('presentation_definition')),
  ];
  if (issuers.length + usableAnchors.length > 0 && answerable.includes(true))
    return review.warnings.forAnswer();
  throw invalidRequest(review.faults.forAnswer()?.join('; ') ?? 'nothing can satisfy this request');
}

function reviewWireOptions(body: CreateRequest, isSigned: boolean, review: Review): void {
  if (!isSigned) {
    review
      .at('jwt_secured_authorization_request')
      .doubt(
        'the request is unsigned, and strict wallets refuse it; set this to true, or use the profile oid4vp-1.0',
      );
    for (const name of ['verification_method', 'key_id'] as const) {
      if (body.configuration_override?.[name])
        review.at('configuration_override', name).doubt('it has no effect, because the request is unsigned');
    }
  }
  if (body.dcql_query && body.presentation_definition)
    review
      .at('presentation_definition')
      .doubt('strict wallets refuse a request that has a dcql_query too; send one of them');
}

function reviewDid(did: string, settings: Config, review: Review): boolean {
  try {
    checkResolvable(did);
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    return review.impossible(`${error.message}, so nothing that it signs can be verified`);
  }
  const { ACCEPTED_REGISTRY_HOSTS: hosts, ALLOW_INSECURE_LOOPBACK: loopback } = settings;
  try {
    if (!readKeyDid(did)) admit(didFileUrl(did, '', loopback), registryPolicy(hosts, loopback));
  } catch (error) {
    // Only a doubt: verifier-oid4vp reads the DID, under settings of its own.
    review.doubt(`the verifier may not be able to read this DID: ${messageOf(error)}`);
  }
  return true;
}
