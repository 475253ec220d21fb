import { isObject } from '@svc-trust/encoding';
import { time, uuid } from '@svc-trust/http';
import { describedAs, fields } from '@svc-trust/validation';
import * as z from 'zod';
import { credentialFilter, inAnyCase } from '../search/filter';

export const STATUS_CHANGES = '/management/api/credential-status-changes';

const bulkStatus = z.enum(['SUSPENDED', 'ISSUED', 'REVOKED', 'CANCELLED']).meta({ id: 'BulkStatus' });
export type BulkStatus = z.output<typeof bulkStatus>;

/** Elsewhere null counts as absent. Here, a value that the caller failed to fill in would widen a revocation. */
const narrowFilter = describedAs(
  z
    .unknown()
    .superRefine((given, context) => {
      if (!isObject(given)) return;
      if (Object.keys(given).length === 0)
        context.addIssue({
          code: 'custom',
          message: 'must not be empty, because it would match every credential',
        });
      for (const name of Object.keys(given)
        .filter((member) => given[member] === null)
        .slice(0, 20))
        context.addIssue({ code: 'custom', path: [name], message: 'must not be null; leave it out' });
    })
    .pipe(credentialFilter),
  credentialFilter,
);

export const newStatusChange = fields({
  status: inAnyCase(bulkStatus),
  ids: z
    .array(z.string().trim().toLowerCase().min(1).max(100))
    .min(1)
    .max(10_000)
    .optional()
    .describe('Management ids.'),
  filter: narrowFilter.optional(),
  dry_run: z.boolean().optional().describe('Counts what is matched, and changes nothing.'),
}).meta({
  id: 'NewBulkChange',
  description: 'It needs either ids or filter.',
  examples: [{ status: 'REVOKED', filter: { tag: 'cohort-2026' }, dry_run: true }],
});
export type NewStatusChange = z.output<typeof newStatusChange>;

export const acceptedChange = z
  .object({ id: uuid.optional().describe('A dry run has none.'), matched: z.int() })
  .meta({ id: 'AcceptedBulkChange' });

export const skip = z
  .object({
    id: z.string(),
    reason: z.enum(['unchanged', 'invalid_transition', 'not_found']),
    detail: z.string(),
  })
  .meta({ id: 'SkippedCredential' });
export type Skip = z.output<typeof skip>;

export const shownChange = z
  .object({
    id: uuid,
    status: bulkStatus,
    state: z.enum(['running', 'done']).describe('It is done once the published lists show all of it.'),
    matched: z.int(),
    changed: z.int(),
    skipped: z.int(),
    skipped_by_reason: z.object({ unchanged: z.int(), invalid_transition: z.int(), not_found: z.int() }),
    first_skipped: z.array(skip).describe('Up to 20. All are at …/skipped.'),
    created_at: time,
    done_at: time.nullable(),
  })
  .meta({ id: 'BulkChange' });
