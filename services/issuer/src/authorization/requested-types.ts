import { isArray, isObject, parseJson, quote } from '@svc-trust/encoding';
import { ApiError } from '@svc-trust/http';
import type { Metadata } from '../metadata/metadata';
import { failAs } from '../wallet-errors';

export const DETAILS_TYPE = 'openid_credential';

const INVALID_DETAILS = 'invalid_authorization_details';

/** The ids of the types that a wallet names by either way. OpenID4VCI has us pass over a scope that we do not know. */
export async function requestedTypes(
  { listed: types }: Metadata,
  scope: string | undefined,
  details: string | undefined,
): Promise<string[]> {
  const scopes = scope?.split(' ') ?? [];
  const byScope = [...types].filter(([, type]) => scopes.includes(type.scope)).map(([id]) => id);
  if (details === undefined) return byScope;
  const refuse = (reason: string): ApiError =>
    new ApiError(400, INVALID_DETAILS, `authorization_details: ${reason}`);
  const items = await failAs(INVALID_DETAILS, () => parseJson(details, 'authorization_details'));
  if (!isArray(items) || items.length === 0) throw refuse('must be a JSON array of objects');
  const byDetails = items.map((item) => {
    if (!isObject(item) || item.type !== DETAILS_TYPE) throw refuse(`each needs the type ${DETAILS_TYPE}`);
    const { credential_configuration_id: id } = item;
    if (typeof id === 'string' && types.has(id)) return id;
    throw refuse(`the credential_configuration_id ${quote(id)} is unknown`);
  });
  return [...new Set([...byDetails, ...byScope])];
}
