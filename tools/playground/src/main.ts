// The playground of the local stack. It acts with no sign-in, so it listens on loopback and serves its own page alone.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOOPBACK, type PlaygroundStack, ROOT } from '@svc-trust/stack';
import { ICON, STYLES } from '@svc-trust/web';
import express from 'express';
import { explainError } from './explain';
import type { ShownCall } from './messages';
import { record, recordFetches } from './recorder';
import { createSteps, type StepHandlers } from './steps';

const { PORT = '', LOCAL_STACK = '' } = process.env;
const HOSTS = [`localhost:${PORT}`, `${LOOPBACK}:${PORT}`];

const stack = JSON.parse(LOCAL_STACK) as PlaygroundStack;
// With the browser API, the page itself talks to the verifier.
const POLICY = `default-src 'self'; img-src 'self' data:; connect-src 'self' ${stack.urls['verifier-oid4vp']}; base-uri 'none'; frame-ancestors 'none'`;
const { steps, close } = createSteps(stack);
const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');
const FILES = {
  '/': ['html', read('tools/playground/page/index.html')],
  '/styles.css': ['css', STYLES + read('tools/playground/page/playground.css')],
  '/main.js': ['js', read('dist/playground-page.js')],
  '/icon.svg': ['svg', ICON],
} as const;

recordFetches();
const app = express().disable('x-powered-by');
app.use(({ headers: { host = '', origin = `http://${host}` } }, res, next) => {
  // Another site's page must not reach it, whether directly or by pointing its own name at this machine.
  if (!HOSTS.includes(host) || origin !== `http://${host}`) {
    res.status(403).type('text').send(`Open the playground at http://localhost:${PORT}.`);
    return;
  }
  res.set({ 'content-security-policy': POLICY, 'x-content-type-options': 'nosniff' });
  next();
});
for (const [path, [type, body]] of Object.entries(FILES))
  app.get(path, (_req, res) => void res.type(type).send(body));
for (const [service, url] of Object.entries(stack.urls))
  app.get(`/go/${service}`, (_req, res) =>
    res.redirect(/portal|sign-in/.test(service) ? url : `${url}/docs`),
  );
app.get('/go/demo-shop', (_req, res) => res.redirect(stack.demoShopUrl ?? '/'));
for (const name of Object.keys(steps) as (keyof StepHandlers)[]) {
  app.post(`/steps/${name}`, express.json({ limit: '1mb' }), async (req, res) => {
    const calls: ShownCall[] = [];
    try {
      res.json({
        result: await record<Promise<unknown>>(calls, () => steps[name](req.body as never)),
        calls,
      });
    } catch (error) {
      res.json({ error: explainError(error), calls });
    }
  });
}
app.listen(Number(PORT), LOOPBACK, (error) => {
  if (error) throw error;
});
process.on('SIGTERM', () => void close().finally(() => process.exit()));
