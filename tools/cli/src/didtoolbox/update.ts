import { setTimeout as sleep } from 'node:timers/promises';
import { encodeEd25519Multikey, type Signer } from '@svc-trust/crypto';
import {
  appendEntry,
  buildDocument,
  DID_CONTEXT,
  DidDocument,
  keyNameOf,
  type LogEntry,
  type LogState,
  type NamedKey,
  type NextEntry,
  serializeLog,
  TDW,
  WEBVH,
} from '@svc-trust/did';
import { FormatError, type JsonObject } from '@svc-trust/encoding';
import { note } from '../terminal';
import { type KeyOptions, NewKeys, readKeyHashes, readUpdateKeys, readUpdateSigner } from './key-files';
import { readActiveLog, verifyText } from './log-files';

interface LogOptions {
  didLogFile: string;
  signingKeyFile: string;
}

interface UpdateOptions extends LogOptions, KeyOptions {
  addAssert?: string[];
  addAuth?: string[];
  removeKey?: string[];
}

export async function update(options: UpdateOptions): Promise<string> {
  const log = readActiveLog(options.didLogFile);
  const signer = readUpdateSigner(options.signingKeyFile);
  const newKeys = new NewKeys();
  const document = changeDocument(log.state, options, newKeys);
  const parameters = changeUpdateKeys(log.state, options, signer);
  if (!document && Object.keys(parameters).length === 0) {
    throw new FormatError(
      'nothing to change; name keys with -a, -t, -v, -w, --add-assert, --add-auth or --remove-key',
    );
  }
  const text = await extend(log, { parameters, document: document ?? log.state.document, signer });
  newKeys.save(options.forceOverwrite);
  return text;
}

export function deactivate({ didLogFile, signingKeyFile }: LogOptions): Promise<string> {
  const log = readActiveLog(didLogFile);
  const { did, method, prerotation, document } = log.state;
  const signer = readUpdateSigner(signingKeyFile);
  // Under pre-rotation in 1.0 an entry is signed by its own update key, so it has to name one.
  const updateKeys = prerotation && method === WEBVH ? [encodeEd25519Multikey(signer.publicKey)] : [];
  const parameters = { deactivated: true, updateKeys, ...(prerotation && { nextKeyHashes: [] }) };
  const { profile_version: version } = document;
  const heading = version === undefined ? { '@context': DID_CONTEXT } : { profile_version: version };
  return extend(log, { parameters, document: { ...heading, id: did }, signer });
}

async function extend(
  { entries, state }: { entries: LogEntry[]; state: LogState },
  next: Omit<NextEntry, 'now'>,
): Promise<string> {
  const text = serializeLog(entries) + (await appendEntry(state, { ...next, now: new Date() }));
  const { versionTime } = verifyText(text).state;
  if (state.witness) note('This DID has witnesses: upload their approval of the new entry before the log.');
  // Times must rise, and some registries refuse one that is even a second ahead.
  await sleep(Math.max(0, Date.parse(versionTime) - Date.now()));
  return text;
}

function changeDocument(
  { did, document }: LogState,
  options: UpdateOptions,
  newKeys: NewKeys,
): JsonObject | undefined {
  const { assert, auth, addAssert, addAuth, removeKey = [] } = options;
  if (!assert && !auth && !addAssert && !addAuth && removeKey.length === 0) return undefined;
  const current = new DidDocument(did, document);
  const before = {
    authentication: current.keysFor('authentication'),
    assertionMethod: current.keysFor('assertionMethod'),
  };
  const namesOf = (keys: typeof before): Set<string> =>
    new Set(
      Object.values(keys)
        .flat()
        .map(({ name }) => name),
    );
  const removed = removeKey.map(keyNameOf);
  const unknown = removed.find((name) => !namesOf(before).has(name));
  if (unknown)
    throw new FormatError(
      `--remove-key: there is no key ${unknown}; the DID has ${[...namesOf(before)].join(', ')}`,
    );

  const change = (kept: NamedKey[], named: string[] | undefined, added: string[] | undefined): NamedKey[] => [
    ...((assert ?? auth) ? newKeys.named(named) : kept.filter(({ name }) => !removed.includes(name))),
    ...newKeys.named(added),
  ];
  const after = {
    authentication: change(before.authentication, auth, addAuth),
    assertionMethod: change(before.assertionMethod, assert, addAssert),
  };
  const gone = [...namesOf(before)].filter((name) => !namesOf(after).has(name));
  if (gone.length > 0) note(`Removed: ${gone.join(', ')}. What these keys signed will no longer verify.`);
  return { ...document, ...buildDocument(did, after) };
}

function changeUpdateKeys(
  { method, prerotation }: LogState,
  options: UpdateOptions,
  signer: Signer,
): JsonObject {
  const named = readUpdateKeys(options.verifyingKeyFiles);
  const nextKeyHashes = readKeyHashes(options.verifyingKeyFilesNext);
  if (method === WEBVH && prerotation) {
    if (nextKeyHashes.length === 0) note('Pre-rotation ends with this entry, because -w names no next key.');
    return { updateKeys: [...new Set([encodeEd25519Multikey(signer.publicKey), ...named])], nextKeyHashes };
  }
  return {
    ...(named.length > 0 && { updateKeys: named }),
    ...(nextKeyHashes.length > 0 && {
      ...(method === TDW && !prerotation && { prerotation: true }),
      nextKeyHashes,
    }),
  };
}
