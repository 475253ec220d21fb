import { bodyOf, send } from '@svc-trust/client';
import { encryptJson } from '@svc-trust/crypto';
import { FormatError, isObject, type JsonObject } from '@svc-trust/encoding';
import type { HeldCredential } from '../held-credential';
import { type AuthorizationRequest, wantsEncryption } from './read-request';
import { selectPresentations } from './select';

export interface Receipt {
  /** Where the person's browser goes next, in the same-device flow. */
  redirectUri: string | undefined;
}

/** Throws an ApiRefusal with the verifier's code if the presentation is refused. */
export async function present(
  request: AuthorizationRequest,
  held: readonly HeldCredential[],
): Promise<Receipt> {
  return respond(request, await selectPresentations(request, held));
}

export function decline(request: AuthorizationRequest, reason?: string): Promise<Receipt> {
  return respond(request, { error: 'access_denied', error_description: reason });
}

export async function respond(request: AuthorizationRequest, answer: JsonObject): Promise<Receipt> {
  const fields = { ...answer, state: request.state };
  const sent: JsonObject = wantsEncryption(request) ? { response: await encrypt(request, fields) } : fields;
  const init = request.browser
    ? {
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ protocol: request.browser.protocol, data: sent }),
      }
    : { body: formOf(sent) };
  const body = await bodyOf(await send(request.response_uri, { method: 'POST', ...init }));
  return {
    redirectUri: isObject(body) && typeof body.redirect_uri === 'string' ? body.redirect_uri : undefined,
  };
}

function formOf(fields: JsonObject): URLSearchParams {
  const form = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) {
    if (value !== undefined) form.set(name, typeof value === 'string' ? value : JSON.stringify(value));
  }
  return form;
}

function encrypt({ client_metadata: metadata }: AuthorizationRequest, fields: JsonObject): Promise<string> {
  const jwk = metadata?.jwks?.keys[0];
  if (!jwk)
    throw new FormatError('the request wants an encrypted response, but has no key in client_metadata.jwks');
  return encryptJson(fields, {
    jwk,
    enc: metadata.encrypted_response_enc_values_supported?.[0] ?? 'A128GCM',
  });
}
