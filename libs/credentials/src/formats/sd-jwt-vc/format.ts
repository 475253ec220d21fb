import { isObject } from '@svc-trust/encoding';
import { signedJwt } from '../../credential/issuer-signature';
import { checkValidity } from '../../credential/validity';
import { Refusal } from '../../errors';
import { statusReference } from '../../status/status-list-token';
import { readStatusClaim } from '../../status/status-reference';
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
      result: { _sd, _sd_alg, ...claims },
      heading: { iss: credential.issuer, vct: credential.type },
      checkValidity: (clock) => checkValidity(claims, 'it', clock),
      statusReferences: () => (claims.status === undefined ? [] : [readStatusClaim(claims.status)]),
      async checkBinding(policy, sources, askedAt) {
        checkAudience(claims.aud, policy.clientId ?? policy.audience);
        const fetchedKey = await fetchHolderKey(sdJwt, sources, askedAt);
        return checkKeyBinding(sdJwt, { ...policy, fetchedKey }, sources.clock);
      },
    };
  },

  issue(credential, by) {
    const { format, profileVersion, issuer, type, plain, disclosable, validity, holder, status } = credential;
    const { jwk, kid } = holder;
    const payload = {
      iss: issuer,
      vct: type,
      ...plain,
      ...validity,
      cnf: kid ? { kid } : { jwk },
      // Wallets of a DID's ecosystem know the reference by its type, which the standard has since dropped.
      status: status && { status_list: 'chain' in by ? status : statusReference(status) },
    };
    return issueSdJwt({ typ: format, profileVersion, plain: payload, disclosable }, by);
  },
};
