// The two steps of the person's browser: to the operator's OpenID provider, and from there back to the wallet.
import { randomToken, sha256 } from '@svc-trust/crypto';
import {
  ApiError,
  invalidRequest,
  oauthParameters,
  optionalQuery,
  type Query,
  route,
  type Trace,
  traceOf,
} from '@svc-trust/http';
import { describeSignInFailure, type OpenIdProvider, type PersonClaims } from '@svc-trust/openid';
import type { Request } from 'express';
import * as z from 'zod';
import { SIGNED_IN_PATH } from '../config-rules';
import { WalletCall } from '../credentials/wallet-call';
import type { Issuer } from '../issuer';
import { findOffer } from '../offers/phases';
import { placeOf } from '../offers/store';
import { bindBrowser, browserSecretOf, secretsFor } from './browser-binding';
import { withParameters } from './redirect-uri';
import { type Authorization, personPlace } from './store';
import {
  authorizationParameters,
  type AuthorizationParameters,
  SIGN_IN_MS,
  takeRequest,
} from './take-request';

export const REQUEST_URI_SEC = 90;
// FAPI 2.0 allows no more.
const CODE_MS = 60_000;
const PROVIDER = 'the sign-in service';

const UNFINISHED = { codeHash: { $exists: false } };
const REDIRECT = { 303: { description: 'The browser goes on to the address in Location' } };
const providersAnswer = z.object({ state: z.string(), code: z.string(), iss: z.string(), error: z.string() });

/** For the OpenAPI document. The query itself is read by OAuth's rules. */
const described = ({ shape }: z.ZodObject<Record<string, z.ZodType>>): Query =>
  Object.fromEntries(Object.entries(shape).map(([name, schema]) => [name, optionalQuery(schema)]));

type Outcome = { code: string } | { error: string; error_description: string };

export function providerOf({ signIn }: Issuer): OpenIdProvider {
  if (signIn) return signIn;
  throw new ApiError(404, 'not_found', 'this issuer has no sign-in, because OIDC_ISSUER_URL is not set');
}

const queryOf = (req: Request): URLSearchParams => new URLSearchParams(req.url.replace(/^[^?]*/, ''));

/** A refusal is a page and no redirect, because anyone can name a redirect_uri. */
export const authorize = route(
  {
    id: 'authorize',
    method: 'get',
    path: '/oid4vci/api/authorize',
    summary:
      "Send the person to sign in. The query has client_id and request_uri, or a pushed request's parameters",
    query: described(authorizationParameters),
    answers: REDIRECT,
  },
  async (issuer: Issuer, call) => {
    const { req, res, answer } = call;
    const provider = providerOf(issuer);
    const { _id } = await findRequest(
      issuer,
      oauthParameters(queryOf(req), authorizationParameters),
      traceOf(res),
    );
    const secrets = secretsFor(_id, bindBrowser(issuer.identity.url, call));
    // Without a sign-in of its own, a link would be enough to give a stranger's wallet this person's credential.
    const url = await new WalletCall(call).dependingOn(PROVIDER, () =>
      provider.signInUrl(secrets, { prompt: 'login', max_age: String(SIGN_IN_MS / 1000) }),
    );
    res.setHeader('location', url);
    return answer(303);
  },
);

async function findRequest(
  issuer: Issuer,
  parameters: AuthorizationParameters,
  trace: Trace,
): Promise<Authorization> {
  const { request_uri: requestUri, client_id: clientId } = parameters;
  if (requestUri === undefined) {
    if (issuer.identity.profile.needsPushedRequests)
      throw invalidRequest('request_uri: is required; this issuer takes only pushed requests (PAR)');
    return (await takeRequest(issuer, parameters, { id: clientId }, trace)).authorization;
  }
  // It may be opened again until the sign-in is finished: browsers reload, and phones look at links in advance.
  const createdAt = { $gt: new Date(Date.now() - REQUEST_URI_SEC * 1000) };
  const found = await issuer.authorizations.findOne({ _id: sha256(requestUri), createdAt, ...UNFINISHED });
  if (!found) throw new ApiError(400, 'invalid_request_uri', 'request_uri: it is unknown, used or expired');
  if (found.request.clientId !== clientId)
    throw invalidRequest('client_id: it is not that of the pushed request');
  return found;
}

export const finishSignIn = route(
  {
    id: 'finishSignIn',
    method: 'get',
    path: SIGNED_IN_PATH,
    summary: "Take the OpenID provider's answer, and send the person back to the wallet",
    query: described(providersAnswer),
    answers: REDIRECT,
  },
  async (issuer: Issuer, call) => {
    const { req, res, answer } = call;
    const { authorizations, identity } = issuer;
    const provider = providerOf(issuer);
    const { state: _id = '', error } = oauthParameters(queryOf(req), providersAnswer);
    const found = await authorizations.findOne({ _id, expiresAt: { $gt: new Date() }, ...UNFINISHED });
    if (!found) throw invalidRequest('this sign-in is unknown, finished or too old');
    const browserSecret = browserSecretOf(identity.url, req);
    if (!browserSecret)
      throw invalidRequest('this browser did not begin the sign-in, or it keeps no cookies');

    const outcome = await new WalletCall(call)
      .dependingOn(PROVIDER, () => provider.claimsFrom(req.url, secretsFor(_id, browserSecret)))
      .then(
        (person) => admit(issuer, found, person, traceOf(res)),
        (cause: unknown): Outcome => {
          if (error === 'access_denied') return { error, error_description: 'the person did not sign in' };
          issuer.log.warn('a sign-in failed', { error: describeSignInFailure(cause), ...traceOf(res) });
          return {
            error: 'temporarily_unavailable',
            error_description: 'the sign-in could not be confirmed',
          };
        },
      );
    const { redirectUri, state } = found.request;
    res.setHeader('location', withParameters(redirectUri, { ...outcome, state, iss: identity.url }));
    return answer(303);
  },
);

/** A stranger's sign-in leaves an offer as it is, for the person whom it names. */
async function admit(
  issuer: Issuer,
  { _id, request, createdAt }: Authorization,
  person: PersonClaims,
  trace: Trace,
): Promise<Outcome> {
  const { authorizations, cipher, settings, log } = issuer;
  const deny = (reason: string): Outcome => ({ error: 'access_denied', error_description: reason });
  // A provider may pass over prompt=login. With max_age, it must say when the person signed in.
  if (typeof person.auth_time !== 'number')
    log.warn('the ID token has no auth_time, so the sign-in may be an old one', trace);
  else if ((person.auth_time + settings.CLOCK_SKEW_SEC + 1) * 1000 < createdAt.getTime())
    return deny('the OpenID provider did not have the person sign in anew');
  if (!request.isWalletInitiated) {
    const offer = await findOffer(issuer, '_id', request.managementId, trace);
    if (offer?.phase !== 'OFFERED' || !offer.holder) return deny('the offer is used, cancelled or expired');
    if (cipher.decrypt(offer.holder, placeOf(offer._id, 'holder')).sub !== person.sub)
      return deny('the offer is for another person than the one who signed in');
  }
  const code = randomToken();
  const $set = {
    codeHash: sha256(code),
    person: cipher.encrypt(person, personPlace(_id)),
    expiresAt: new Date(Date.now() + CODE_MS),
  };
  const { matchedCount } = await authorizations.updateOne({ _id, ...UNFINISHED }, { $set });
  return matchedCount === 1 ? { code } : deny('this sign-in has been finished already');
}
