import { type ApiError, html, toOAuthDto } from '@svc-trust/http';
import type { Response } from 'express';

/** A person in a browser gets a page, and a program gets JSON. */
export function sendRefusal(res: Response, refusal: ApiError): void {
  const { req } = res;
  if (res.locals.isForBrowser !== true || req.accepts(['json', 'html']) !== 'html') {
    res.json(req.path.startsWith('/management') ? refusal.toDto() : toOAuthDto(refusal));
    return;
  }
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>The sign-in cannot go on</title>
      </head>
      <body>
        <main>
          <h1>The sign-in cannot go on</h1>
          <p>Go back to your wallet, and start again.</p>
          <p>The cause: ${refusal.message} (${refusal.code})</p>
        </main>
      </body>
    </html>`;
  res
    .set('content-security-policy', "default-src 'none'; frame-ancestors 'none'")
    .type('html')
    .send(page.text);
}
