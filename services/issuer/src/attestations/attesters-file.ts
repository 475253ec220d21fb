import { readCertificates, trustedListsFile } from '@svc-trust/trusted-lists';
import { didText, fields, parsed } from '@svc-trust/validation';
import * as z from 'zod';

// An ETSI list names wallet providers beside issuers, and only the former may attest.
const WALLET_PROVIDERS = ['http://uri.etsi.org/19602/SvcType/WalletSolution/Issuance'];

/** The shape of WALLET_ATTESTERS_FILE and KEY_ATTESTERS_FILE. */
export const attestersFile = fields({
  certificates: z.array(parsed(readCertificates)).optional(),
  dids: z.array(didText).optional(),
  trusted_lists: trustedListsFile.optional(),
})
  .transform(({ certificates = [], dids = [], trusted_lists: lists = [] }) => ({
    certificates: certificates.flat(),
    dids,
    lists: lists.map((list) =>
      list.format.startsWith('etsi')
        ? { ...list, serviceTypes: list.serviceTypes ?? WALLET_PROVIDERS }
        : list,
    ),
  }))
  .refine(
    ({ certificates, dids, lists }) => certificates.length + dids.length + lists.length > 0,
    'names nobody; give certificates, dids or trusted_lists',
  );

export type AttestersFile = z.output<typeof attestersFile>;
