// The REST API of the OpenID Foundation's conformance suite.
import { setTimeout as sleep } from 'node:timers/promises';
import { type JsonObject, messageOf, quote } from '@svc-trust/encoding';

const POLL_MS = 500;
const STEP_WITHIN_MS = 180_000;
const ENDED = ['FINISHED', 'INTERRUPTED'];

export interface LogEntry extends JsonObject {
  src: string;
  msg?: string;
  result?: string;
}

export interface Module {
  testModule: string;
  variant?: JsonObject;
}

/** Our part while the suite waits. It gets the addresses that the suite shows, and how often it has been called before. */
export type Step = (exposed: JsonObject, turn: number, readLog: () => Promise<LogEntry[]>) => Promise<void>;

export interface ModuleResult {
  /** PASSED, REVIEW, WARNING, FAILED or SKIPPED. */
  result: string;
  log: LogEntry[];
}

export class Suite {
  constructor(
    readonly url: string,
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
  ): Promise<{ id: string; modules: Module[] }> {
    const query = new URLSearchParams({ planName, variant: JSON.stringify(variant) });
    return this.call(`api/plan?${query.toString()}`, 'POST', config);
  }

  async runModule(plan: string, { testModule: test, variant }: Module, step: Step): Promise<ModuleResult> {
    const query = new URLSearchParams({ plan, test, ...(variant && { variant: JSON.stringify(variant) }) });
    const { id } = await this.call<{ id: string }>(`api/runner?${query.toString()}`, 'POST');
    const readLog = (): Promise<LogEntry[]> => this.call(`api/log/${id}`);
    const deadline = Date.now() + STEP_WITHIN_MS;
    for (let turn = 0; ;) {
      const { status, result } = await this.call<{ status: string; result: string }>(`api/info/${id}`);
      if (ENDED.includes(status) || Date.now() > deadline)
        return { result: status === 'FINISHED' ? result : 'FAILED', log: await readLog() };
      if (status === 'WAITING')
        await step((await this.call<{ exposed: JsonObject }>(`api/runner/${id}`)).exposed, turn++, readLog);
      await sleep(POLL_MS, undefined, { signal: this.signal });
    }
  }

  /** What went wrong is in the log, whatever the status of the page. */
  async visit(url: string): Promise<void> {
    const page = await fetch(url, { redirect: 'manual', signal: this.deadline() });
    await page.body?.cancel();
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
