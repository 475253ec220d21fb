import { sha256 } from '@svc-trust/crypto';
import { type ApiError, invalidRequest, type Trace } from '@svc-trust/http';
import type { Issuer } from '../issuer';
import { findOffer, moveOffer } from '../offers/phases';
import type { Offer } from '../offers/store';
import { invalidGrant } from '../wallet-errors';

export const PRE_AUTHORIZED_GRANT = 'urn:ietf:params:oauth:grant-type:pre-authorized_code';

const TX_CODE_TRIES = 5;

/** Salted with the pre-authorized code: the hash of a few digits alone would give them away. */
export const hashTxCode = (code: string, txCode: string): string => sha256(`${code} ${txCode}`);

export const codeIsGone = (): ApiError =>
  invalidGrant('pre-authorized_code: it is unknown, used, cancelled or expired');

/** The offer that the codes give access to. It stays open until a grant is made. */
export async function offerForCode(
  issuer: Issuer,
  code: string,
  txCode: string | undefined,
  trace: Trace,
): Promise<Offer> {
  const offer = await findOffer(issuer, 'codeHash', sha256(code), trace);
  if (offer?.phase !== 'OFFERED') throw codeIsGone();
  await checkTxCode(issuer, offer, code, txCode, trace);
  return offer;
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
    { returnDocument: 'after', projection: { txCode: 1 } },
  );
  if (!counted?.txCode) throw codeIsGone();
  if (hashTxCode(code, given) === counted.txCode.hash) return;
  const triesLeft = TX_CODE_TRIES - counted.txCode.tries;
  if (triesLeft > 0) throw invalidGrant(`tx_code: it is wrong; tries left: ${triesLeft}`);
  await moveOffer(issuer, offer, 'CANCELLED', trace);
  throw invalidGrant(`tx_code: it was wrong ${TX_CODE_TRIES} times, so the offer is cancelled`);
}
