import { STATUS_BITS } from '@svc-trust/credentials';
import { MAX_LIST_BITS } from '@svc-trust/status-lists';
import { fields } from '@svc-trust/validation';
import * as z from 'zod';
import { configurationOverride } from '../signers';

export const TYPE = 'TOKEN_STATUS_LIST';

export const newList = fields({
  type: z.literal(TYPE).optional(),
  maxLength: z.int().min(1),
  config: fields({ bits: z.literal(STATUS_BITS), purpose: z.string().max(200).optional() }),
  configuration_override: configurationOverride.optional(),
}).meta({
  id: 'NewStatusList',
  description: 'maxLength × bits is at most 200,000. Suspension needs 2 bits.',
  examples: [{ type: TYPE, maxLength: 100_000, config: { bits: 2 } }],
});

export const listChange = fields({
  configuration_override: configurationOverride
    .optional()
    .describe('Another key of its DID. An empty one hands the list back to the settings.'),
  closed: z.boolean().optional().describe('A closed list hands out no more entries. It stays published.'),
}).meta({ id: 'StatusListKeyChange' });

export const revocations = fields({
  indexes: z.array(z.int().min(0)).min(1).max(MAX_LIST_BITS).optional(),
  all: z.literal(true).optional(),
}).meta({ id: 'Revocations', description: 'One of the two.', examples: [{ indexes: [7] }] });

export const shownList = z
  .object({
    id: z.string(),
    statusRegistryUrl: z.string(),
    type: z.literal(TYPE),
    maxListEntries: z.int(),
    remainingListEntries: z.int(),
    nextFreeIndex: z.int().describe('How many entries have been handed out.'),
    closed: z.boolean(),
    version: z.string(),
    config: z.object({ bits: z.literal(STATUS_BITS), purpose: z.string() }),
  })
  .meta({ id: 'StatusList' });
