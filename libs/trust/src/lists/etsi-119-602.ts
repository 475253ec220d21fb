// A list of trusted entities, as JSON in a compact JWS.
import { isSignedBy, parseJwt, readBase64Certificate, readX5c } from '@svc-trust/crypto';
import { decodeText, FormatError, isArray, isObject } from '@svc-trust/encoding';
import { type ListedService, type ListReader, openSigned, readEach, readSchedule } from './list-content';

// JAdES marks its signing time as critical.
const UNDERSTOOD = ['sigT'];

const at = (value: unknown, ...names: string[]): unknown =>
  names.reduce((parent, name) => (isObject(parent) ? parent[name] : undefined), value);

function listAt(value: unknown, ...names: string[]): unknown[] {
  const list = at(value, ...names) ?? [];
  if (isArray(list)) return list;
  throw new FormatError(`its ${names.join('.')} must be an array`);
}

function textAt(value: unknown, name: string): string | undefined {
  const text = at(value, name) ?? undefined;
  if (text === undefined || typeof text === 'string') return text;
  throw new FormatError(`a ${name} must be a string`);
}

export const readEtsiJson: ListReader = async (bytes, signers) => {
  const jws = parseJwt(decodeText(bytes, 'it').trim(), 'it', UNDERSTOOD);
  const payload = await openSigned(
    signers,
    readX5c(jws.header.x5c),
    ({ publicKey }) => isSignedBy(jws, publicKey) && jws.payload,
  );
  const scheme = at(payload, 'LoTE', 'ListAndSchemeInformation');
  const skipped: string[] = [];
  const services = listAt(payload, 'LoTE', 'TrustedEntitiesList').flatMap((entity, party) =>
    listAt(entity, 'TrustedEntityServices').map((service): ListedService => {
      const information = at(service, 'ServiceInformation');
      const listed = listAt(information, 'ServiceDigitalIdentity', 'X509Certificates');
      return {
        party,
        type: textAt(information, 'ServiceTypeIdentifier'),
        status: textAt(information, 'ServiceStatus'),
        certificates: readEach(listed, skipped, (item) =>
          readBase64Certificate(at(item, 'val'), `a certificate of entity ${party + 1}`),
        ),
      };
    }),
  );
  return { ...readSchedule(at(scheme, 'LoTESequenceNumber'), at(scheme, 'NextUpdate')), services, skipped };
};
