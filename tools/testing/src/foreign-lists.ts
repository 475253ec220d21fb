// Trusted lists as their publishers write them. A service is a certificate, or an object with one and its type or status.
import { SignedXml } from 'xml-crypto';
import { inDays } from './foreign-authority';
import { cbor, cborTimeOf, coseSign1, MDL, signJws } from './foreign-mdoc';

export const serviceType = (name) => `http://uri.etsi.org/19602/SvcType/${name}`;

const described = (service) => ({
  type: serviceType('PID/Issuance'),
  status: 'http://uri.etsi.org/TrstSvc/TrustedList/Svcstatus/granted',
  ...(service.der ? { certificate: service } : service),
});

/** Each party is a service or an array of them. */
const servicesOf = (parties) => parties.map((party) => [party].flat().map(described));

function etsiJson(parties, signer, { sequence = 1, nextUpdate = inDays(1) } = {}) {
  const TrustedEntitiesList = servicesOf(parties).map((services) => ({
    TrustedEntityServices: services.map(({ certificate, type, status }) => ({
      ServiceInformation: {
        ServiceTypeIdentifier: type,
        ServiceStatus: status,
        ServiceDigitalIdentity: { X509Certificates: [{ val: certificate.der.toString('base64') }] },
      },
    })),
  }));
  const ListAndSchemeInformation = { LoTESequenceNumber: sequence, NextUpdate: nextUpdate };
  return Buffer.from(
    signJws({ x5c: signer.x5c }, { LoTE: { ListAndSchemeInformation, TrustedEntitiesList } }, signer),
  );
}

const element = (path, content) =>
  path.split('/').reduceRight((inner, name) => `<${name}>${inner}</${name}>`, content);

/** The signer's key is RSA. */
function etsiXml(parties, signer, { sequence = 1, nextUpdate = inDays(1), padding = '' } = {}) {
  const information = ({ certificate, type, status }) =>
    element('ServiceTypeIdentifier', type) +
    element('ServiceDigitalIdentity/DigitalId/X509Certificate', certificate.der.toString('base64')) +
    element('ServiceStatus', status);
  const service = (one) =>
    element(
      'TSPService',
      element('ServiceInformation', information(one)) +
        (one.earlier
          ? element('ServiceHistory/ServiceHistoryInstance', information(described(one.earlier)))
          : ''),
    );
  const providers = servicesOf(parties).map((services) =>
    element('TrustServiceProvider/TSPServices', services.map(service).join('')),
  );
  const scheme =
    element('TSLSequenceNumber', sequence) +
    element('NextUpdate/dateTime', nextUpdate.toISOString()) +
    padding;
  const exclusive = 'http://www.w3.org/2001/10/xml-exc-c14n#';
  const signed = new SignedXml({
    privateKey: signer.keyPem,
    publicCert: signer.pem,
    signatureAlgorithm: 'http://www.w3.org/2001/04/xmldsig-more#rsa-sha256',
    canonicalizationAlgorithm: exclusive,
  });
  signed.addReference({
    xpath: '/*',
    isEmptyUri: true,
    digestAlgorithm: 'http://www.w3.org/2001/04/xmlenc#sha256',
    transforms: ['http://www.w3.org/2000/09/xmldsig#enveloped-signature', exclusive],
  });
  signed.computeSignature(
    `<TrustServiceStatusList xmlns="http://uri.etsi.org/02231/v2#">${element('SchemeInformation', scheme)}${element('TrustServiceProviderList', providers.join('\n'))}</TrustServiceStatusList>`,
  );
  return Buffer.from(signed.getSignedXml());
}

function vical(parties, signer, { sequence = 1, nextUpdate = inDays(1) } = {}) {
  const certificateInfos = servicesOf(parties)
    .flat()
    .map(({ certificate }) => ({ certificate: certificate.der, docType: [MDL] }));
  const content = {
    vicalProvider: 'Test',
    date: cborTimeOf(new Date(sequence * 1000)),
    nextUpdate: cborTimeOf(nextUpdate),
    certificateInfos,
  };
  return cbor(coseSign1(cbor(content), signer));
}

export const WRITE_LIST = {
  'etsi-119-602': etsiJson,
  'etsi-119-612': etsiXml,
  vical,
  pem: (certificates) => Buffer.from(certificates.map(({ pem }) => pem).join('')),
};
