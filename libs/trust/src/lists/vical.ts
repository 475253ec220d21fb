// The list of the issuers of driving licences: ISO 18013-5, annex C.
import { coseChain, isCoseSignedBy, readCertificate, readCose } from '@svc-trust/crypto';
import { cborArray, cborBytes, cborMap, cborText, cborTime, decodeCbor } from '@svc-trust/encoding';
import { type ListedService, type ListReader, openSigned, readEach } from './list-content';

export const readVical: ListReader = async (bytes, signers) => {
  const message = readCose(decodeCbor(bytes, 'it'), 'it');
  const payload = cborBytes(message.payload, 'its payload');
  await openSigned(signers, coseChain(message), ({ publicKey }) =>
    isCoseSignedBy(message, publicKey, payload),
  );
  const vical = cborMap(decodeCbor(payload, 'its payload'), 'its payload');
  const skipped: string[] = [];
  const services = cborArray(vical.get('certificateInfos'), 'certificateInfos').map(
    (item, party): ListedService => {
      const what = `certificateInfos[${party}]`;
      const info = cborMap(item, what);
      return {
        party,
        certificates: readEach([info.get('certificate')], skipped, (der) =>
          readCertificate(cborBytes(der, what), what),
        ),
        credentialTypes: [info.get('docType')]
          .flat()
          .map((docType) => cborText(docType, `the docType of ${what}`)),
      };
    },
  );
  return {
    // Its issue number is optional, and its date is not.
    sequence: cborTime(vical.get('date'), 'its date').getTime(),
    nextUpdate: vical.has('nextUpdate') ? cborTime(vical.get('nextUpdate'), 'its nextUpdate') : undefined,
    services,
    skipped,
  };
};
