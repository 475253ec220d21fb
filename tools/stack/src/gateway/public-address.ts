import { didAt } from '@svc-trust/did';
import { FormatError, quote } from '@svc-trust/encoding';
import { defineSettings, loadSettings, optional, parse, SettingsError } from '@svc-trust/settings';

function publicUrl(text: string): string {
  const url = parse.baseUrl(text);
  if (!url.startsWith('https:'))
    throw new FormatError(`${quote(url)} is not https, and wallets refuse anything else`);
  didAt(url, 'webvh', 'scid');
  return url;
}

const schema = defineSettings(
  {
    PUBLIC_URL: optional(publicUrl, 'The https address of your tunnel or TLS proxy.'),
    PUBLIC_PORT: optional(parse.integer(1, 65535), 'The local port that the tunnel or TLS proxy points at.'),
  },
  [
    (_, isGiven) =>
      isGiven('PUBLIC_PORT') && !isGiven('PUBLIC_URL')
        ? [{ detail: 'PUBLIC_PORT: it has no effect without PUBLIC_URL', remedy: 'Set both, or neither.' }]
        : [],
  ],
);

export interface PublicAddress {
  url: string;
  port: number | undefined;
}

/** Undefined for a stack that only this machine reaches. */
export function readPublicAddress(environment: NodeJS.ProcessEnv): PublicAddress | undefined {
  try {
    const { PUBLIC_URL: url, PUBLIC_PORT: port } = loadSettings(schema, environment);
    if (url === undefined) return undefined;
    const { MONGODB_DATABASE, MONGODB_URL = '' } = environment;
    if (MONGODB_DATABASE || /^mongodb[^/]*\/\/[^/]+\/[^?]/.test(MONGODB_URL)) {
      throw new SettingsError([
        {
          detail: 'PUBLIC_URL: such a stack has databases of its own',
          remedy: 'Unset MONGODB_DATABASE, and name no database in MONGODB_URL.',
        },
      ]);
    }
    return { url, port };
  } catch (error) {
    throw error instanceof SettingsError ? new Error(`The stack cannot start:\n${error.message}`) : error;
  }
}
