import { STATUS_BITS } from '@svc-trust/credentials';
import { closedField, LIST_TYPE } from '@svc-trust/status-lists';
import { fields } from '@svc-trust/validation';
import * as z from 'zod';
import { SIGNER_KINDS } from '../metadata/issuance-options';
import { configurationOverride } from '../signers';

export const newList = fields({
  type: z.literal(LIST_TYPE).optional(),
  maxLength: z.int().min(1),
  config: fields({ bits: z.literal(STATUS_BITS), purpose: z.string().max(200).optional() }),
  signer: z
    .enum(SIGNER_KINDS)
    .optional()
    .describe(
      'That of its credentials. The default is did, or x509 under haip and for an issuer without a DID.',
    ),
  configuration_override: configurationOverride.optional(),
}).meta({
  id: 'NewStatusList',
  description: 'maxLength × bits is at most 200,000. Suspension needs 2 bits.',
  examples: [{ type: LIST_TYPE, maxLength: 100_000, config: { bits: 2 } }],
});

export const listChange = fields({
  configuration_override: configurationOverride
    .optional()
    .describe('Another key of its DID. An empty one hands the list back to the settings.'),
  closed: closedField.optional(),
}).meta({ id: 'StatusListKeyChange' });

export const republication = fields({
  configuration_override: configurationOverride.optional().describe('Without one, the list keeps its key.'),
}).meta({ id: 'StatusListRepublication' });
