import { defineSettings, loadSettings, optional, parse, secret } from '@svc-trust/settings';
import { DEMO_METADATA } from './demo-metadata';

const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '::1'];

const joined = (...lists: (string | undefined)[]): string => lists.filter(Boolean).join(',');

/** The launcher's own environment is passed on, under the settings that wire the stack together. */
export function environmentWith(
  wiring: Record<string, string>,
  publicUrl: string | undefined,
): NodeJS.ProcessEnv {
  const files = Object.fromEntries(Object.keys(wiring).map((name) => [`${name}_FILE`, undefined]));
  const { NO_PROXY, ACCEPTED_REGISTRY_HOSTS } = givenSettings();
  const own = publicUrl === undefined ? undefined : new URL(publicUrl);
  return {
    ...DEMO_METADATA,
    // The tunnel or TLS proxy. The gateway passes on what it says of the client's address.
    ...(own && { TRUST_PROXY: '1' }),
    ...process.env,
    ...files,
    ...wiring,
    NO_PROXY: joined(NO_PROXY, ...LOOPBACK_HOSTS, own?.hostname),
    // The stack reads its own DIDs there, and that name may lead to a private address.
    ...(own && { ACCEPTED_REGISTRY_HOSTS: joined(ACCEPTED_REGISTRY_HOSTS, own.host) }),
  };
}

/** As the services would read them, ENV_FILE included. */
function givenSettings(): Record<'NO_PROXY' | 'ACCEPTED_REGISTRY_HOSTS', string | undefined> {
  const list = optional(parse.text, 'A list.');
  return loadSettings(defineSettings({ NO_PROXY: list, ACCEPTED_REGISTRY_HOSTS: list }), process.env);
}

/** Whether the user has given this setting, directly, as a file or in ENV_FILE. */
export function isGiven(name: string): boolean {
  const setting = secret(optional(parse.text, 'Any.'));
  return loadSettings(defineSettings({ [name]: setting }), process.env)[name] !== undefined;
}
