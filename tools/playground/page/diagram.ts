import type { Credential } from './walk';

interface Holding {
  says: string;
  /** Whether to draw it as a card: it is the credential, or a part of it. */
  isCredential?: boolean;
}

const NOTHING = { says: 'Nothing yet' };
const STATUS_WORDS = { ISSUED: 'valid', SUSPENDED: 'suspended', REVOKED: 'revoked' };

const claims = (count: number): string => `${count} ${count === 1 ? 'claim' : 'claims'}`;

function atVerifier({ offer, verification }: Credential): Holding {
  if (!verification) return NOTHING;
  const { result } = verification;
  if (!result) return { says: 'Waiting' };
  if (result.reason) return { says: 'Accepted nothing' };
  const [got, all] = [Object.keys(result.claims).length, Object.keys(offer.claims).length];
  return { says: `${got} of ${claims(all)}`, isCredential: true };
}

/** What each party holds now. */
export function diagramOf(
  credential: Credential | undefined,
): Record<'issuer' | 'wallet' | 'verifier', Holding> {
  if (!credential || credential.holder === 'none')
    return { issuer: NOTHING, wallet: NOTHING, verifier: NOTHING };
  const { offer, status } = credential;
  const all = claims(Object.keys(offer.claims).length);
  if (!status)
    return { issuer: { says: `Offer: ${all}`, isCredential: true }, wallet: NOTHING, verifier: NOTHING };
  return {
    issuer: { says: `Status: ${STATUS_WORDS[status]}` },
    wallet: { says: `Credential: ${all}`, isCredential: true },
    verifier: atVerifier(credential),
  };
}
