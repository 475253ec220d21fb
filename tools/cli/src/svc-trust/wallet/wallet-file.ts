import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { parsePrivateKey, toKeyPem } from '@svc-trust/crypto';
import { parseJson } from '@svc-trust/encoding';
import { type HeldCredential, hold } from '@svc-trust/wallet';
import * as z from 'zod';
import { readFile } from '../../terminal';

const renewal = z.object({
  issuer: z.string(),
  types: z.tuple([z.string()], z.string()),
  refreshToken: z.string(),
  walletKey: z.string(),
});
export type Renewal = z.output<typeof renewal>;

const walletFile = z.object({
  formatVersion: z.literal(1),
  credentials: z.array(z.object({ token: z.string(), privateKey: z.string() })),
  renewals: z.array(renewal).default([]),
});
type Stored = z.output<typeof walletFile>;

export function readWallet(path: string): Stored {
  if (!existsSync(path)) return { formatVersion: 1, credentials: [], renewals: [] };
  return readFile(path, (text) => walletFile.parse(parseJson(text, 'it')));
}

export function changeWallet(path: string, change: (stored: Stored) => Partial<Stored>): void {
  const stored = readWallet(path);
  writeFileSync(`${path}.new`, JSON.stringify({ ...stored, ...change(stored) }), { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

export const load = (path: string): HeldCredential[] =>
  readWallet(path).credentials.map(({ token, privateKey }) => hold(token, [parsePrivateKey(privateKey)]));

/** The newest come first. */
export function addCredentials(path: string, held: HeldCredential[]): void {
  const added = held.map(({ token, privateKey }) => ({ token, privateKey: toKeyPem(privateKey) }));
  changeWallet(path, ({ credentials }) => ({ credentials: [...added, ...credentials] }));
}
