import { createPublicKey, type KeyObject } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  algorithmOf,
  createKeySigner,
  encodeEd25519Multikey,
  generatePrivateKey,
  parsePrivateKey,
  parsePublicKey,
  type KeyAlgorithm,
  type Signer,
} from '@svc-trust/crypto';
import { multihash, type NamedKey } from '@svc-trust/did';
import { FormatError } from '@svc-trust/encoding';
import { note, readFile } from '../terminal';

export const KEY_DIRECTORY = '.didtoolbox';
export const UPDATE_KEY_NAME = 'id_ed25519';

/** The options that `create` and `update` share. */
export interface KeyOptions {
  assert?: string[];
  auth?: string[];
  verifyingKeyFiles?: string[];
  verifyingKeyFilesNext?: string[];
  forceOverwrite?: boolean;
}

export function readUpdateSigner(path: string): Signer {
  return readFile(path, (text) => {
    const signer = createKeySigner(parsePrivateKey(text));
    encodeEd25519Multikey(signer.publicKey);
    return signer;
  });
}

export function readUpdateKeys(paths: readonly string[] = []): string[] {
  return [
    ...new Set(paths.map((path) => readFile(path, (text) => encodeEd25519Multikey(parsePublicKey(text))))),
  ];
}

export const readKeyHashes = (paths: readonly string[] | undefined): string[] =>
  readUpdateKeys(paths).map(multihash);

/** Keys that a command makes. They reach the disk together, and only once the log is known to be sound. */
export class NewKeys {
  private readonly keys = new Map<string, KeyObject>();

  generate(name: string, algorithm: KeyAlgorithm): KeyObject {
    const key = this.keys.get(name) ?? generatePrivateKey(algorithm);
    if (algorithmOf(key) !== algorithm) throw new FormatError(`the name ${name} is that of the update key`);
    this.keys.set(name, key);
    return key;
  }

  /** Each argument is `name,file`, or a name alone for a key to make. */
  named(args: readonly string[] = []): NamedKey[] {
    return args.map((argument) => {
      const [, name = '', path] = /^([^,]*)(?:,(.*))?$/s.exec(argument) ?? [];
      const key =
        path === undefined
          ? createPublicKey(this.generate(name.trim(), 'ES256'))
          : readFile(path.trim(), parsePublicKey);
      return { name: name.trim(), key };
    });
  }

  save(overwrite = false): void {
    const files = [...this.keys].flatMap(([name, key]) => [
      {
        path: join(KEY_DIRECTORY, name),
        mode: 0o600,
        pem: key.export({ format: 'pem', type: algorithmOf(key) === 'ES256' ? 'sec1' : 'pkcs8' }),
      },
      {
        path: join(KEY_DIRECTORY, `${name}.pem`),
        mode: 0o644,
        pem: createPublicKey(key).export({ format: 'pem', type: 'spki' }),
      },
    ]);
    const taken = files.map(({ path }) => path).filter(existsSync);
    if (taken.length > 0 && !overwrite) {
      throw new FormatError(
        `these key files exist: ${taken.join(', ')}. Work in another folder, or destroy them with --force-overwrite`,
      );
    }
    for (const { path, mode, pem } of files) {
      mkdirSync(KEY_DIRECTORY, { recursive: true, mode: 0o700 });
      // A file that is written over would keep its old mode.
      if (overwrite) rmSync(path, { force: true });
      writeFileSync(path, pem, { mode, flag: 'wx' });
    }
    if (files.length > 0)
      note(
        `New keys in ${KEY_DIRECTORY}: ${[...this.keys.keys()].join(', ')}. Keep them secret, and keep a copy.`,
      );
  }
}
