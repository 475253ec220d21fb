import { joinSdJwt } from '@svc-trust/credentials';
import { type HeldCredential, hold, isMdoc } from '../held-credential';

function hasClaim(value: unknown, names: readonly string[]): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([name, member]) => names.includes(name) || hasClaim(member, names));
}

export const holdsAny = ({ credential }: HeldCredential, names: readonly string[]): boolean =>
  hasClaim(credential.claims, names);

/** The credential without these claims, at any depth. It is left out if one of them is no disclosure of its own. */
export function without(held: HeldCredential, names: readonly string[]): HeldCredential[] {
  const { credential, privateKey } = held;
  if (!holdsAny(held, names)) return [held];
  if (isMdoc(credential)) return [];
  const kept = credential.disclosures.filter(
    ({ location }) => !location.some((step) => names.includes(String(step))),
  );
  const rest = hold(
    joinSdJwt(
      credential.sdJwt.issuerToken,
      kept.map(({ encoded }) => encoded),
    ),
    [privateKey],
  );
  return holdsAny(rest, names) ? [] : [rest];
}
