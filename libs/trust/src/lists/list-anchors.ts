import type { Certificate } from '@svc-trust/crypto';
import type { CertificateAnchor } from '../certificates/certificate-source';
import type { ListContent, ListedService } from './list-content';
import type { ListFormat } from './read-list';

/** A trusted list as the operator names it. It has a `url` or a `file`. */
export interface ListSource {
  name: string;
  url?: string;
  file?: string;
  format: ListFormat;
  signers: readonly Certificate[];
  credentialTypes?: readonly string[];
  serviceTypes?: readonly string[];
  isoProfile?: boolean;
  checkRevocation?: boolean;
}

// The last step of a status URI. Any other status, known or not, ends the trust.
const ACTIVE = ['granted', 'recognized', 'recognised', 'recognisedatnationallevel', 'notified'];

const FOR_STATUS = /\/revocation$/;
// Wallets, verifiers, time stamps and the like are on such lists too, and are no issuers unless the operator says so.
const NOT_ISSUING =
  /\/revocation$|\/svctype\/(walletsolution|wrpac|wrprc|register|tsa|certstatus|eds|pses|qesvalidation)(\/|$)/;

/** Pilot lists spell the URIs with https or a final slash. */
const plain = (uri = ''): string =>
  uri
    .toLowerCase()
    .replace(/^https?:/, '')
    .replace(/\/$/, '');

const isActive = ({ status }: ListedService): boolean =>
  status === undefined || ACTIVE.includes(plain(status).replace(/^.*\//, ''));

export function anchorsOf({ services }: ListContent, source: ListSource): CertificateAnchor[] {
  const { name, url, serviceTypes, credentialTypes: allowed, isoProfile, checkRevocation = true } = source;
  const active = services.filter(isActive);
  const issues = ({ type }: ListedService): boolean =>
    serviceTypes ? serviceTypes.map(plain).includes(plain(type)) : !NOT_ISSUING.test(plain(type));
  const forStatus = active.filter(({ type }) => FOR_STATUS.test(plain(type)));
  return active.filter(issues).flatMap(({ party, certificates, credentialTypes: listed }) =>
    certificates.map((certificate) => ({
      certificate,
      credentialTypes: listed?.filter((type) => allowed?.includes(type) ?? true) ?? allowed,
      isoProfile,
      checkRevocation,
      statusAnchors: forStatus
        .filter((service) => service.party === party)
        .flatMap((service) => service.certificates),
      listedIn: url ? [name, url] : [name],
    })),
  );
}
