import { createHash } from 'node:crypto';
import { FormatError, messageOf, quote } from '@svc-trust/encoding';
import type * as Pkcs11 from 'pkcs11js';
import { importP256Point } from '../keys/multikey';
import { type Signer, verifySignature } from './signer';

export interface Pkcs11Options {
  modulePath: string;
  /** May be left out if the module has one token. */
  tokenLabel: string | undefined;
  pin: string;
}

/** The module cannot sign just now. A later call opens a new session. */
export class SignerUnavailableError extends Error {
  override readonly name = 'SignerUnavailableError';
}

const P256_OID = Buffer.from('06082a8648ce3d030107', 'hex');
const POINT_BYTES = 65;

/** The P-256 key pairs of a token, by label. Throws a FormatError that says which option is wrong. */
export async function openPkcs11Keys(options: Pkcs11Options): Promise<Map<string, Signer>> {
  const { default: api } = await import('pkcs11js').catch((error: unknown) => {
    throw new FormatError(
      `the optional package pkcs11js is missing; it needs a C++ compiler to install (${messageOf(error)})`,
    );
  });
  try {
    return new Token(api, options).signers();
  } catch (error) {
    if (error instanceof FormatError) throw error;
    throw new FormatError(`the PKCS#11 module ${quote(options.modulePath)} answered: ${messageOf(error)}`);
  }
}

class Token {
  private readonly module: Pkcs11.PKCS11;
  private session: { handle: Buffer; privateKeys: Map<string, Buffer> } | undefined;
  /** A session runs one operation at a time. */
  private lastOperation: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly api: typeof Pkcs11,
    private readonly options: Pkcs11Options,
  ) {
    this.module = new api.PKCS11();
    this.module.load(options.modulePath);
    tolerate(api.CKR_CRYPTOKI_ALREADY_INITIALIZED, () =>
      this.module.C_Initialize({ flags: api.CKF_OS_LOCKING_OK }),
    );
  }

  signers(): Map<string, Signer> {
    const { handle, privateKeys } = this.connect();
    const signers = new Map<string, Signer>();
    for (const [label, object] of this.findKeys(handle, this.api.CKO_PUBLIC_KEY)) {
      if (!privateKeys.has(label)) continue;
      // The point comes bare or inside a DER octet string, depending on the vendor.
      const point = this.attribute(handle, object, this.api.CKA_EC_POINT).subarray(-POINT_BYTES);
      const publicKey = importP256Point(point, `the key ${quote(label)}`);
      let proven = false;
      const sign = async (data: Buffer): Promise<Buffer> => {
        const signature = await this.sign(label, data);
        // Only the label ties the two halves together.
        proven ||= verifySignature(publicKey, data, signature);
        if (!proven)
          throw new SignerUnavailableError(`the HSM's keys labelled ${quote(label)} are not a pair`);
        return signature;
      };
      signers.set(label, { algorithm: 'ES256', publicKey, sign });
    }
    return signers;
  }

  private sign(label: string, data: Buffer): Promise<Buffer> {
    const digest = createHash('sha256').update(data).digest();
    const attempt = async (): Promise<Buffer> => {
      try {
        const { handle, privateKeys } = this.connect();
        const key = privateKeys.get(label);
        if (!key) throw new Error('the key is gone');
        this.module.C_SignInit(handle, { mechanism: this.api.CKM_ECDSA }, key);
        return await this.module.C_SignAsync(handle, digest, Buffer.alloc(64));
      } catch (error) {
        this.disconnect();
        throw new SignerUnavailableError(`the HSM cannot sign with ${quote(label)}: ${messageOf(error)}`);
      }
    };
    // Network HSMs drop idle sessions, so one failure earns a second try on a new session.
    const result = this.lastOperation.then(() => attempt().catch(attempt));
    this.lastOperation = result.catch(() => undefined);
    return result;
  }

  private connect(): NonNullable<Token['session']> {
    if (this.session) return this.session;
    const { api, module, options } = this;
    const handle = module.C_OpenSession(this.findSlot(), api.CKF_SERIAL_SESSION);
    try {
      tolerate(api.CKR_USER_ALREADY_LOGGED_IN, () => module.C_Login(handle, api.CKU_USER, options.pin));
      return (this.session = { handle, privateKeys: this.findKeys(handle, api.CKO_PRIVATE_KEY) });
    } catch (error) {
      module.C_CloseSession(handle);
      throw error;
    }
  }

  private disconnect(): void {
    const { session } = this;
    this.session = undefined;
    try {
      if (session) this.module.C_CloseSession(session.handle);
    } catch {
      // The session is broken already; that is why it is dropped.
    }
  }

  private findSlot(): Buffer {
    const { tokenLabel } = this.options;
    const tokens = this.module
      .C_GetSlotList(true)
      .map((slot) => ({ slot, info: this.module.C_GetTokenInfo(slot) }))
      .filter(({ info }) => info.flags & this.api.CKF_TOKEN_INITIALIZED);
    const matching = tokens.filter(
      ({ info }) => tokenLabel === undefined || info.label.trim() === tokenLabel,
    );
    if (matching.length === 1 && matching[0]) return matching[0].slot;
    const labels = quote(tokens.map(({ info }) => info.label.trim()));
    throw new FormatError(
      `the token label ${quote(tokenLabel)} must pick one of the module's tokens, ${labels}`,
    );
  }

  private findKeys(session: Buffer, keyClass: number): Map<string, Buffer> {
    const { api, module } = this;
    module.C_FindObjectsInit(session, [
      { type: api.CKA_CLASS, value: keyClass },
      { type: api.CKA_EC_PARAMS, value: P256_OID },
    ]);
    const objects: Buffer[] = [];
    for (let object; (object = module.C_FindObjects(session));) objects.push(object);
    module.C_FindObjectsFinal(session);
    return new Map(
      objects.map((object) => [this.attribute(session, object, api.CKA_LABEL).toString(), object]),
    );
  }

  private attribute(session: Buffer, object: Buffer, type: number): Buffer {
    return this.module.C_GetAttributeValue(session, object, [{ type }])[0]?.value ?? Buffer.alloc(0);
  }
}

function tolerate(code: number, call: () => void): void {
  try {
    call();
  } catch (error) {
    if ((error as { code?: number }).code !== code) throw error;
  }
}
