import { type Certificate, parseCertificates, readCertificate } from '@svc-trust/crypto';
import { decodeText } from '@svc-trust/encoding';
import { isSecureUrl, parse, readBinaryFile } from '@svc-trust/settings';
import { LIST_FORMATS, type ListSource } from '@svc-trust/trust';
import { fields, parsed } from '@svc-trust/validation';
import * as z from 'zod';

/** PEM, or the path of a file with PEM or DER. */
export function readCertificates(text: string): Certificate[] {
  if (/-----BEGIN|^MI\S{100}/.test(text)) return parseCertificates(text);
  const bytes = readBinaryFile(text.trim());
  const isDer = bytes[0] === 0x30 && (bytes[1] ?? 0) > 0x80;
  return isDer ? [readCertificate(bytes, 'it')] : parseCertificates(decodeText(bytes, 'it'));
}

const names = z.array(z.string().trim().min(1)).min(1).optional();

const list = fields({
  url: parsed((text) => parse.url('https', 'http')(text.trim())).optional(),
  file: z.string().min(1).optional(),
  format: z.enum(LIST_FORMATS),
  certificate: parsed(readCertificates).optional(),
  credential_types: names,
  service_types: names,
  iso_profile: z.boolean().optional(),
  check_revocation: z.boolean().optional(),
}).superRefine(({ url, file, format, certificate, service_types: serviceTypes }, context) => {
  const refuse = (name: string, message: string): void =>
    context.addIssue({ code: 'custom', path: [name], message });
  if ((url === undefined) === (file === undefined)) refuse('url', 'give either url or file');
  if (format !== 'pem' && !certificate) refuse('certificate', "is required: it is that of the list's signer");
  if (format === 'pem' && certificate)
    refuse('certificate', 'a pem list is not signed, so it cannot be checked; leave it out');
  if (format === 'pem' && url && !isSecureUrl(url, true))
    refuse('url', 'a pem list is not signed, so it needs https');
  if (serviceTypes && !format.startsWith('etsi'))
    refuse('service_types', `a ${format} list has none; use credential_types`);
});

export const trustedListsFile = z
  .record(z.string().min(1), list, 'must be an object with each list under its name')
  .transform((lists) =>
    Object.entries(lists).map(([name, given]): ListSource => ({
      name,
      url: given.url,
      file: given.file,
      format: given.format,
      signers: given.certificate ?? [],
      credentialTypes: given.credential_types,
      serviceTypes: given.service_types,
      isoProfile: given.iso_profile,
      checkRevocation: given.check_revocation,
    })),
  );
