import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import { FormatError, messageOf, quote } from '@svc-trust/encoding';
import type * as Pkcs11 from 'pkcs11js';
import { verifyAs } from '../algorithms';
import { importPoint } from '../keys/multikey';
import { Pkcs11Process } from './pkcs11-process';
import { PinError, type Pkcs11Options, Pkcs11Session } from './pkcs11-session';
import type { Signer } from './signer';

/** The HSM cannot sign just now. */
export class SignerUnavailableError extends Error {
  override readonly name = 'SignerUnavailableError';
}

// An outage must show as 503 within 5 s. Logging in to a network HSM takes longer than signing.
const SIGN_LIMIT_MS = 2000;
const WAIT_LIMIT_MS = 4000;
const CONNECT_LIMIT_MS = 20_000;
const PROBE_AFTER_IDLE_MS = 10_000;

function within<Result>(ms: number, task: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer within ${ms / 1000} s`)), ms);
    void task.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** A token of an HSM, and its P-256 key pairs. */
export class Pkcs11Token {
  readonly signers = new Map<string, Signer>();
  /** Why the last operation failed. While there is a fault, only `probe` calls the HSM. */
  private fault: Error | undefined;
  private module: Pkcs11Process | undefined;
  private session: Pkcs11Session | undefined;
  private lastOperation: Promise<unknown> = Promise.resolve();
  private lastSuccessAt = performance.now();

  private constructor(
    private readonly api: typeof Pkcs11,
    private readonly options: Pkcs11Options,
  ) {}

  /** Throws a FormatError that says which option is wrong. */
  static async open(options: Pkcs11Options): Promise<Pkcs11Token> {
    const { default: api } = await import('pkcs11js').catch((error: unknown) => {
      throw new FormatError(
        `the optional package pkcs11js is missing; it needs a C++ compiler to install (${messageOf(error)})`,
      );
    });
    const token = new Pkcs11Token(api, options);
    try {
      const points = await within(
        CONNECT_LIMIT_MS,
        token.connect().then((session) => session.publicPoints()),
      );
      for (const [label, point] of points) token.signers.set(label, token.signerFor(label, point));
      return token;
    } catch (error) {
      token.close();
      if (error instanceof FormatError) throw error;
      throw new FormatError(`the PKCS#11 module ${quote(options.modulePath)} answered: ${messageOf(error)}`);
    }
  }

  get isUp(): boolean {
    return !this.fault;
  }

  /** Throws unless the key can sign. It finds an outage while nobody signs, and it ends one. */
  async probe(label: string): Promise<void> {
    await this.inTurn(async () => {
      if (this.fault instanceof PinError)
        throw new Error(`${this.fault.message}; check HSM_USER_PIN, and restart`);
      if (this.fault || performance.now() - this.lastSuccessAt > PROBE_AFTER_IDLE_MS)
        await this.signWithRetry(label, Buffer.alloc(32, 1));
    });
  }

  close(): void {
    this.module?.end('the session is closed');
    this.session = undefined;
  }

  private signerFor(label: string, point: Buffer): Signer {
    const publicKey = importPoint(point, `the key ${quote(label)}`);
    let proven = false;
    const sign = async (data: Buffer): Promise<Buffer> => {
      const signature = await this.sign(label, createHash('sha256').update(data).digest());
      // Only the label ties the two halves together.
      proven ||= verifyAs('ES256', publicKey, data, signature);
      if (!proven) throw new SignerUnavailableError(`the HSM's keys labelled ${quote(label)} are not a pair`);
      return signature;
    };
    return { algorithm: 'ES256', publicKey, sign };
  }

  private async sign(label: string, digest: Buffer): Promise<Buffer> {
    const deadline = performance.now() + WAIT_LIMIT_MS;
    const attempt = (): Promise<Buffer> => {
      if (this.fault) throw this.fault;
      if (performance.now() > deadline) throw new Error('its caller has given up');
      return this.signWithRetry(label, digest);
    };
    try {
      if (this.fault) throw this.fault;
      return await within(WAIT_LIMIT_MS, this.inTurn(attempt));
    } catch (error) {
      throw new SignerUnavailableError(`the HSM cannot sign with ${quote(label)}: ${messageOf(error)}`);
    }
  }

  private inTurn<Result>(operation: () => Promise<Result>): Promise<Result> {
    const result = this.lastOperation.then(operation);
    this.lastOperation = result.catch(() => undefined);
    return result;
  }

  private async signWithRetry(label: string, digest: Buffer): Promise<Buffer> {
    const attempt = async (): Promise<Buffer> => {
      const session = this.session ?? (await within(CONNECT_LIMIT_MS, this.connect()));
      return within(SIGN_LIMIT_MS, session.sign(label, digest));
    };
    const hadSession = this.session !== undefined;
    try {
      // Network HSMs drop idle sessions, so a failure on an old one earns a second try on a new one.
      const signature = await attempt().catch((error: unknown) => {
        if (!hadSession) throw error;
        this.close();
        return attempt();
      });
      [this.fault, this.lastSuccessAt] = [undefined, performance.now()];
      return signature;
    } catch (error) {
      this.close();
      throw (this.fault = error as Error);
    }
  }

  private async connect(): Promise<Pkcs11Session> {
    this.module = new Pkcs11Process(createRequire(import.meta.url).resolve('pkcs11js'));
    return (this.session = await Pkcs11Session.open(this.api, this.module, this.options));
  }
}
