// SIGN_IN_CONFIG_FILE: the sites that may send people here, and the scopes that they may ask for.
import { FormatError, quote } from '@svc-trust/encoding';
import { isSecureUrl, parse } from '@svc-trust/settings';
import { fields, parsed, refuseRepeats } from '@svc-trust/validation';
import * as z from 'zod';
import { localText, type Scope, scopeEntry } from './scopes';

function redirectUri(text: string): string {
  const uri = parse.url('https', 'http')(text);
  if (!isSecureUrl(uri, true)) throw new FormatError('must be https, unless its host is localhost');
  if (/[#*]/.test(uri)) throw new FormatError('must be one exact URL, with no "*" and no fragment');
  return uri;
}

const client = fields({
  // It is part of the pages' paths.
  id: z.string().regex(/^\w[\w.-]{0,99}$/, 'must be up to 100 letters, digits, ".", "_" and "-"'),
  secret: z.string().regex(/^[ -~]{16,}$/, 'must be at least 16 ASCII characters'),
  name: localText,
  redirect_uris: z.array(parsed(redirectUri)).min(1),
  post_logout_redirect_uris: z.array(parsed(redirectUri)).default([]),
  scopes: z.array(z.string()).min(1),
  qr_code: z.boolean().default(true),
});

export type Client = z.output<typeof client>;

export interface ConfigFile {
  clients: Client[];
  /** In the order of the file. */
  scopes: Scope[];
}

const scopeName = z
  .string()
  .regex(/^[a-z][\w.:/-]{0,99}$/i, 'must start with a letter, and have only letters, digits and "_.:/-"')
  .refine((name) => name !== 'offline_access', 'is for refresh tokens, of which there are none');

export const configFile: z.ZodType<ConfigFile> = fields({
  clients: z.array(client).min(1),
  scopes: z.record(scopeName, scopeEntry),
})
  .superRefine(({ clients, scopes }, context) => {
    refuseRepeats(
      clients.map(({ id }) => id),
      (index) => ['clients', index, 'id'],
      context,
    );
    for (const [index, { scopes: allowed }] of clients.entries()) {
      const unknown = allowed.find((name) => name !== 'openid' && !Object.hasOwn(scopes, name));
      if (unknown === undefined && allowed.some((name) => Object.hasOwn(scopes, name))) continue;
      const fault = unknown === undefined ? 'must name one' : `${quote(unknown)} is not one`;
      const message = `${fault} of the scopes ${quote(Object.keys(scopes))}`;
      context.addIssue({ code: 'custom', path: ['clients', index, 'scopes'], message });
    }
  })
  .transform(({ clients, scopes }) => ({
    clients,
    scopes: Object.entries(scopes).map(([name, scope]) => ({ name, ...scope })),
  }));
