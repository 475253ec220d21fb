import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Identity } from '@svc-trust/client';
import { randomToken } from '@svc-trust/crypto';
import { parseJsonObject } from '@svc-trust/encoding';
import { NewerFormatError } from '@svc-trust/stores';
import { writeJsonFile } from './paths';

export type Identities = Record<'issuer' | 'verifier' | 'anchor', Identity>;

/** One set of identities, with the data that belongs to them. */
export interface Installation {
  namespace: string;
  operatorToken: string;
  sealingKey: string;
  identities?: Identities;
}

/** What the stack keeps from run to run, beside the stores' data. Its own installation is the one on localhost. */
export interface State extends Installation {
  formatVersion: 1;
  ports: Record<string, number>;
  /** By PUBLIC_URL, which is part of their DIDs. */
  publicInstallations?: Record<string, Installation>;
}

// The ports of a first run, where they are free. The docs use them.
const USUAL_PORTS = {
  'registry-authoring': 8410,
  issuer: 8411,
  'trust-list': 8412,
  'verifier-management': 8413,
  'verifier-oid4vp': 8414,
  'webhook-dispatcher': 8415,
  'partner-portal': 8416,
  'wallet-sign-in': 8417,
  playground: 8400,
  'demo-shop': 8401,
  'public-gateway': 8440,
};

// A second stack must not race the first for the usual ports.
const usualPorts = (): State['ports'] => (process.env.SVC_TRUST_HOME ? {} : { ...USUAL_PORTS });

export const statePath = (home: string): string => join(home, 'state.json');

export function loadState(home: string): State {
  const path = statePath(home);
  if (existsSync(path)) {
    const state = parseJsonObject(
      readFileSync(path, 'utf8'),
      `${path}, which \`npx svc-trust reset\` makes anew,`,
    );
    if (Number(state.formatVersion) > 1) throw new NewerFormatError(path, Number(state.formatVersion), 1);
    // An earlier release knew fewer programs.
    return { ...state, ports: { ...usualPorts(), ...(state.ports as object) } } as State;
  }
  return {
    formatVersion: 1,
    ...newInstallation(),
    ports: usualPorts(),
  };
}

function newInstallation(): Installation {
  return {
    namespace: `svc-local-${randomBytes(3).toString('hex')}`,
    operatorToken: randomToken(),
    sealingKey: randomToken(),
  };
}

/** It is a part of `state`, and saved with it. */
export function installationAt(state: State, publicUrl: string | undefined): Installation {
  return publicUrl === undefined
    ? state
    : ((state.publicInstallations ??= {})[publicUrl] ??= newInstallation());
}

export function saveState(home: string, state: State): void {
  writeJsonFile(statePath(home), state);
}
