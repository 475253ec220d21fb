import type { CredentialFormat } from './format';
import type { FormatName } from './names';
import { sdJwtVc } from './sd-jwt-vc/format';

export const FORMATS: Record<FormatName, CredentialFormat> = {
  'vc+sd-jwt': sdJwtVc,
  'dc+sd-jwt': sdJwtVc,
};
