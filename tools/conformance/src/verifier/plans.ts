import { drivingLicenceQuery, euPidQuery, type NewVerification, over18Query } from '@svc-trust/client';
import type { JsonObject } from '@svc-trust/encoding';

export type Format = 'sd_jwt_vc' | 'iso_mdl';

export interface Plan {
  name: string;
  variant: JsonObject & { credential_format: Format };
  /** The verification that goes with the variant, less whom it trusts. */
  verification: NewVerification;
}

const [FINAL, HAIP] = ['oid4vp-1final-verifier-test-plan', 'oid4vp-1final-verifier-haip-test-plan'];
const QUERIES = { sd_jwt_vc: euPidQuery({ format: 'dc+sd-jwt' }), iso_mdl: drivingLicenceQuery() };

function plansFor(format: Format): Plan[] {
  const final = (['x509_hash', 'x509_san_dns'] as const).flatMap((prefix) =>
    (['direct_post', 'direct_post.jwt'] as const).map((mode): Plan => ({
      name: FINAL,
      variant: {
        credential_format: format,
        client_id_prefix: prefix,
        response_mode: mode,
        request_method: 'request_uri_signed',
        vp_profile: 'plain_vp',
      },
      verification: {
        profile: 'oid4vp-1.0',
        client_id_prefix: prefix,
        response_mode: mode,
        dcql_query: QUERIES[format],
      },
    })),
  );
  const haip: Plan = {
    name: HAIP,
    variant: { credential_format: format, response_mode: 'direct_post.jwt' },
    verification: { profile: 'haip', redirect_uri: 'https://localhost/done', dcql_query: QUERIES[format] },
  };
  return [haip, ...final];
}

export const PLANS: Plan[] = [
  ...plansFor('sd_jwt_vc'),
  ...plansFor('iso_mdl'),
  {
    name: FINAL,
    variant: {
      credential_format: 'iso_mdl',
      client_id_prefix: 'redirect_uri',
      response_mode: 'direct_post',
      request_method: 'url_query',
      vp_profile: 'plain_vp',
    },
    verification: { profile: 'eu-age', dcql_query: over18Query({ from: 'driving-licence' }) },
  },
];
