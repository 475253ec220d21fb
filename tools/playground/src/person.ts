import { isObject } from '@svc-trust/encoding';
import * as z from 'zod';
import type { DemoType } from './demo-types';
import { PlainRefusal } from './explain';
import type { Claims, Person } from './messages';

function required(label: string, text: string): string {
  if (text.trim()) return text.trim();
  throw new PlainRefusal(`Enter the ${label}: this type of credential needs it.`);
}

function checkBirthDate(date: unknown, today: string): string {
  const { data: day } = z.iso.date().safeParse(date);
  if (!day)
    throw new PlainRefusal(
      'The date of birth must be a day that exists, written as year, month and day, such as 1990-04-12.',
    );
  if (day > today) throw new PlainRefusal('The date of birth is in the future.');
  return day;
}

function readFurtherClaims(text: string): Claims {
  try {
    const claims: unknown = JSON.parse(text.trim() || '{}');
    if (isObject(claims)) return claims;
  } catch {
    // Told below, in words that a newcomer can act on.
  }
  throw new PlainRefusal('Further claims must be a JSON object, such as {"member_since": 2024}.');
}

/** An issuer signs what it is given. So the business system, which the playground plays, checks the facts first. */
export function claimsOf({ birthDateClaim }: DemoType, person: Person, now: Date): Claims {
  const today = now.toISOString().slice(0, 10);
  const born = checkBirthDate(required('date of birth', person.birthDate), today);
  const adultFrom = String(Number(born.slice(0, 4)) + 18).padStart(4, '0') + born.slice(4);
  const own = {
    ...(birthDateClaim && {
      given_name: required('given name', person.givenName),
      family_name: required('family name', person.familyName),
      [birthDateClaim]: born,
    }),
    age_over_18: adultFrom <= today,
  };
  const further = birthDateClaim ? readFurtherClaims(person.furtherClaims) : {};
  const repeated = Object.keys(own).find((name) => Object.hasOwn(further, name));
  if (repeated)
    throw new PlainRefusal(`Take ${repeated} out of the further claims: the fields above decide it.`);
  return { ...own, ...further };
}
