// Registers a query with the Swiss government's registry, or with our trust list, which has the same route.
import type { Fetch, FetchAnswer, FetchRequest } from '@svc-trust/did';
import { FormatError, type JsonObject } from '@svc-trust/encoding';
import {
  describeAnswer,
  invalidRequest,
  MAX_BODY_BYTES,
  objectIn,
  type RegistryCredentials,
  type RegistryTokens,
} from '@svc-trust/http';
import * as z from 'zod';
import type { Config } from '../config';

const submission = z.object({
  id: z.string().regex(/^[\w-]+$/),
  status: z.string(),
  publicationResult: z.object({ jwt: z.string() }).nullish(),
});

/** Without a token, it is still being published. */
export interface Submission {
  id: string;
  token: string | undefined;
}

/** The registry will never publish this submission. */
export class SubmissionFailed extends FormatError {}

export function credentialsIn(settings: Config): RegistryCredentials | undefined {
  const {
    TRUST_AUTHORING_TOKEN_URL: tokenUrl,
    TRUST_AUTHORING_CUSTOMER_KEY: customerKey,
    TRUST_AUTHORING_CUSTOMER_SECRET: customerSecret,
    TRUST_AUTHORING_BOOTSTRAP_REFRESH_TOKEN: refreshToken,
  } = settings;
  if (!tokenUrl || !customerKey || !customerSecret) return undefined;
  return { settingPrefix: 'TRUST_AUTHORING', tokenUrl, customerKey, customerSecret, refreshToken };
}

export class AuthoringApi {
  readonly url: string;

  constructor(
    baseUrl: string,
    private readonly fetch: Fetch,
    private readonly access: RegistryTokens | string | undefined,
  ) {
    this.url = `${baseUrl}/api/v1/trust/vqps-submissions`;
  }

  /** It does not ask the registry to wait: after a timeout, nobody would know the submission's id. */
  async submit(fields: JsonObject): Promise<Submission> {
    const body = JSON.stringify({ ...fields, waitForPublication: false });
    const answer = await this.call(this.url, { method: 'POST', body });
    if (answer.status === 400)
      throw invalidRequest(`verification_purpose: the trust registry answered ${describeAnswer(answer)}`);
    return this.read(answer);
  }

  async poll(id: string): Promise<Submission> {
    return this.read(await this.call(`${this.url}/${id}`, {}));
  }

  private read(answer: FetchAnswer): Submission {
    const { data } = submission.safeParse(objectIn(answer));
    const refusal = `${this.url} answered ${describeAnswer(answer)}`;
    if (answer.status === 404 || answer.status === 422 || data?.status === 'PUBLICATION_FAILED')
      throw new SubmissionFailed(answer.status < 300 ? 'the trust registry could not publish it' : refusal);
    if (answer.status < 300 && data) return { id: data.id, token: data.publicationResult?.jwt };
    throw new FormatError(
      answer.status === 401 ? `${refusal}; check the TRUST_AUTHORING_* settings` : refusal,
    );
  }

  private call(url: string, request: Pick<FetchRequest, 'method' | 'body'>): Promise<FetchAnswer> {
    const send = (token: string | undefined): Promise<FetchAnswer> =>
      this.fetch(url, {
        ...request,
        headers: {
          accept: 'application/json',
          ...(request.body && { 'content-type': 'application/json' }),
          ...(token && { authorization: `Bearer ${token}` }),
        },
        maxBytes: MAX_BODY_BYTES,
      });
    return typeof this.access === 'object' ? this.access.authorize(send) : send(this.access);
  }
}
