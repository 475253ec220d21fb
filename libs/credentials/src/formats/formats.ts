import type { CredentialFormat } from './format';
import { mdoc } from './mdoc/format';
import type { FormatName } from './names';
import { sdJwtVc } from './sd-jwt-vc/format';

export const FORMATS = {
  'vc+sd-jwt': sdJwtVc,
  'dc+sd-jwt': sdJwtVc,
  mso_mdoc: mdoc,
} satisfies Record<FormatName, CredentialFormat>;
