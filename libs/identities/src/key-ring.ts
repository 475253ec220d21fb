import type { KeyObject } from 'node:crypto';
import { createKeySigner, Pkcs11Token, type Signer } from '@svc-trust/crypto';
import { absoluteKid, didOfKid } from '@svc-trust/did';
import { FormatError, messageOf, parseJsonObject, quote } from '@svc-trust/encoding';
import type { ServiceContext } from '@svc-trust/service';
import {
  defaulted,
  optional,
  parse,
  type Parser,
  type Rule,
  secret,
  SettingsError,
  type ValuesOf,
} from '@svc-trust/settings';

const HSM_PROBE_PAUSE_MS = 1000;

const keyRing: Parser<Map<string, KeyObject>> = (text) => {
  const entries = Object.entries(parseJsonObject(text, 'the key ring')).map(
    ([id, key]): [string, KeyObject] => {
      try {
        return [id, parse.signingKey(typeof key === 'string' ? key : JSON.stringify(key))];
      } catch (error) {
        throw new FormatError(`the key ${quote(id)}: ${messageOf(error)}`);
      }
    },
  );
  return new Map(entries);
};

/** The settings of every service that signs. */
export const signingSettings = {
  SIGNING_KEY_MANAGEMENT_METHOD: defaulted(
    parse.oneOf(['key', 'pkcs11']),
    'key',
    'Where signing keys live: key (in the settings) or pkcs11 (in an HSM).',
  ),
  SIGNING_KEY_RING: secret(
    optional(keyRing, 'Further keys for configuration_override: a JSON object of key_id to PEM or JWK.'),
  ),
  HSM_MODULE_PATH: optional(parse.text, "For pkcs11: the path of the vendor's PKCS#11 library."),
  HSM_TOKEN_LABEL: optional(parse.text, "For pkcs11: the token's label, if the module has more than one."),
  HSM_USER_PIN: secret(optional(parse.text, "For pkcs11: the token's user PIN.")),
  HSM_KEY_ID: optional(parse.text, 'For pkcs11: the label of the P-256 key pair that signs.'),
};

type SigningValues = ValuesOf<typeof signingSettings> & { HSM_X509_KEY_ID?: string };

/** `pemSettings` hold the service's keys when there is no HSM. */
export function signingRule<Name extends string>(
  ...pemSettings: Name[]
): Rule<ValuesOf<typeof signingSettings> & Record<Name, unknown>> {
  return (values, isGiven) => {
    const method: string | undefined = values.SIGNING_KEY_MANAGEMENT_METHOD;
    if (method === 'pkcs11') {
      return (['HSM_MODULE_PATH', 'HSM_USER_PIN', 'HSM_KEY_ID'] as const)
        .filter((name) => !isGiven(name))
        .map((name) => ({ detail: `${name}: not set`, remedy: signingSettings[name].help }));
    }
    return pemSettings
      .filter((name) => method === 'key' && !isGiven(name))
      .map((name) => ({
        detail: `${name}: not set`,
        remedy: `Give a P-256 private key as PEM or JWK, or its path in ${name}_FILE.`,
      }));
  };
}

export function methodBelongsTo<Method extends string, Did extends string>(
  methodSetting: Method,
  didSetting: Did,
): Rule<Record<Method | Did, string | undefined>> {
  return (values) => {
    const [kid, did]: (string | undefined)[] = [values[methodSetting], values[didSetting]];
    if (!kid || !did || didOfKid(absoluteKid(kid, did)) === did) return [];
    return [
      {
        detail: `${methodSetting}: ${quote(kid)} is not a key of ${didSetting}`,
        remedy: `It must be <${didSetting}>#<key name>.`,
      },
    ];
  };
}

/** The keys that a service can sign with: those of SIGNING_KEY_RING, or of the HSM's token. */
export class KeyRing {
  private constructor(
    readonly signers: ReadonlyMap<string, Signer>,
    private readonly inHsm: boolean,
  ) {}

  /** With `lifetime`, the HSM becomes a dependency of the service. */
  static async open(
    settings: SigningValues,
    lifetime?: Pick<ServiceContext, 'watch' | 'repeat' | 'onStop'>,
  ): Promise<KeyRing> {
    if (settings.SIGNING_KEY_MANAGEMENT_METHOD === 'key') {
      const keys = [...(settings.SIGNING_KEY_RING ?? [])];
      return new KeyRing(new Map(keys.map(([id, key]) => [id, createKeySigner(key)])), false);
    }
    const {
      HSM_MODULE_PATH: modulePath = '',
      HSM_TOKEN_LABEL: tokenLabel,
      HSM_USER_PIN: pin = '',
    } = settings;
    try {
      const token = await Pkcs11Token.open({ modulePath, tokenLabel, pin });
      lifetime?.onStop(() => token.close());
      lifetime?.watch('hsm', { essential: true, isUp: () => token.isUp });
      lifetime?.repeat('signing with the HSM', HSM_PROBE_PAUSE_MS, () =>
        token.probe(settings.HSM_KEY_ID ?? settings.HSM_X509_KEY_ID ?? ''),
      );
      return new KeyRing(token.signers, true);
    } catch (error) {
      throw new SettingsError([
        {
          detail: `HSM_*: ${messageOf(error)}`,
          remedy: 'Check HSM_MODULE_PATH, HSM_TOKEN_LABEL and HSM_USER_PIN.',
        },
      ]);
    }
  }

  /** One of the service's own keys, with the name of the setting that chose it. */
  main(
    pem: [setting: string, key: KeyObject | undefined],
    hsm: [setting: string, label: string | undefined],
  ): NamedSigner {
    const [pemSetting, key] = pem;
    if (!this.inHsm && key) return { setting: pemSetting, signer: createKeySigner(key) };
    const [setting, label = ''] = hsm;
    const signer = this.signers.get(label);
    if (signer) return { setting, signer };
    const labels = quote([...this.signers.keys()]);
    throw new SettingsError([
      {
        detail: `${setting}: the token has no P-256 key pair labelled ${quote(label)}`,
        remedy: `It has ${labels}.`,
      },
    ]);
  }
}

export interface NamedSigner {
  setting: string;
  signer: Signer;
}
