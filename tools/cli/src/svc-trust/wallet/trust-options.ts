import { FormatError } from '@svc-trust/encoding';
import { parse } from '@svc-trust/settings';
import type { TrustOptions } from '@svc-trust/wallet';
import { Option } from 'commander';

export interface TrustFlags {
  allowInsecureLoopback: boolean;
  trustRegistry?: string;
  trustAnchor?: string;
  queryAnchor?: string;
}

export const trustOptions = (): Option[] => [
  new Option(
    '--trust-registry <url>',
    'make the checks of Trust Protocol 2.0, with the lists of this registry',
  ),
  new Option('--trust-anchor <did>', 'the DID that signs its statements'),
  new Option('--query-anchor <did>', 'the DID that signs its public query statements, if that is another'),
];

export function trustIn({
  allowInsecureLoopback,
  trustRegistry,
  trustAnchor,
  queryAnchor,
}: TrustFlags): TrustOptions {
  if (!trustRegistry && !trustAnchor && !queryAnchor) return { allowInsecureLoopback };
  if (!trustRegistry || !trustAnchor)
    throw new FormatError('--trust-registry and --trust-anchor go together');
  const trust = {
    registryUrl: parse.baseUrl(trustRegistry),
    anchor: parse.hostedDid(trustAnchor),
    queryAnchor: queryAnchor && parse.hostedDid(queryAnchor),
  };
  return { allowInsecureLoopback, trust };
}
