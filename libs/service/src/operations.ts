import type { RequestListener, ServerResponse } from 'node:http';
import { messageOf } from '@svc-trust/encoding';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { Dependency } from './context';

/** Health and metrics, for a port that no ingress exposes. */
export class Operations {
  phase: 'starting' | 'ready' | 'draining' = 'starting';
  readonly metrics = new Registry();
  readonly dependencies = new Map<string, Dependency>();

  constructor(service: string) {
    this.metrics.setDefaultLabels({ service });
    collectDefaultMetrics({ register: this.metrics, eventLoopMonitoringPrecision: 100 });
    const up: Gauge = new Gauge({
      name: 'svc_dependency_up',
      help: 'Whether a store or another dependency can be used',
      labelNames: ['dependency'],
      registers: [this.metrics],
      collect: async () => {
        for (const { name, isUp } of await this.probe()) up.set({ dependency: name }, Number(isUp));
      },
    });
  }

  readonly handler: RequestListener = (req, res) => {
    const path = (req.url ?? '').replace(/\/?(\?.*)?$/, '');
    this.answer(path, res).catch((error: unknown) => sendJson(res, 500, { error: messageOf(error) }));
  };

  private async answer(path: string, res: ServerResponse): Promise<void> {
    // Liveness asks no store: restarting a service does not fix one.
    if (path === '/health/live') {
      sendJson(res, 200, { status: 'live' });
      return;
    }
    if (path === '/health/ready') return this.answerReadiness(res);
    if (path !== '/metrics') {
      sendJson(res, 404, { paths: ['/health/live', '/health/ready', '/metrics'] });
      return;
    }
    const text = await this.metrics.metrics();
    res.writeHead(200, { 'content-type': this.metrics.contentType }).end(text);
  }

  private async answerReadiness(res: ServerResponse): Promise<void> {
    if (this.phase !== 'ready') {
      sendJson(res, 503, { status: this.phase });
      return;
    }
    const probes = await this.probe();
    const ready = probes.every(({ isUp, essential }) => isUp || !essential);
    const dependencies = Object.fromEntries(probes.map(({ name, isUp }) => [name, isUp ? 'up' : 'down']));
    sendJson(res, ready ? 200 : 503, { status: ready ? 'ready' : 'unready', dependencies });
  }

  private probe(): Promise<{ name: string; essential: boolean; isUp: boolean }[]> {
    return Promise.all(
      [...this.dependencies].map(async ([name, dependency]) => ({
        name,
        essential: dependency.essential,
        isUp: await Promise.resolve(dependency.isUp()).catch(() => false),
      })),
    );
  }
}

function sendJson(res: ServerResponse, status: number, body: object): void {
  res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
