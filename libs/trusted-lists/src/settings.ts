import { defaulted, parse, type ValuesOf } from '@svc-trust/settings';

export const refreshSettings = {
  TRUST_REFRESH_INTERVAL_SEC: defaulted(
    parse.integer(1, 86_400),
    '300',
    'How often trusted lists and CRLs are read again. Towards their next update it is more often.',
  ),
};

export type RefreshValues = ValuesOf<typeof refreshSettings>;
