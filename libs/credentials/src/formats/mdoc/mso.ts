// The mobile security object is what the issuer signs: ISO 18013-5, section 9.1.2.4.
import {
  type CborBudget,
  type CborMap,
  cborMap,
  cborText,
  cborTime,
  decodeCbor,
  decodeEmbeddedCbor,
  FormatError,
  quote,
} from '@svc-trust/encoding';
import { checkVersion } from './device-response';

const DIGESTS = new Map([
  ['SHA-256', 'sha256'],
  ['SHA-384', 'sha384'],
  ['SHA-512', 'sha512'],
]);

export interface Mso {
  readonly docType: string;
  /** As node:crypto names it. */
  readonly digestAlgorithm: string;
  /** By namespace, and then by digest id. */
  readonly valueDigests: CborMap;
  readonly deviceKeyInfo: CborMap;
  readonly signed: Date;
  readonly validFrom: Date;
  readonly validUntil: Date;
  readonly status: unknown;
}

export function readMso(payload: Buffer, budget: CborBudget): Mso {
  const what = 'the MSO';
  const mso = cborMap(decodeEmbeddedCbor(decodeCbor(payload, what, budget), what, budget), what);
  checkVersion(mso.get('version'), what);
  const digestName = cborText(mso.get('digestAlgorithm'), 'digestAlgorithm');
  const digestAlgorithm = DIGESTS.get(digestName);
  if (!digestAlgorithm)
    throw new FormatError(
      `its digestAlgorithm ${quote(digestName)} is not one of ${[...DIGESTS.keys()].join(', ')}`,
    );
  const validity = cborMap(mso.get('validityInfo'), 'validityInfo');
  const time = (name: string): Date => cborTime(validity.get(name), `validityInfo.${name}`);
  return {
    docType: cborText(mso.get('docType'), `the docType of ${what}`),
    digestAlgorithm,
    valueDigests: cborMap(mso.get('valueDigests'), 'valueDigests'),
    deviceKeyInfo: cborMap(mso.get('deviceKeyInfo'), 'deviceKeyInfo'),
    signed: time('signed'),
    validFrom: time('validFrom'),
    validUntil: time('validUntil'),
    status: mso.get('status'),
  };
}
