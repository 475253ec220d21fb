/**
 * What services are started with, in the images too. Left to itself, V8 sizes its heap for the machine,
 * and a service under load holds 260 MB and not 160.
 */
export const NODE_FLAGS = ['--max-semi-space-size=16', '--max-old-space-size=256'];

/** glibc would give each of V8's helper threads an arena of its own, which comes to 20 MB. */
export const MALLOC_SETTINGS = { MALLOC_ARENA_MAX: '1' };

/** Those that an ecosystem needs. */
export const CORE_SERVICES = [
  'registry-authoring',
  'issuer',
  'trust-list',
  'verifier-management',
  'verifier-oid4vp',
  'webhook-dispatcher',
  'partner-portal',
] as const;
export const SERVICES = [...CORE_SERVICES, 'wallet-sign-in'] as const;
export type ServiceName = (typeof SERVICES)[number];
