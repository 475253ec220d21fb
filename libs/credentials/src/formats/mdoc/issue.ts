import { hash, randomBytes, randomInt } from 'node:crypto';
import { type CertifiedSigner, isoSeconds, type PublicJwk, signCose, toCoseKey } from '@svc-trust/crypto';
import { CborTag, embedCbor, encodeCbor, type JsonObject, RawCbor } from '@svc-trust/encoding';

export interface NewMdoc {
  docType: string;
  /** By namespace and element. A value is anything that `encodeCbor` writes. */
  nameSpaces: Record<string, JsonObject>;
  deviceKey: PublicJwk;
  /** Without it, `validFrom`. */
  signed?: Date;
  validFrom: Date;
  validUntil: Date;
  status?: JsonObject;
}

const SALT_BYTES = 16;

export const fullDate = (day: string): CborTag => new CborTag(1004, day);
export const tdate = (time: Date): CborTag => new CborTag(0, isoSeconds(time));

/** An IssuerSigned in base64url. */
export async function issueMdoc(mdoc: NewMdoc, { signer, chain }: CertifiedSigner): Promise<string> {
  const { docType, deviceKey, validFrom, validUntil, signed = validFrom, status } = mdoc;
  const [nameSpaces, valueDigests] = [new Map<string, RawCbor[]>(), new Map<string, Map<number, Buffer>>()];
  for (const [namespace, elements] of Object.entries(mdoc.nameSpaces)) {
    const digests = new Map<number, Buffer>();
    // One call for all salts costs a fraction of one for each.
    const salts = randomBytes(SALT_BYTES * Object.keys(elements).length);
    const items = Object.entries(elements).map(([elementIdentifier, elementValue], index) => {
      let digestID: number;
      do digestID = randomInt(2 ** 31);
      while (digests.has(digestID));
      const random = salts.subarray(SALT_BYTES * index, SALT_BYTES * (index + 1));
      const item = encodeCbor(embedCbor({ digestID, random, elementIdentifier, elementValue }));
      digests.set(digestID, hash('sha256', item, 'buffer'));
      return new RawCbor(item);
    });
    nameSpaces.set(namespace, items);
    // Sorted, so that the digests do not give away which elements are withheld.
    valueDigests.set(namespace, new Map([...digests].sort(([one], [other]) => one - other)));
  }
  const mso = {
    version: '1.0',
    digestAlgorithm: 'SHA-256',
    valueDigests,
    deviceKeyInfo: { deviceKey: toCoseKey(deviceKey) },
    docType,
    validityInfo: { signed: tdate(signed), validFrom: tdate(validFrom), validUntil: tdate(validUntil) },
    status,
  };
  const issuerAuth = await signCose(encodeCbor(embedCbor(mso)), signer, { chain });
  return encodeCbor({ nameSpaces, issuerAuth }).toString('base64url');
}
