import type { CredentialQuery } from '@svc-trust/client';
import { isObject } from '@svc-trust/encoding';
import { DEMO_VCT } from '@svc-trust/stack';
import { PROFILES } from '@svc-trust/verifications';
import type { Claims, Offer, TypeId } from './messages';

export interface DemoType {
  /** The `vct` of an SD-JWT, or the doctype of an mdoc. */
  name: string;
  /** Only an mdoc has one. */
  namespace?: string;
  signedUnder: 'did' | 'certificate';
  /** Without it, the type holds the age alone. */
  birthDateClaim?: string;
  shopButton?: string;
}

const SIGN_IN = 'Sign in with your wallet';

export const DEMO_TYPES: Record<TypeId, DemoType> = {
  'demo-id': { name: DEMO_VCT, signedUnder: 'did', birthDateClaim: 'birth_date', shopButton: SIGN_IN },
  'demo-pid': {
    name: 'urn:eudi:pid:1',
    signedUnder: 'certificate',
    birthDateClaim: 'birthdate',
    shopButton: SIGN_IN,
  },
  'demo-mdl': {
    name: 'org.iso.18013.5.1.mDL',
    namespace: 'org.iso.18013.5.1',
    signedUnder: 'certificate',
    birthDateClaim: 'birth_date',
  },
  'demo-age': {
    name: 'eu.europa.ec.av.1',
    namespace: 'eu.europa.ec.av.1',
    signedUnder: 'certificate',
    shopButton: 'Prove my age',
  },
};

export const QUERY_ID = 'id';
const PROTOCOL_CLAIMS = ['_sd', '_sd_alg', 'iss', 'vct', 'iat', 'nbf', 'exp', 'cnf', 'status'];

const formatOf = ({ namespace }: DemoType): 'mso_mdoc' | 'dc+sd-jwt' =>
  namespace ? 'mso_mdoc' : 'dc+sd-jwt';

export const pathOf = ({ namespace }: DemoType, claim: string): string[] =>
  namespace ? [namespace, claim] : [claim];

export function queryFor(type: DemoType, claims: string[]): CredentialQuery {
  return {
    id: QUERY_ID,
    format: formatOf(type),
    meta: type.namespace ? { doctype_value: type.name } : { vct_values: [type.name] },
    claims: claims.map((claim) => ({ path: pathOf(type, claim) })),
  };
}

export function profilesFor(type: DemoType): Offer['profiles'] {
  const fitting = Object.entries(PROFILES).filter(([, { formats }]) => formats.includes(formatOf(type)));
  return Object.fromEntries(
    fitting.map(([name, { responseModes: modes }]) => [
      name,
      modes.length > 1 ? 'optional' : modes[0] === 'direct_post.jwt' ? 'always' : 'never',
    ]),
  );
}

/** What a verification's result says about the person. */
export function personalClaims({ namespace }: DemoType, result: Claims = {}): Claims {
  const claims = namespace
    ? Object.entries(isObject(result[namespace]) ? result[namespace] : {})
    : Object.entries(result).filter(([name]) => !PROTOCOL_CLAIMS.includes(name));
  return Object.fromEntries(claims.sort(([a], [b]) => a.localeCompare(b)));
}
