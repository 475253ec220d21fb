// The library speaks the protocol. Its pages and its internal errors are answered by Express, as all others are.
import { ApiError } from '@svc-trust/http';
import type { Response } from 'express';
import type Provider from 'oidc-provider';
import type { ErrorOut, KoaContextWithOIDC } from 'oidc-provider';

/** A logout whose client, ID token and address the library has checked. */
export interface Logout {
  grantId?: string;
  returnTo?: string;
  state?: string;
}

export interface HandedOver {
  error?: Error;
  logout?: Logout;
}

const handedOver = ({ res }: { res: unknown }): HandedOver => (res as Response).locals;

/** The library's refusal of a request from a site, which cannot be sent back there. */
export class ProtocolRefusal extends ApiError {}

export function keepRefusal(
  context: KoaContextWithOIDC,
  { error, error_description: cause = error }: ErrorOut,
  thrown: Error,
): void {
  const code = thrown.name === 'SessionNotFound' ? 'sign_in_ended' : error;
  handedOver(context).error ??= error === 'server_error' ? thrown : new ProtocolRefusal(400, code, cause);
}

export function answerInExpress(provider: Provider): void {
  provider.on('server_error', (context, error) => (handedOver(context).error = error));
  provider.use(async (context, next) => {
    await next();
    const [{ oidc }, outcome] = [context as Partial<KoaContextWithOIDC>, handedOver(context)];
    if (oidc?.route === 'end_session' && context.status === 200) {
      const { post_logout_redirect_uri: returnTo, state } = oidc.params as Record<string, string | undefined>;
      outcome.logout = {
        grantId: oidc.entities.IdTokenHint?.payload.jti as string | undefined,
        returnTo,
        state,
      };
    }
    if (outcome.error ?? outcome.logout) context.respond = false;
  });
}
