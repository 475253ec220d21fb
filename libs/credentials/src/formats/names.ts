/** Two names of one format: the second replaced the first. */
export const SD_JWT_VC_FORMATS = ['vc+sd-jwt', 'dc+sd-jwt'] as const;
export type SdJwtVcFormat = (typeof SD_JWT_VC_FORMATS)[number];

export const isSdJwtVcFormat = (name: unknown): name is SdJwtVcFormat =>
  SD_JWT_VC_FORMATS.some((format) => format === name);

export const MDOC_FORMAT = 'mso_mdoc';

/** The formats as queries and issuer metadata name them. */
export const FORMAT_NAMES = [...SD_JWT_VC_FORMATS, MDOC_FORMAT] as const;
export type FormatName = (typeof FORMAT_NAMES)[number];
