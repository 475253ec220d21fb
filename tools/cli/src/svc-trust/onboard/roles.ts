import { type Identity, issuerSettings, trustListSettings, verifierSettings } from '@svc-trust/client';
import type { Entries } from './destination';

interface Role {
  /** The setting that holds the role's DID. */
  didSetting: string;
  settingsOf(identity: Identity, registryUrl: string, externalUrl: string | undefined): Entries;
}

export const ROLES = {
  issuer: { didSetting: 'ISSUER_ID', settingsOf: issuerSettings },
  verifier: {
    didSetting: 'VERIFIER_DID',
    settingsOf: (identity, _registryUrl, externalUrl) => verifierSettings(identity, externalUrl).wallet,
  },
  'trust-anchor': { didSetting: 'TRUST_ANCHOR_DID', settingsOf: trustListSettings },
} satisfies Record<string, Role>;

export type RoleName = keyof typeof ROLES;
