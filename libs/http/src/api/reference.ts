import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { Router } from '../router';
import { type Api, openApiOf } from './openapi';

const POLICY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

// Without validatorUrl: null, the page would send the document's address to a third party.
const START =
  "SwaggerUIBundle({ url: '/openapi.json', dom_id: 'main', validatorUrl: null, deepLinking: true });";

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>API reference – SVC Trust</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/docs/swagger-ui.css">
<main></main>
<script src="/docs/swagger-ui-bundle.js"></script>
<script src="/docs/start.js"></script>`;

/**
 * Serves an OpenAPI document, and a page for it that needs no other server. No ingress exposes these paths.
 * `exampleValues` has what this installation puts in the place of the examples' placeholders.
 */
export function serveApiReference(
  app: Router,
  api: Api,
  exampleValues: ReadonlyMap<unknown, string | undefined> = new Map(),
): void {
  let document: string | undefined;
  app.get('/openapi.json', (_req, res) => {
    document ??= JSON.stringify(openApiOf(api), (_name, value: unknown) => exampleValues.get(value) ?? value);
    res.type('json').send(document);
  });
  app.get('/docs', (_req, res) => void res.set('content-security-policy', POLICY).type('html').send(PAGE));
  app.get('/docs/start.js', (_req, res) => void res.type('js').send(START));
  for (const file of ['swagger-ui.css', 'swagger-ui-bundle.js']) {
    // Read at each request, so that a service does not hold megabytes for a page that is seldom opened.
    app.get(`/docs/${file}`, async (_req, res) => {
      res.type(file).send(await readFile(createRequire(import.meta.url).resolve(`swagger-ui-dist/${file}`)));
    });
  }
}
