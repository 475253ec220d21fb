// Each function moves a sign-in one state on, with one conditional write. If another tab was first, it changes nothing.
import { randomUUID } from 'node:crypto';
import type { Verification } from '@svc-trust/client';
import type { Request, Response } from 'express';
import { failureOf, SignInFailed } from '../presentations/failures';
import { subjectOf, withClaimsOf } from '../presentations/read-claims';
import { type Step, verificationFor } from '../presentations/steps';
import { UNCLAIMED_TTL_SEC } from '../provider/create-provider';
import type { SignIn } from '../sign-in';
import type { Progress, WalletRequest } from './store';
import type { Visit } from './visit';

// A wallet that answered at the last moment still has to bring the browser back.
const RETURN_MS = 30_000;

const idsOf = (request: WalletRequest | undefined): string[] =>
  [request?.sameDevice.id, request?.otherDevice?.id].filter((id) => id !== undefined);

/** Verifications that no page needs any more are erased, and with them the verifier's copy of the claims. */
export async function moveTo(signIn: SignIn, visit: Visit, next: Progress): Promise<boolean> {
  const isMoved = await signIn.progress.replace(visit.interaction, visit.revision, next);
  await signIn.verifications.erase(idsOf(isMoved ? visit.progress.request : next.request));
  return isMoved;
}

/** Runs a move. One that fails becomes the failure that the page shows. */
async function orFail(signIn: SignIn, visit: Visit, next: () => Progress | Promise<Progress>): Promise<void> {
  try {
    await moveTo(signIn, visit, await next());
  } catch (error) {
    if (!(error instanceof SignInFailed)) throw error;
    const [{ failure, message: cause }, client] = [error, visit.client.id];
    if (!(await moveTo(signIn, visit, { ...visit.progress, request: undefined, failure }))) return;
    signIn.log.log(failure === 'misconfigured' ? 'warn' : 'info', 'a sign-in failed', {
      client,
      failure,
      cause,
    });
    signIn.outcomes.inc({ client, result: failure });
  }
}

export function askWallet(signIn: SignIn, visit: Visit, step: Step): Promise<void> {
  const { settings, verifications } = signIn;
  const [body, endsAt] = [verificationFor(step), Date.now() + settings.SIGN_IN_TIMEOUT_SEC * 1000];
  const eraseAt = new Date(endsAt + RETURN_MS);
  const here = {
    redirect_uri: `${settings.EXTERNAL_URL}${visit.path}/return`,
    origin: body.dcql_query && settings.EXTERNAL_URL,
  };
  return orFail(signIn, visit, async () => {
    const [same, other] = await Promise.all([
      verifications.create({ ...body, ...here }, eraseAt),
      visit.client.qr_code ? verifications.create(body, eraseAt) : undefined,
    ]);
    const request = {
      scopes: step.map(({ name }) => name),
      sameDevice: {
        id: same.id,
        deeplink: same.verification_deeplink,
        browserApiUrl: same.digital_credentials_url,
      },
      otherDevice: other && { id: other.id, deeplink: other.verification_deeplink },
      endsAt,
    };
    return { ...visit.progress, request };
  });
}

/**
 * `waiting`, or `answered` if the wallet has succeeded on this device, which counts only once the browser brings its
 * code. Otherwise the verification that decides, or `timeout`.
 */
export async function lookAt(
  { verifications }: SignIn,
  request: WalletRequest,
): Promise<'waiting' | 'answered' | 'timeout' | Verification> {
  const [same, other] = await Promise.all(idsOf(request).map((id) => verifications.read(id)));
  if (other && other.state !== 'PENDING') return other;
  if (same?.state === 'FAILED') return same;
  if (same?.state === 'SUCCESS') return 'answered';
  return same && Date.now() < request.endsAt ? 'waiting' : 'timeout';
}

export function takeResult(
  signIn: SignIn,
  visit: Visit,
  request: WalletRequest,
  result: Verification | 'timeout',
): Promise<void> {
  const { progress, client, scopes } = visit;
  return orFail(signIn, visit, () => {
    if (result === 'timeout') throw new SignInFailed('timeout', 'no wallet has answered');
    const { error_code: code, credential_subject_data: disclosed } = result.wallet_response ?? {};
    if (result.state !== 'SUCCESS' || !disclosed) throw new SignInFailed(failureOf(code), String(code));
    const asked = scopes.filter(({ name }) => request.scopes.includes(name));
    // The first in the file, so that `sub` does not depend on the order in which a site names its scopes.
    const naming = scopes.find(({ subjectClaims }) => subjectClaims);
    const rules = asked.find((scope) => scope === naming)?.subjectClaims;
    const { SIGN_IN_SUBJECT_KEY: key } = signIn.settings;
    return {
      provenScopes: [...progress.provenScopes, ...request.scopes],
      claims: withClaimsOf(asked, disclosed, progress.claims),
      subject: rules && key ? subjectOf(rules, disclosed, client.id, key) : progress.subject,
    };
  });
}

/** Returns the address at which the library gives the browser its code. */
export async function grantSignIn(
  signIn: SignIn,
  visit: Visit,
  req: Request,
  res: Response,
): Promise<string> {
  const { provider, records } = signIn;
  const { claims, subject: accountId = randomUUID() } = visit.progress;
  const grant = new provider.Grant({ accountId, clientId: visit.client.id });
  grant.addOIDCScope(['openid', ...visit.scopes.map(({ name }) => name)].join(' '));
  const grantId = await grant.save();
  await records.saveClaims(grantId, claims, UNCLAIMED_TTL_SEC);
  const returnTo = await provider.interactionResult(req, res, {
    login: { accountId, remember: false },
    consent: { grantId },
  });
  await signIn.progress.erase(visit.interaction.uid);
  signIn.outcomes.inc({ client: visit.client.id, result: 'success' });
  return returnTo;
}
