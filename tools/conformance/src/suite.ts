// The REST API of the OpenID Foundation's conformance suite.
import { setTimeout as sleep } from 'node:timers/promises';
import { type JsonObject, messageOf, quote } from '@svc-trust/encoding';

const POLL_MS = 200;
const STEP_WITHIN_MS = 120_000;
const ENDED = ['FINISHED', 'INTERRUPTED'];

export interface LogEntry extends JsonObject {
  src: string;
  msg?: string;
  result?: string;
}

export interface ModuleResult {
  /** PASSED, REVIEW, WARNING, FAILED or SKIPPED. */
  result: string;
  log: LogEntry[];
}

export class Suite {
  constructor(
    private readonly url: string,
    private readonly token: string | undefined,
    private readonly signal: AbortSignal,
  ) {}

  async version(): Promise<string> {
    const { version, revision } = await this.call<{ version: string; revision: string }>('api/server');
    return `${version} (${revision})`;
  }

  async createPlan(
    planName: string,
    variant: JsonObject,
    config: JsonObject,
  ): Promise<{ id: string; modules: string[] }> {
    const query = new URLSearchParams({ planName, variant: JSON.stringify(variant) });
    const { id, modules } = await this.call<{ id: string; modules: { testModule: string }[] }>(
      `api/plan?${query.toString()}`,
      'POST',
      config,
    );
    return { id, modules: modules.map(({ testModule }) => testModule) };
  }

  /** Runs one module, in which the suite is the wallet that opens the deeplink. */
  async runModule(plan: string, test: string, deeplink: string): Promise<ModuleResult> {
    const { id } = await this.call<{ id: string }>(
      `api/runner?${new URLSearchParams({ plan, test }).toString()}`,
      'POST',
    );
    if ((await this.waitFor(id, ['WAITING', ...ENDED])).status === 'WAITING') {
      const { exposed } = await this.call<{ exposed: { authorization_endpoint: string } }>(
        `api/runner/${id}`,
      );
      // What went wrong is in the log, whatever the status of this page.
      const page = await fetch(exposed.authorization_endpoint + new URL(deeplink).search, {
        redirect: 'manual',
        signal: this.deadline(),
      });
      await page.body?.cancel();
    }
    const { status, result } = await this.waitFor(id, ENDED);
    return {
      result: status === 'FINISHED' ? result : 'FAILED',
      log: await this.call<LogEntry[]>(`api/log/${id}`),
    };
  }

  private async waitFor(id: string, states: string[]): Promise<{ status: string; result: string }> {
    const deadline = Date.now() + STEP_WITHIN_MS;
    for (;;) {
      const info = await this.call<{ status: string; result: string }>(`api/info/${id}`);
      if (states.includes(info.status)) return info;
      if (Date.now() > deadline)
        throw new Error(`The test stays ${info.status}: ${this.url}/log-detail.html?log=${id}`);
      await sleep(POLL_MS, undefined, { signal: this.signal });
    }
  }

  private deadline = (): AbortSignal => AbortSignal.any([this.signal, AbortSignal.timeout(STEP_WITHIN_MS)]);

  private async call<Answer>(path: string, method = 'GET', body?: JsonObject): Promise<Answer> {
    const url = `${this.url}/${path}`;
    const response = await fetch(url, {
      method,
      body: body && JSON.stringify(body),
      headers: {
        'content-type': 'application/json',
        ...(this.token && { authorization: `Bearer ${this.token}` }),
      },
      signal: this.deadline(),
    }).catch((error: unknown) => {
      const cause = messageOf((error as Error).cause ?? error);
      throw new Error(
        `${url} cannot be reached: ${cause}. If its certificate is self-signed, name it in NODE_EXTRA_CA_CERTS.`,
      );
    });
    if (!response.ok) throw new Error(`${url} answered ${response.status}: ${quote(await response.text())}`);
    return (await response.json()) as Answer;
  }
}
