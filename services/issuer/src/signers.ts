import type { DidSigner } from '@svc-trust/crypto';
import type { ResolverOptions } from '@svc-trust/did';
import { quote } from '@svc-trust/encoding';
import { type ApiError, invalidRequest, unavailable } from '@svc-trust/http';
import {
  checkOverriddenKey,
  checkPublishedKeys,
  type ConfiguredKey,
  KeyRing,
  openCertifiedSigner,
  overrideIdentity,
  type OwnSigner,
  reportDaysLeft,
  toDidSigner,
  unknownKeyId,
} from '@svc-trust/identities';
import type { ServiceContext } from '@svc-trust/service';
import { parse } from '@svc-trust/settings';
import type { Signing } from '@svc-trust/status-lists';
import { fields, parsed } from '@svc-trust/validation';
import * as z from 'zod';
import type { Config } from './config';

export const configurationOverride = fields({
  issuer_did: parsed(parse.did).optional(),
  verification_method: parsed(parse.verificationMethod).optional(),
  key_id: z.string().min(1).optional(),
  key_pin: z.string().optional().describe('It has no effect: HSM_USER_PIN opens all keys.'),
}).meta({ id: 'SigningOverride' });

export const noOverride = (): ApiError =>
  invalidRequest("configuration_override: it chooses among a DID's keys, and here the certificate signs");

/** Signs for one purpose, with the configured key or with the one that an override chose. */
export class SignerChoice {
  constructor(
    readonly configured: DidSigner,
    private readonly keyRing: KeyRing,
    private readonly registries: ResolverOptions,
  ) {}

  /** Checks a request's override now, so that a wallet does not meet the mistake later. */
  async choose(override: z.infer<typeof configurationOverride> = {}): Promise<Signing> {
    const { issuer_did: givenDid, verification_method: givenKid, key_id: keyId } = override;
    if (!givenDid && !givenKid && !keyId) return { did: this.configured.did };
    if (keyId && !this.keyRing.signers.has(keyId)) {
      throw unknownKeyId(keyId, [...this.keyRing.signers.keys()]);
    }
    const signing = { ...overrideIdentity(this.configured, { did: givenDid, kid: givenKid }), keyId };
    const { publicKey } = this.signerFor(signing).signer;
    await checkOverriddenKey({ ...signing, publicKey, purposes: ['assertionMethod'] }, this.registries);
    // Where the key comes from the settings its name must too, or a rotation would part the two.
    const followsSettings = !keyId && signing.kid === this.signerFor({ did: signing.did }).kid;
    return followsSettings ? { did: signing.did } : signing;
  }

  signerFor({ did, kid, keyId }: Signing): DidSigner {
    const signer = keyId === undefined ? this.configured.signer : this.keyRing.signers.get(keyId);
    if (!signer) throw unavailable(`the key ${quote(keyId)} is no longer in the issuer's key ring`);
    return { ...overrideIdentity(this.configured, { did, kid }), signer };
  }
}

export interface Signers {
  did: { credential: SignerChoice; statusList: SignerChoice } | undefined;
  certificate: OwnSigner | undefined;
  keyRing: KeyRing;
}

/** For what was stored when the settings still named this identity. */
export function present<Identity>(identity: Identity | undefined, setting: string): Identity {
  if (identity) return identity;
  throw unavailable(`the issuer cannot sign this, because ${setting} is no longer set`);
}

export function configuredKeys(
  settings: Config,
  did: string,
  keyRing: KeyRing,
): [credential: ConfiguredKey, statusList: ConfiguredKey] {
  const common = { did, purposes: ['assertionMethod'] } as const;
  const credential: ConfiguredKey = {
    ...common,
    ...keyRing.main(['SDJWT_KEY', settings.SDJWT_KEY], ['HSM_KEY_ID', settings.HSM_KEY_ID]),
    kid: settings.DID_SDJWT_VERIFICATION_METHOD ?? '',
    methodSetting: 'DID_SDJWT_VERIFICATION_METHOD',
  };
  const statusLabel = settings.HSM_STATUS_KEY_ID ?? settings.HSM_KEY_ID;
  const statusList: ConfiguredKey = {
    ...common,
    ...keyRing.main(['STATUS_LIST_KEY', settings.STATUS_LIST_KEY], ['HSM_STATUS_KEY_ID', statusLabel]),
    kid: settings.DID_STATUS_LIST_VERIFICATION_METHOD ?? '',
    methodSetting: 'DID_STATUS_LIST_VERIFICATION_METHOD',
  };
  return [credential, statusList];
}

export async function openSigners(context: ServiceContext<Config>): Promise<Signers> {
  const { settings, registries } = context;
  const keyRing = await KeyRing.open(settings, context);
  const certificate = openCertifiedSigner(settings, keyRing);
  if (certificate) reportDaysLeft(context, certificate.chain);
  if (!settings.ISSUER_ID) return { did: undefined, certificate, keyRing };
  const [credential, statusList] = configuredKeys(settings, settings.ISSUER_ID, keyRing);
  await checkPublishedKeys(context, [credential, statusList]);
  const did = {
    credential: new SignerChoice(toDidSigner(credential), keyRing, registries),
    statusList: new SignerChoice(toDidSigner(statusList), keyRing, registries),
  };
  return { did, certificate, keyRing };
}
