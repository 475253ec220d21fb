import { isObject } from '@svc-trust/encoding';
import { signedJwt } from '../../credential/issuer-signature';
import { Refusal } from '../../errors';
import { statusReference } from '../../status/status-list-token';
import type { CredentialFormat } from '../format';
import { fetchHolderKey } from './holder-key';
import { issueSdJwt } from './issue';
import { checkAudience, checkKeyBinding } from './key-binding';
import { readCredential } from './read-credential';

export const sdJwtVc: CredentialFormat = {
  read(presentation, algorithms) {
    if (typeof presentation !== 'string') {
      const isJsonForm = isObject(presentation) && 'payload' in presentation;
      const hint = isJsonForm ? '; send the compact form, not the JWS JSON serialization' : '';
      throw new Refusal('malformed_credential', `it is not a string${hint}`);
    }
    const credential = readCredential(presentation, { algorithms });
    const { sdJwt, claims } = credential;
    const { _sd, _sd_alg } = sdJwt.jwt.payload;
    return {
      ...credential,
      signature: signedJwt(sdJwt.jwt),
      validity: claims,
      status: claims.status,
      result: { _sd, _sd_alg, ...claims },
      async checkBinding(policy, sources, askedAt) {
        checkAudience(claims.aud, policy.audience);
        const fetchedKey = await fetchHolderKey(sdJwt, sources, askedAt);
        return checkKeyBinding(sdJwt, { ...policy, fetchedKey }, sources.clock);
      },
    };
  },

  issue({ format, type, plain, disclosable, validity, holder: { jwk, kid }, status }, by) {
    const payload = {
      iss: by.did,
      vct: type,
      ...plain,
      ...validity,
      cnf: kid ? { kid } : { jwk },
      status: status && { status_list: statusReference(status) },
    };
    return issueSdJwt({ typ: format, plain: payload, disclosable }, by);
  },
};
