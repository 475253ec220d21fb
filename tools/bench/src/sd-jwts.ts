import { issueSdJwt, joinSdJwt } from '@svc-trust/credentials';
import {
  type DidSigner,
  epochSeconds,
  exportPublicJwk,
  sha256,
  type Signer,
  signJwt,
} from '@svc-trust/crypto';
import {
  CLAIMS,
  type Credentials,
  DISCLOSED,
  newSigner,
  REVOKED_INDEX,
  VALID_INDEX,
  VCT,
} from './credentials';

export function sdJwts(issuer: DidSigner, statusListUrl?: string): Credentials {
  return {
    trust: { accepted_issuer_dids: [issuer.did] },
    query: {
      format: 'dc+sd-jwt',
      meta: { vct_values: [VCT] },
      claims: DISCLOSED.map((name) => ({ path: [name] })),
    },
    statusListUrl,
    async mint(fault) {
      const [holder, now] = [newSigner(), epochSeconds(new Date())];
      const idx = fault === 'revoked' ? REVOKED_INDEX : VALID_INDEX;
      const plain = {
        iss: issuer.did,
        vct: VCT,
        iat: now,
        exp: now + 86_400,
        cnf: { jwk: exportPublicJwk(holder.publicKey) },
        status: statusListUrl && { status_list: { uri: statusListUrl, idx } },
      };
      const by = fault === 'forged' ? { ...issuer, signer: newSigner() } : issuer;
      const [jwt = '', ...disclosures] = (
        await issueSdJwt({ typ: 'dc+sd-jwt', plain, disclosable: CLAIMS }, by)
      ).split('~');
      const token = joinSdJwt(jwt, disclosures.slice(0, DISCLOSED.length));
      return { holder, present: (signer, { client_id: aud, nonce }) => bind(token, signer, aud, nonce) };
    },
  };
}

export async function bind(token: string, holder: Signer, aud: string, nonce: string): Promise<string> {
  const claims = { iat: epochSeconds(new Date()), aud, nonce, sd_hash: sha256(token) };
  return token + (await signJwt({ typ: 'kb+jwt' }, claims, holder));
}
