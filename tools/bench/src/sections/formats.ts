import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toKeyPem, toPem } from '@svc-trust/crypto';
import { createLeaf, createRoot } from '@svc-trust/pki';
import { VCT } from '../credentials';
import { issuance } from '../flows';
import { printResults, printTargets } from '../report';
import { interleave, type Workload } from '../rounds';
import { type Bench, CREDENTIALS_A_ROUND } from './section';

const ISSUER = 'issuer-x509';
const [BATCH_SIZE, BATCHES_A_ROUND] = [30, 256];

const METADATA = {
  batch_credential_issuance: { batch_size: BATCH_SIZE },
  credential_configurations_supported: {
    'sd-jwt': { format: 'dc+sd-jwt', vct: VCT, issuance: { revocable: true } },
    mdoc: {
      format: 'mso_mdoc',
      doctype: VCT,
      issuance: { revocable: true, element_types: { birth_date: 'full-date' } },
    },
  },
};

/** Issuing both formats with the same claims, from one issuer that has a certificate and serves its own lists. */
export async function formats({ options, product, machine, rounds }: Bench): Promise<void> {
  const [subject, addresses] = [
    { organisation: 'Bench', country: 'ZZ' },
    { contact: 'https://bench.example' },
  ];
  const root = await createRoot({ ...subject, name: 'Root' }, addresses);
  const { certificate, key } = await createLeaf('signer', { ...subject, name: 'Signer' }, root, addresses);
  const metadataFile = join(options.directory, 'formats.json');
  writeFileSync(metadataFile, JSON.stringify(METADATA));
  const url = await product.addIssuer(ISSUER, {
    METADATA_CONFIG_FILE: metadataFile,
    X509_CERTIFICATE_CHAIN: toPem([certificate]),
    X509_SIGNING_KEY: toKeyPem(key),
  });
  const issuing = (type: string, batchSize = 1): Workload => ({
    flow: issuance(url, product.headers, { type, batchSize }),
    count: batchSize === 1 ? CREDENTIALS_A_ROUND : BATCHES_A_ROUND,
    processes: [ISSUER],
  });
  const results = await interleave(machine, rounds, {
    'An SD-JWT': issuing('sd-jwt'),
    'An mdoc': issuing('mdoc'),
    '30 SD-JWTs': issuing('sd-jwt', BATCH_SIZE),
    '30 mdocs': issuing('mdoc', BATCH_SIZE),
  });
  printResults('Issuance under a certificate', results);
  printTargets([
    ['Issuing an mdoc to an SD-JWT', results['An mdoc'].cpu(), results['An SD-JWT'].cpu(), 1.3],
    ['The same, in batches of 30', results['30 mdocs'].cpu(), results['30 SD-JWTs'].cpu(), 1.3],
  ]);
}
