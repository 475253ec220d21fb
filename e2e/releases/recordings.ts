import { readdirSync } from 'node:fs';

export const FOLDER = 'e2e/releases';

/** The commits whose contract and data are recorded. */
export const RELEASES = readdirSync(FOLDER, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

export const PERSON = { given_name: 'Zoë', family_name: 'Recorded', birth_date: '1990-04-12' };

// Ports are part of the recorded DIDs and links. These lie outside the range from which tests and stacks choose.
export const PORTS = {
  'registry-authoring': 9410,
  issuer: 9411,
  'trust-list': 9412,
  'verifier-management': 9413,
  'verifier-oid4vp': 9414,
  'webhook-dispatcher': 9415,
  'partner-portal': 9416,
};
export const RECEIVER_PORT = 9420;
