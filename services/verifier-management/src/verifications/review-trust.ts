import { checkResolvable, didFileUrl, readKeyDid } from '@svc-trust/did';
import { FormatError, messageOf, quote } from '@svc-trust/encoding';
import { admit, invalidRequest, registryPolicy } from '@svc-trust/http';
import { findTimeFault } from '@svc-trust/identities';
import type { Capabilities } from '@svc-trust/verifications';
import type { Config } from '../config';
import type { Management } from '../management';
import type { Review, Trusted } from '../queries/review';
import type { CreateRequest } from './create-request';

/** Those of the request's trusted parties who could sign something that passes. */
export async function reviewTrust(
  body: CreateRequest,
  management: Management,
  review: Review,
): Promise<Trusted> {
  const { settings } = management;
  const { accepted_issuer_urls: urls = [], trusted_lists: lists = [] } = body;
  const dids = (body.accepted_issuer_dids ?? []).filter((did, index) =>
    reviewDid(did, settings, review.at('accepted_issuer_dids', index)),
  );
  const anchors = (body.trust_anchors ?? []).filter(({ did }, index) =>
    reviewDid(did, settings, review.at('trust_anchors', index, 'did')),
  );
  for (const [index, { certificate }] of body.trusted_certificates?.entries() ?? []) {
    const fault = findTimeFault([certificate]);
    if (fault) review.at('trusted_certificates', index).warn(`${fault}, so nothing passes under it now`);
  }
  const certifiedTypes = [
    ...(body.trusted_certificates ?? []).map(({ credential_types: types }) => types),
    ...lists.map(() => undefined),
  ];
  const isOpen = anchors.length + certifiedTypes.length > 0;
  return {
    issuers: isOpen ? undefined : new Set([...dids, ...urls.flatMap((url) => [url, `${url}/`])]),
    namesIssuers: dids.length + anchors.length + urls.length > 0,
    dids: anchors.length > 0 ? undefined : new Set(dids),
    certifiedTypes,
    lists: lists.length > 0 ? await checkLists(lists, management) : new Set(),
  };
}

/** The lists' names and URLs. If verifier-oid4vp has not started yet, it is left to refuse an unknown name. */
async function checkLists(names: string[], { walletSide }: Management): Promise<Set<string> | undefined> {
  const unknownTo = ({ trustedLists }: Capabilities): string | undefined =>
    names.find((name) => !trustedLists.some((list) => list.name === name));
  const capabilities = await walletSide.capabilities((known) => unknownTo(known) === undefined);
  if (!capabilities) return undefined;
  const { trustedLists } = capabilities;
  const unknown = unknownTo(capabilities);
  if (unknown !== undefined) {
    const known = quote(trustedLists.map(({ name }) => name));
    throw invalidRequest(
      `trusted_lists: ${quote(unknown)} is not in the TRUSTED_LISTS_FILE of verifier-oid4vp, which has ${known}`,
    );
  }
  return new Set(
    trustedLists.filter(({ name }) => names.includes(name)).flatMap(({ name, url }) => [name, url ?? name]),
  );
}

function reviewDid(did: string, settings: Config, review: Review): boolean {
  try {
    checkResolvable(did);
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    return review.impossible(`${error.message}, so nothing that it signs can be verified`);
  }
  const { ACCEPTED_REGISTRY_HOSTS: hosts, ALLOW_INSECURE_LOOPBACK: loopback } = settings;
  try {
    if (!readKeyDid(did)) admit(didFileUrl(did, '', loopback), registryPolicy(hosts, loopback));
  } catch (error) {
    // Only a warning: verifier-oid4vp reads the DID, under settings of its own.
    review.warn(`the verifier may not be able to read this DID: ${messageOf(error)}`);
  }
  return true;
}
