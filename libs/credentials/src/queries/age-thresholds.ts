// A wallet may answer age_over_18 with another threshold that implies it: ISO 18013-5, section 7.2.5.
import { getMember, isObject, type JsonObject } from '@svc-trust/encoding';
import { MDOC_FORMAT } from '../formats/names';
import type { CredentialQuery } from './dcql';

/** The age in a name such as age_over_18, or NaN. */
export const ageThresholdOf = (name: unknown): number =>
  Number(typeof name === 'string' ? /^age_over_(\d\d)$/.exec(name)?.[1] : NaN);

/** An mdoc's claims, with each threshold that the query asks for and that follows from another. */
export function withImpliedAges(
  { format, claims: asked = [] }: CredentialQuery,
  claims: JsonObject,
): JsonObject {
  if (format !== MDOC_FORMAT) return claims;
  let known = claims;
  for (const { path } of asked) {
    const [namespace, name] = [String(path[0]), String(path[1])];
    const elements = getMember(known, namespace);
    if (!isObject(elements) || Object.hasOwn(elements, name)) continue;
    const age = ageThresholdOf(name);
    const implying = Object.entries(elements).find(([other, value]) =>
      value === true ? ageThresholdOf(other) >= age : value === false && ageThresholdOf(other) <= age,
    );
    if (implying) known = { ...known, [namespace]: { ...elements, [name]: implying[1] } };
  }
  return known;
}
