import type { CommonValues } from '@svc-trust/settings';
import type { RequestHandler } from 'express';

/** For wallet-facing routes and public reads. They use no cookies, so credentials are never allowed. */
export function allowBrowsers({
  settings,
}: {
  settings: Pick<CommonValues, 'CORS_ALLOWED_ORIGINS'>;
}): RequestHandler {
  const origins = settings.CORS_ALLOWED_ORIGINS;
  const anyOrigin = origins.includes('*');
  return (req, res, next) => {
    const { origin } = req.headers;
    if (!anyOrigin) res.vary('Origin');
    if (anyOrigin || (origin !== undefined && origins.includes(origin))) {
      res.setHeader('access-control-allow-origin', anyOrigin ? '*' : String(origin));
      if (origin)
        res.setHeader('access-control-expose-headers', 'DPoP-Nonce, ETag, Retry-After, WWW-Authenticate');
    }
    if (req.method !== 'OPTIONS') {
      next();
      return;
    }
    res.set({
      'access-control-allow-methods': 'GET, POST',
      'access-control-allow-headers': req.headers['access-control-request-headers'] ?? 'Content-Type',
      'access-control-max-age': '7200',
    });
    res.status(204).end();
  };
}
