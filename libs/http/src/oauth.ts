import type { Request } from 'express';
import type * as z from 'zod';
import { readForm } from './body';
import { ApiError, invalidRequest } from './errors';

/** The `Authorization` header, with its scheme in lower case. */
export function authorizationOf(req: Request): { scheme: string; value: string } | undefined {
  const [, scheme, value] = /^([a-z]+) +(\S+)$/i.exec(req.headers.authorization ?? '') ?? [];
  return scheme && value ? { scheme: scheme.toLowerCase(), value } : undefined;
}

/** RFC 6750 section 3. */
export function invalidToken(detail: string, scheme = 'Bearer'): ApiError {
  return new ApiError(401, 'invalid_token', detail, {
    'www-authenticate': `${scheme} error="invalid_token"`,
  });
}

export function bearerTokenOf(req: Request, what: string): string {
  const authorization = authorizationOf(req);
  if (authorization?.scheme === 'bearer') return authorization.value;
  throw new ApiError(401, 'unauthorized', `send the header Authorization: Bearer <${what}>`, {
    'www-authenticate': 'Bearer',
  });
}

/**
 * Reads the schema's fields from a token request. The grant checks their values, because each fault has a code of
 * its own. By RFC 6749 section 3.2, an empty field is absent and a repeated one is an error.
 */
export async function readOAuthForm<Name extends string>(
  req: Request,
  schema: { shape: Record<Name, z.ZodType> },
): Promise<Partial<Record<Name, string>>> {
  return oauthParameters(await readForm(req), schema);
}

/** As `readOAuthForm`, for a query. */
export function oauthParameters<Name extends string>(
  form: URLSearchParams,
  { shape }: { shape: Record<Name, z.ZodType> },
): Partial<Record<Name, string>> {
  const names = Object.keys(shape);
  const repeated = names.filter((name) => form.getAll(name).length > 1);
  if (repeated.length > 0)
    throw invalidRequest(repeated.map((name) => `${name}: must be given once`).join('; '));
  const given = names.map((name) => [name, form.get(name)?.trim()] as const).filter(([, value]) => value);
  return Object.fromEntries(given) as Partial<Record<Name, string>>;
}
