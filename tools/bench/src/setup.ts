import { ASSERTION_KEY_NAME, type AuthoringClient, authoringClient } from '@svc-trust/client';
import { signStatusListToken } from '@svc-trust/credentials';
import { createKeySigner, type DidSigner, epochSeconds, parsePrivateKey } from '@svc-trust/crypto';
import { LIST_SIZE, listWith } from './credentials';
import { type Flow, issuance, type VerifierUnderTest } from './flows';
import { JSON_TYPE, succeed } from './http';
import { NAMESPACE, type Product } from './product';
import { sdJwts } from './sd-jwts';

export function authoringOf({ urls, issuer: { application } }: Product): AuthoringClient {
  const { customer_key: customerKey, customer_secret: customerSecret } = application;
  return authoringClient({ url: urls['registry-authoring'], customerKey, customerSecret });
}

export function issuerOf({ issuer: { did, keys } }: Product): DidSigner {
  return {
    did,
    kid: `${did}#${ASSERTION_KEY_NAME}`,
    signer: createKeySigner(parsePrivateKey(keys.assertion)),
  };
}

/** Our verifier, for credentials whose list is in our registry and has this share of its entries revoked. */
export async function ourVerifier(product: Product, revokedShare = 0.01): Promise<VerifierUnderTest> {
  const [{ urls, headers }, { partnerId }, issuer] = [product, product.issuer, issuerOf(product)];
  const registry = authoringOf(product);
  const { id, statusRegistryUrl: uri } = await registry.createStatusListEntry(partnerId);
  const iat = epochSeconds(new Date());
  const token = await signStatusListToken(
    listWith(revokedShare),
    { sub: uri, iat, exp: iat + 86_400 },
    issuer,
  );
  await registry.uploadStatusList(partnerId, id, token);
  return { managementUrl: urls['verifier-management'], headers, credentials: sdJwts(issuer, uri) };
}

/** Issuance from a new status list, of which `taken` entries count as handed out. */
export async function ourIssuance({ urls, headers, mongo }: Product, taken = 0): Promise<Flow> {
  const created = await succeed(`${urls.issuer}/management/api/status-list`, {
    method: 'POST',
    headers: { ...headers, ...JSON_TYPE },
    body: JSON.stringify({ maxLength: LIST_SIZE, config: { bits: 2 } }),
  });
  const { statusRegistryUrl: url } = JSON.parse(created) as { statusRegistryUrl: string };
  await mongo
    .db(`${NAMESPACE}-issuer`)
    .collection('issuer_status_lists')
    .updateOne({ url }, { $set: { allocated: taken } });
  return issuance(urls.issuer, headers, { type: 'demo-id', statusList: url });
}
