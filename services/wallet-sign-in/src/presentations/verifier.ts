import {
  ApiRefusal,
  type NewVerification,
  type Verification,
  verifierClient,
  type VerifierClient,
} from '@svc-trust/client';
import type { Fetch } from '@svc-trust/did';
import { ApiError } from '@svc-trust/http';
import { openCollection, type StoredDocument } from '@svc-trust/stores';
import { answerOf, ignoreStatus, PageRefusal, transportOver } from '@svc-trust/web';
import type { Collection, Db } from 'mongodb';
import type { Config } from '../config';
import { t } from '../messages';
import { SignInFailed } from './failures';

const answer = answerOf('the verifier');
const ERASED_AT_ONCE = 500;

export function verifierOf(settings: Config, fetch: Fetch): VerifierClient {
  const {
    VERIFIER_OAUTH_TOKEN_URL: tokenUrl,
    VERIFIER_OAUTH_CLIENT_ID: clientId = '',
    VERIFIER_OAUTH_CLIENT_SECRET: clientSecret = '',
    VERIFIER_OAUTH_PARAMETERS: parameters,
  } = settings;
  return verifierClient({
    url: settings.VERIFIER_URL,
    apiKey: settings.VERIFIER_API_KEY?.[0],
    oauth: tokenUrl === undefined ? undefined : { tokenUrl, clientId, clientSecret, parameters },
    transport: transportOver(fetch),
  });
}

/** Under a verification's id. Whatever becomes of its page, it is erased then, with any claims in it. */
interface Erasure extends StoredDocument {
  dueAt: Date;
}

/** The verifications that this service has asked for. */
export class Verifications {
  /** As of the last `probe`. */
  isUp = false;

  private constructor(
    private readonly client: VerifierClient,
    private readonly erasures: Collection<Erasure>,
  ) {}

  static async open(db: Db, client: VerifierClient): Promise<Verifications> {
    return new Verifications(client, await openCollection(db, 'sign_in_erasures', [{ key: { dueAt: 1 } }]));
  }

  async create(body: NewVerification, eraseAt: Date): Promise<Verification> {
    const created = await answer(this.client.createVerification(body)).catch((error: unknown) => {
      throw error instanceof ApiError && error.status < 500
        ? new SignInFailed('misconfigured', error.message)
        : error;
    });
    await this.erasures.insertOne({ _id: created.id, formatVersion: 1, dueAt: eraseAt });
    return created;
  }

  /** Undefined once it has expired. */
  read(id: string, responseCode?: string): Promise<Verification | undefined> {
    const call = this.client.getVerification(id, { response_code: responseCode }).catch((error: unknown) => {
      const isWrong = error instanceof ApiRefusal && error.code === 'invalid_response_code';
      throw isWrong ? new PageRefusal(403, 'invalid_response_code', t('refusal.wrongCode')) : error;
    });
    return answer(call).catch(ignoreStatus(404));
  }

  /** What fails now is erased when it is due. */
  async erase(ids: readonly string[]): Promise<void> {
    await Promise.allSettled(ids.map((id) => this.eraseOne(id)));
  }

  async eraseDue(signal: AbortSignal): Promise<void> {
    let due: Erasure[];
    do {
      due = await this.erasures.find({ dueAt: { $lte: new Date() } }, { limit: ERASED_AT_ONCE }).toArray();
      for (const { _id } of due) if (!signal.aborted) await this.eraseOne(_id);
    } while (due.length === ERASED_AT_ONCE && !signal.aborted);
  }

  async probe(): Promise<void> {
    try {
      await this.client.listVerifications({ reference: 'none', size: 1 });
      this.isUp = true;
    } catch (error) {
      this.isUp = false;
      throw error;
    }
  }

  private async eraseOne(_id: string): Promise<void> {
    await answer(this.client.deleteVerification(_id)).catch(ignoreStatus(404));
    await this.erasures.deleteOne({ _id });
  }
}
