import { FormatError, messageOf, quote } from '@svc-trust/encoding';
import type * as Pkcs11 from 'pkcs11js';
import type { Pkcs11Process } from './pkcs11-process';

export interface Pkcs11Options {
  modulePath: string;
  /** May be left out if the module has one token. */
  tokenLabel: string | undefined;
  pin: string;
}

/** A further login could lock the token, for every program that uses it. */
export class PinError extends FormatError {}

const P256_OID = Buffer.from('06082a8648ce3d030107', 'hex');
const POINT_BYTES = 65;

/** A logged-in session. It runs one operation at a time. */
export class Pkcs11Session {
  private privateKeys = new Map<string, Buffer>();

  private constructor(
    private readonly api: typeof Pkcs11,
    private readonly module: Pkcs11Process,
    private readonly handle: Buffer,
  ) {}

  static async open(
    api: typeof Pkcs11,
    module: Pkcs11Process,
    options: Pkcs11Options,
  ): Promise<Pkcs11Session> {
    await module.call('load', options.modulePath);
    await module.call('C_Initialize', { flags: api.CKF_OS_LOCKING_OK });
    const { slot, flags } = await findToken(api, module, options.tokenLabel);
    if (flags & api.CKF_USER_PIN_LOCKED) throw new PinError("the token's user PIN is locked");
    if (flags & api.CKF_USER_PIN_FINAL_TRY)
      throw new PinError(
        "one more wrong PIN would lock the token, so none is tried; log in once with the vendor's tool",
      );
    const handle = await module.call<Buffer>('C_OpenSession', slot, api.CKF_SERIAL_SESSION);
    await module.call('C_Login', handle, api.CKU_USER, options.pin).catch((error: unknown) => {
      const { code = 0 } = error as { code?: number };
      const refusals = [
        api.CKR_PIN_INCORRECT,
        api.CKR_PIN_INVALID,
        api.CKR_PIN_LEN_RANGE,
        api.CKR_PIN_EXPIRED,
        api.CKR_PIN_LOCKED,
      ];
      if (refusals.includes(code)) throw new PinError(`the token refuses the PIN (${messageOf(error)})`);
      if (code !== api.CKR_USER_ALREADY_LOGGED_IN) throw error;
    });
    const session = new Pkcs11Session(api, module, handle);
    session.privateKeys = await session.findKeys(api.CKO_PRIVATE_KEY);
    return session;
  }

  /** The points of the P-256 key pairs, by label. */
  async publicPoints(): Promise<Map<string, Buffer>> {
    const points = new Map<string, Buffer>();
    for (const [label, object] of await this.findKeys(this.api.CKO_PUBLIC_KEY)) {
      // The point comes bare or inside a DER octet string, depending on the vendor.
      if (this.privateKeys.has(label))
        points.set(label, (await this.attribute(object, this.api.CKA_EC_POINT)).subarray(-POINT_BYTES));
    }
    return points;
  }

  async sign(label: string, digest: Buffer): Promise<Buffer> {
    const key = this.privateKeys.get(label);
    if (!key) throw new Error('the key is gone');
    await this.module.call('C_SignInit', this.handle, { mechanism: this.api.CKM_ECDSA }, key);
    return this.module.call<Buffer>('C_Sign', this.handle, digest, Buffer.alloc(64));
  }

  private async findKeys(keyClass: number): Promise<Map<string, Buffer>> {
    const { api, module, handle } = this;
    await module.call('C_FindObjectsInit', handle, [
      { type: api.CKA_CLASS, value: keyClass },
      { type: api.CKA_EC_PARAMS, value: P256_OID },
    ]);
    const objects: Buffer[] = [];
    for (let object; (object = await module.call<Buffer | null>('C_FindObjects', handle));)
      objects.push(object);
    await module.call('C_FindObjectsFinal', handle);
    const keys = new Map<string, Buffer>();
    for (const object of objects) keys.set((await this.attribute(object, api.CKA_LABEL)).toString(), object);
    return keys;
  }

  private async attribute(object: Buffer, type: number): Promise<Buffer> {
    const [found] = await this.module.call<{ value?: Buffer }[]>('C_GetAttributeValue', this.handle, object, [
      { type },
    ]);
    return found?.value ?? Buffer.alloc(0);
  }
}

async function findToken(
  api: typeof Pkcs11,
  module: Pkcs11Process,
  label: string | undefined,
): Promise<{ slot: Buffer; flags: number }> {
  const tokens = [];
  for (const slot of await module.call<Buffer[]>('C_GetSlotList', true)) {
    const info = await module.call<Pkcs11.TokenInfo>('C_GetTokenInfo', slot);
    if (info.flags & api.CKF_TOKEN_INITIALIZED)
      tokens.push({ slot, flags: info.flags, label: info.label.trim() });
  }
  const [token, other] = tokens.filter((candidate) => label === undefined || candidate.label === label);
  if (token && !other) return token;
  throw new FormatError(
    `the token label ${quote(label)} must pick one of the module's tokens, ${quote(tokens.map((one) => one.label))}`,
  );
}
