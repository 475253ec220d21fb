export interface DigitalRequest {
  protocol: string;
  data: object;
}

/** The verifier has taken the wallet's answer. That may have been a refusal: only the result says. */
export interface Answered {
  /** There if the verification has one. It has the `response_code`, so send the browser there. */
  redirect_uri?: string;
}

/** The verifier has refused the request or the answer. `code` is one of its error codes. */
export class VerifierRefusal extends Error {
  override readonly name = 'VerifierRefusal';

  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }
}

interface DigitalCredentialApi {
  userAgentAllowsProtocol?: (protocol: string) => boolean;
}

const api = (): DigitalCredentialApi | undefined =>
  (globalThis as { DigitalCredential?: DigitalCredentialApi }).DigitalCredential;

async function call(url: string, init?: RequestInit): Promise<unknown> {
  const answer = await fetch(url, init);
  // An accepted answer may have no body, and a proxy's error page is no JSON.
  const body = (await answer.json().catch(() => ({}))) as { error?: string; detail?: string };
  if (answer.ok) return body;
  throw new VerifierRefusal(
    answer.status,
    body.error ?? `http_${answer.status}`,
    body.detail ?? `the verifier answered HTTP ${answer.status}`,
  );
}

/** Those of a verification's requests that this browser can pass to a wallet. Without the API there are none. */
export async function loadRequests(digitalCredentialsUrl: string): Promise<DigitalRequest[]> {
  const digital = api();
  if (!digital) return [];
  const { requests } = (await call(digitalCredentialsUrl)) as { requests: DigitalRequest[] };
  return requests.filter(({ protocol }) => digital.userAgentAllowsProtocol?.(protocol) ?? true);
}

/** Asks the wallet, and passes its answer on. Call it straight from a click, or the browser refuses. */
export async function askWallet(
  digitalCredentialsUrl: string,
  requests: DigitalRequest[],
  signal?: AbortSignal,
): Promise<Answered> {
  const options = { digital: { requests }, mediation: 'required' as const, signal };
  const credential = (await navigator.credentials.get(options)) as DigitalRequest | null;
  if (!credential) throw new DOMException('No wallet answered.', 'NotAllowedError');
  const body = JSON.stringify({ protocol: credential.protocol, data: credential.data });
  return (await call(digitalCredentialsUrl, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
    signal,
  })) as Answered;
}
