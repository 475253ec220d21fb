// A trusted list as XML with an enveloped signature.
import { readBase64Certificate, readSignedXml, type XmlElement, xmlElementsAt } from '@svc-trust/crypto';
import { decodeText, FormatError } from '@svc-trust/encoding';
import { type ListedService, type ListReader, openSigned, readEach, readSchedule } from './list-content';

const NAMESPACE = 'http://uri.etsi.org/02231/v2#';

const all = (from: XmlElement, path: string): XmlElement[] => xmlElementsAt(from, NAMESPACE, path);
const textAt = (from: XmlElement, path: string): string | undefined =>
  all(from, path)[0]?.textContent?.trim();

export const readEtsiXml: ListReader = async (bytes, signers) => {
  const document = readSignedXml(decodeText(bytes, 'it'));
  const signed = await openSigned(signers, document.certificates(), ({ publicKey }) =>
    document.contentSignedBy(publicKey),
  );
  const list = signed.find(
    ({ localName, namespaceURI }) => localName === 'TrustServiceStatusList' && namespaceURI === NAMESPACE,
  );
  if (!list) throw new FormatError('its signature covers no TrustServiceStatusList');
  const skipped: string[] = [];
  const services = all(list, 'TrustServiceProviderList/TrustServiceProvider').flatMap((provider, party) =>
    // By their exact place, because ServiceHistory has the same names for past states.
    all(provider, 'TSPServices/TSPService/ServiceInformation').map((service): ListedService => ({
      party,
      type: textAt(service, 'ServiceTypeIdentifier'),
      status: textAt(service, 'ServiceStatus') ?? 'missing',
      certificates: readEach(
        all(service, 'ServiceDigitalIdentity/DigitalId/X509Certificate'),
        skipped,
        ({ textContent }) => readBase64Certificate(textContent, `a certificate of provider ${party + 1}`),
      ),
    })),
  );
  const scheme = (path: string): string | undefined => textAt(list, `SchemeInformation/${path}`);
  return { ...readSchedule(scheme('TSLSequenceNumber'), scheme('NextUpdate/dateTime')), services, skipped };
};
