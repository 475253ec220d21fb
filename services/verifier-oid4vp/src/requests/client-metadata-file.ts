import { DEVICE_MAC_ALGORITHM, isSdJwtVcFormat, MDOC_FORMAT } from '@svc-trust/credentials';
import { CONTENT_ENCRYPTIONS, JWS_ALGORITHMS, KEY_AGREEMENT, MDOC_ALGORITHMS } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { isLanguageTag, openFields, Warnings } from '@svc-trust/validation';
import * as z from 'zod';

/** These stand for the verifier's DID, which a request can override. */
export const DID_PLACEHOLDERS = ['client-id', 'VERIFIER_DID'];

const ALGORITHM_LISTS = ['sd-jwt_alg_values', 'kb-jwt_alg_values', 'alg'] as const;
const names = z.array(z.string()).optional();
const numbers = z.array(z.int('must be a COSE number, such as -7 for ES256')).optional();

const MDOC_SIGNATURES = Object.values(MDOC_ALGORITHMS).flat();
export const DEFAULT_MDOC_LISTS = {
  issuerauth_alg_values: MDOC_SIGNATURES,
  deviceauth_alg_values: MDOC_SIGNATURES,
};

const formats = z.record(
  z.string(),
  openFields({
    'sd-jwt_alg_values': names,
    'kb-jwt_alg_values': names,
    alg: names,
    issuerauth_alg_values: numbers,
    deviceauth_alg_values: numbers,
  }),
);
type Formats = z.infer<typeof formats>;

const givenFile = openFields({
  client_id: z.string().min(1).optional(),
  client_name: z.string().optional(),
  logo_uri: z.string().optional(),
  version: z.string().optional(),
  vp_formats: formats.optional(),
  vp_formats_supported: formats.optional(),
  jwks: z
    .looseObject({
      keys: z.array(
        z.looseObject({ d: z.never({ error: 'a private key must not be published' }).optional() }),
      ),
    })
    .optional(),
  encrypted_response_enc_values_supported: names,
});

export type ClientMetadataFile = z.infer<typeof givenFile>;

/** The file, less what would promise wallets more than the verifier does. */
export const clientMetadataFile = givenFile.transform((given) => {
  const warnings = new Warnings();
  const file = { ...given };
  for (const name of ['vp_formats', 'vp_formats_supported'] as const) {
    if (given[name]) file[name] = verifiedFormats(given[name], warnings.at(name));
  }
  checkEncryption(file, warnings);
  for (const name of Object.keys(file)) {
    const tag = name.split('#')[1];
    if (tag !== undefined && !isLanguageTag(tag))
      warnings
        .at(name)
        .add('what follows "#" is no language tag, such as de-CH, so wallets may pass it over');
  }
  const shown: ClientMetadataFile = Object.fromEntries(
    Object.entries(file).filter(([, value]) => value !== undefined),
  );
  return { file: shown, warnings: warnings.all };
});

function verifiedFormats(given: Formats, warnings: Warnings): Formats | undefined {
  const kept: Formats = {};
  for (const [format, lists] of Object.entries(given)) {
    if (format === MDOC_FORMAT) {
      kept[format] = verifiedMdocLists(lists, warnings.at(format));
      continue;
    }
    // Early files list the algorithms of SD-JWTs under the format jwt_vp.
    if (!isSdJwtVcFormat(format) && format !== 'jwt_vp') {
      warnings.at(format).add('this format is not verified, so wallets are not shown it');
      continue;
    }
    const narrowed = (kept[format] = { ...lists });
    for (const list of ALGORITHM_LISTS.filter((name) => lists[name])) {
      narrowed[list] = warnings.at(format, list).keepSupported(lists[list], JWS_ALGORITHMS, ['ES256']);
      if (!narrowed[list].includes('ES256'))
        warnings.at(format, list).add('it lacks ES256, which is accepted anyway');
    }
  }
  return Object.keys(kept).length > 0 ? kept : undefined;
}

function verifiedMdocLists(given: Formats[string], warnings: Warnings): Formats[string] {
  const verified = {
    ...DEFAULT_MDOC_LISTS,
    deviceauth_alg_values: [...MDOC_SIGNATURES, DEVICE_MAC_ALGORITHM],
  };
  const kept = { ...given };
  for (const list of ['issuerauth_alg_values', 'deviceauth_alg_values'] as const)
    kept[list] &&= warnings.at(list).keepSupported(given[list], verified[list], MDOC_ALGORITHMS.ES256);
  return kept;
}

function checkEncryption(file: ClientMetadataFile, warnings: Warnings): void {
  const list = 'encrypted_response_enc_values_supported';
  file[list] &&= warnings.at(list).keepSupported(file[list], CONTENT_ENCRYPTIONS);
  if (file.jwks?.keys.length)
    warnings
      .at('jwks')
      .add('no answer is decrypted with these keys; each direct_post.jwt request has a key of its own');
  // Drafts of OpenID4VP name one algorithm each.
  const single: Record<string, readonly unknown[]> = {
    authorization_encrypted_response_alg: [KEY_AGREEMENT],
    authorization_encrypted_response_enc: CONTENT_ENCRYPTIONS,
    authorization_signed_response_alg: [],
  };
  for (const [name, supported] of Object.entries(single)) {
    if (file[name] === undefined || supported.includes(file[name])) continue;
    warnings.at(name).add(`${quote(file[name])} is not supported, so wallets are not shown it`);
    file[name] = undefined;
  }
}
