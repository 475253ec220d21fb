import { SD_JWT_VC_FORMATS } from '@svc-trust/credentials';
import type { StatementFormat } from '@svc-trust/trust';

export const FORMAT_NAMES = [...SD_JWT_VC_FORMATS, 'ldp_vc'] as const;

export const formatOf = (name: string): StatementFormat => (name === 'ldp_vc' ? name : 'vc+sd-jwt');
