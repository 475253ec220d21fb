import { MDOC_FORMAT } from '@svc-trust/credentials';
import { MDOC_ALGORITHMS } from '@svc-trust/crypto';
import {
  clientIdOf,
  PROFILES,
  redirectParameters,
  requestObjectUrl,
  type Verification,
} from '@svc-trust/verifications';

// The client metadata file is verifier-oid4vp's, and it accepts ES256 whatever that says.
const ES256 = MDOC_ALGORITHMS.ES256.slice(0, 1);
const METADATA_BY_VALUE = {
  vp_formats_supported: { [MDOC_FORMAT]: { issuerauth_alg_values: ES256, deviceauth_alg_values: ES256 } },
};

export function deeplinkOf(
  { id, request }: Verification,
  scheme = PROFILES[request.profile].deeplinkScheme,
): string {
  const parameters =
    PROFILES[request.profile].passedBy === 'value'
      ? { ...redirectParameters(id, request), client_metadata: METADATA_BY_VALUE }
      : {
          client_id: clientIdOf(request),
          request_uri: requestObjectUrl(id, request),
          request_uri_method: request.requestUriMethod,
        };
  const query = Object.entries<unknown>(parameters)
    .filter(([, value]) => value !== undefined)
    .map(
      ([name, value]) =>
        `${name}=${encodeURIComponent(typeof value === 'string' ? value : JSON.stringify(value))}`,
    );
  return `${scheme}://?${query.join('&')}`;
}
