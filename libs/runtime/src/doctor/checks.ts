import { messageOf, quote } from '@svc-trust/crypto';
import { checkFound, type FetchAnswer, fetchLogState } from '@svc-trust/did';
import { type ConfiguredKey, findKeyMismatch, toDidSigner } from '../keys/published-keys';
import { objectIn } from '../outbound/fetch';
import { type Examination, examine, type Finding } from './findings';

export const MAX_EXAMINED_BYTES = 1024 * 1024;

export interface ExternalProbe {
  /** The service that must answer at EXTERNAL_URL, and the paths that it must get. */
  routing: string;
  url: string;
  /** Throws unless the answer is this installation's. */
  recognise(answer: FetchAnswer): void;
}

export function examineExternalUrl({ fetch }: Examination, probe: ExternalProbe): Promise<Finding> {
  const { routing, url } = probe;
  const remedy = `Start the service, and check DNS, the certificate, and that the proxy sends ${routing} with no redirect.`;
  return examine('EXTERNAL_URL', remedy, async () => {
    probe.recognise(
      await fetch(url, { headers: { accept: 'application/json' }, maxBytes: MAX_EXAMINED_BYTES }),
    );
    return url.startsWith('https:')
      ? 'it is https, and reaches this service'
      : 'it reaches this service, but only a wallet on this machine takes plain http';
  });
}

/** Recognises a public JSON document by one member. */
export function documentWith(
  url: string,
  name: string,
  expected: string,
  fits = (found: string): boolean => found === expected,
): Omit<ExternalProbe, 'routing'> {
  return {
    url,
    recognise: (answer) => {
      checkFound(answer, url);
      const found = objectIn(answer)[name];
      if (typeof found !== 'string' || !fits(found))
        throw new Error(
          `something else answers at ${url}: its ${name} is ${quote(found)}, not ${quote(expected)}`,
        );
    },
  };
}

export function examineDid({ registries }: Examination, setting: string, did: string): Promise<Finding> {
  const remedy = `Check ${setting}, and that its log is uploaded. A registry at a private address must be in ACCEPTED_REGISTRY_HOSTS.`;
  return examine(setting, remedy, async () => {
    const { deactivated, versionId } = await fetchLogState(did, registries);
    if (deactivated) throw new Error(`${did} is deactivated`);
    return `it resolves, at version ${versionId.replace(/-.*/, '')}`;
  });
}

/** The service's DID, and then its keys against that DID. */
export async function examineIdentity(
  examination: Examination,
  [setting, did]: [setting: string, did: string],
  openKeys: () => Promise<ConfiguredKey[]>,
): Promise<Finding[]> {
  const resolution = await examineDid(examination, setting, did);
  let keys: ConfiguredKey[];
  try {
    keys = await openKeys();
  } catch (error) {
    return [
      resolution,
      {
        check: 'HSM',
        ok: false,
        detail: messageOf(error).replace(/^ *- /, ''),
        remedy: 'Check the HSM_* settings.',
      },
    ];
  }
  if (!resolution.ok) return [resolution];
  const comparisons = keys.map((key) =>
    examine(
      key.setting,
      `Give the private key of the method that ${key.methodSetting} names, or publish this key with \`didtoolbox update\`.`,
      async () => {
        const claimed = { ...toDidSigner(key), publicKey: key.signer.publicKey, purposes: key.purposes };
        const mismatch = await findKeyMismatch(claimed, examination.registries);
        if (mismatch) throw new Error(mismatch);
        return `it is the key published as #${claimed.kid.replace(/^.*#/, '')}`;
      },
    ),
  );
  return [resolution, ...(await Promise.all(comparisons))];
}
