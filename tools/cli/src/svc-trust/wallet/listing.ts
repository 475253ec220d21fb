import type { JsonObject } from '@svc-trust/encoding';
import { type HeldCredential, isMdoc } from '@svc-trust/wallet';

export interface Listed {
  format: 'dc+sd-jwt' | 'mso_mdoc';
  /** For an mdoc, its doctype. */
  vct: string;
  issuer: string;
  disclosable: string[];
  claims: JsonObject;
  token: string;
}

export function list({ token, credential }: HeldCredential): Listed {
  const { type: vct, issuer, claims, disclosures } = credential;
  const names = disclosures.map(({ location }) => String(location[isMdoc(credential) ? 1 : 0]));
  const format = isMdoc(credential) ? 'mso_mdoc' : 'dc+sd-jwt';
  return { format, vct, issuer, disclosable: [...new Set(names)].sort(), claims, token };
}

export const describe = ({ vct, issuer, disclosable }: Listed): string =>
  `${vct} (${disclosable.join(', ')}) from ${issuer}`;
