import { defaulted, optional, parse, type Rule, type ValuesOf } from '@svc-trust/settings';

/** The settings of a service that shows wallets the trust statements about itself. */
export const trustRegistrySettings = {
  TRUST_REGISTRY_URL: optional(
    parse.baseUrl,
    'The base URL of the trust registry whose statements about this DID wallets are shown (Trust Protocol 2.0).',
  ),
  TRUST_ANCHOR_DIDS: optional(
    parse.list(parse.hostedDid),
    'With TRUST_REGISTRY_URL: the DIDs that sign its statements, separated by commas.',
  ),
  TRUST_STATEMENT_REFRESH_SEC: defaulted(
    parse.integer(1),
    '10',
    'How long those statements are shown before they are read again.',
  ),
};

export type TrustRegistryValues = ValuesOf<typeof trustRegistrySettings>;

export const trustRegistryRule: Rule<TrustRegistryValues> = (_values, isGiven) => {
  const names = ['TRUST_REGISTRY_URL', 'TRUST_ANCHOR_DIDS'] as const;
  return names
    .filter((name) => names.some(isGiven) && !isGiven(name))
    .map((name) => ({ detail: `${name}: not set`, remedy: trustRegistrySettings[name].help }));
};
