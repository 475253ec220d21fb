import { randomToken, sha256 } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { ApiError, invalidRequest, readOAuthForm, type Trace, traceOf } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import type { Issuer } from '../issuer';
import { findOffer, moveOffer } from '../offers/phases';
import type { Offer } from '../offers/store';
import { verifyDpop } from './dpop';

export const PRE_AUTHORIZED_GRANT = 'urn:ietf:params:oauth:grant-type:pre-authorized_code';

const ACCESS_TOKEN_TTL_MS = 600_000;
const TX_CODE_TRIES = 5;

/** Salted with the pre-authorized code: the hash of a few digits alone would give them away. */
export const hashTxCode = (code: string, txCode: string): string => sha256(`${code} ${txCode}`);

const invalidGrant = (detail: string): ApiError => new ApiError(400, 'invalid_grant', detail);
const codeIsGone = (): ApiError =>
  invalidGrant('pre-authorized_code: it is unknown, used, cancelled or expired');

export function grantToken(issuer: Issuer): RequestHandler {
  return async (req, res) => {
    const trace = traceOf(res);
    const form = await readOAuthForm(req, ['grant_type', 'pre-authorized_code', 'tx_code']);
    if (!form.grant_type) throw invalidRequest(`grant_type: is required; use ${PRE_AUTHORIZED_GRANT}`);
    if (form.grant_type !== PRE_AUTHORIZED_GRANT) {
      const detail = `grant_type: ${quote(form.grant_type)} is not supported; use ${PRE_AUTHORIZED_GRANT}`;
      throw new ApiError(400, 'unsupported_grant_type', detail);
    }
    const code = form['pre-authorized_code'];
    if (!code) throw invalidRequest('pre-authorized_code: is required');
    // DPoP comes first: a wallet that is only sent back for a nonce must keep its code and its tries.
    const usesDpop = issuer.settings.DPOP_REQUIRED || req.get('dpop') !== undefined;
    const dpopThumbprint = usesDpop ? await verifyDpop(issuer, req, res, { endpoint: 'token' }) : undefined;

    const offer = await findOffer(issuer, 'codeHash', sha256(code), trace);
    if (offer?.phase !== 'OFFERED') throw codeIsGone();
    await checkTxCode(issuer, offer, code, form.tx_code, trace);

    const accessToken = randomToken();
    const now = Date.now();
    const expiresAt = tokenEnd(offer, now);
    const access = { tokenHash: sha256(accessToken), expiresAt, dpopThumbprint };
    if (!(await moveOffer(issuer, offer, 'IN_PROGRESS', trace, { access }))) throw codeIsGone();
    res.json({
      access_token: accessToken,
      // The type is case-insensitive by RFC 6749, but wallets in the field accept this spelling alone.
      token_type: usesDpop ? 'DPoP' : 'BEARER',
      expires_in: Math.max(1, Math.floor((expiresAt.getTime() - now) / 1000)),
    });
  };
}

/** The token of a deferred offer lasts as long as the offer can. */
function tokenEnd({ deferred, deferralSec, expiresAt }: Offer, now: number): Date {
  if (!deferred) return new Date(now + ACCESS_TOKEN_TTL_MS);
  return deferralSec ? new Date(Math.max(expiresAt.getTime(), now + deferralSec * 1000)) : expiresAt;
}

async function checkTxCode(
  issuer: Issuer,
  offer: Offer,
  code: string,
  given: string | undefined,
  trace: Trace,
): Promise<void> {
  if (!offer.txCode) {
    if (given) throw invalidRequest('tx_code: this offer has none');
    return;
  }
  if (!given) throw invalidRequest('tx_code: is required for this offer');
  // The try is taken before the code is compared, so guesses sent at once get no more than five either.
  const counted = await issuer.offers.findOneAndUpdate(
    { _id: offer._id, phase: 'OFFERED', 'txCode.tries': { $lt: TX_CODE_TRIES } },
    { $inc: { 'txCode.tries': 1 } },
    { returnDocument: 'after' },
  );
  if (!counted?.txCode) throw codeIsGone();
  if (hashTxCode(code, given) === counted.txCode.hash) return;
  const triesLeft = TX_CODE_TRIES - counted.txCode.tries;
  if (triesLeft > 0) throw invalidGrant(`tx_code: it is wrong; tries left: ${triesLeft}`);
  await moveOffer(issuer, offer, 'CANCELLED', trace);
  throw invalidGrant(`tx_code: it was wrong ${TX_CODE_TRIES} times, so the offer is cancelled`);
}
