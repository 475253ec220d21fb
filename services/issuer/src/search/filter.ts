import { describedAs, fields, isoTime } from '@svc-trust/validation';
import * as z from 'zod';
import { label } from '../offers/labels';
import { credentialStatus } from '../offers/schemas';

/** A day alone is one in UTC, and stands for this time of it. */
const timeOrDay = (timeOfDay: string, description: string): z.ZodType<Date> =>
  describedAs(
    z.preprocess(
      (given) =>
        typeof given === 'string' && /^\d{4}-\d\d-\d\d$/.test(given) ? `${given}T${timeOfDay}Z` : given,
      isoTime,
    ),
    z.string(),
  ).describe(`${description} An ISO 8601 time, or a day in UTC.`);

export const inAnyCase = <Value>(schema: z.ZodType<Value>): z.ZodType<Value> =>
  describedAs(
    z.preprocess((given) => (typeof given === 'string' ? given.toUpperCase() : given), schema),
    schema,
  );

export const FILTER_FIELDS = {
  reference: label.optional().describe('The whole reference. It is never a pattern.'),
  tag: label.optional(),
  type: z.string().min(1).optional().describe("A type's id."),
  status: inAnyCase(credentialStatus).optional(),
  created_from: timeOrDay('00:00:00', 'Offered at this time or later.').optional(),
  created_until: timeOrDay('23:59:59.999', 'Offered at this time or earlier.').optional(),
  expires_before: timeOrDay('00:00:00', 'Its end is before this time.').optional(),
};

export const credentialFilter = fields(FILTER_FIELDS).meta({
  id: 'CredentialFilter',
  description: 'A credential must meet all that is given.',
});
export type CredentialFilter = z.output<typeof credentialFilter>;
