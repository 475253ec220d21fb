import type { Request } from 'express';
import { body, type ValidationChain } from 'express-validator';
import { readParameters } from '../input/parameters';
import { readForm } from './body';
import { ApiError } from './errors';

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

const formField = (name: string): ValidationChain =>
  body(name).optional({ values: 'falsy' }).isString().withMessage('must be given once').bail().trim();

/** Reads a token request. By RFC 6749 section 3.2, an empty field is absent and a repeated one is an error. */
export async function readOAuthForm<Name extends string>(
  req: Request,
  names: readonly Name[],
): Promise<Partial<Record<Name, string>>> {
  const form = await readForm(req);
  req.body = Object.fromEntries(
    names.map((name) => {
      const values = form.getAll(name);
      return [name, values.length > 1 ? values : values[0]];
    }),
  );
  return readParameters(req, names.map(formField));
}
