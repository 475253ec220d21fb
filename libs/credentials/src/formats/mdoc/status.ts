import { readCertificate } from '@svc-trust/crypto';
import { cborBytes, type CborMap, cborMap, cborText, cborUint, FormatError } from '@svc-trust/encoding';
import { identifierOf } from '../../status/cwt-lists';
import type { ListLocation, StatusReference } from '../../status/status-reference';

/** An MSO may point into a status list, an identifier list, or both. Throws a FormatError. */
export function readMsoStatus(value: unknown): StatusReference[] {
  if (value === undefined) return [];
  const status = cborMap(value, 'its status');
  const references: StatusReference[] = [];
  if (status.has('status_list')) {
    const entry = cborMap(status.get('status_list'), 'status_list');
    references.push({
      kind: 'cwt',
      ...locationOf(entry),
      idx: cborUint(entry.get('idx'), 'the idx of its status'),
    });
  }
  if (status.has('identifier_list')) {
    const entry = cborMap(status.get('identifier_list'), 'identifier_list');
    references.push({ kind: 'identifiers', ...locationOf(entry), id: identifierOf(entry.get('id')) });
  }
  if (references.length > 0) return references;
  throw new FormatError('its status has no status_list or identifier_list');
}

function locationOf(entry: CborMap): ListLocation {
  const what = 'the certificate of its status';
  const certificate = entry.get('certificate');
  return {
    uri: cborText(entry.get('uri'), 'the uri of its status'),
    certificate: certificate === undefined ? undefined : readCertificate(cborBytes(certificate, what), what),
  };
}
