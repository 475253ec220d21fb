import { ASSERTION_KEY_NAME, AUTHENTICATION_KEY_NAME, type Identity } from '@svc-trust/client';
import { FormatError, parseJsonObject } from '@svc-trust/encoding';
import { UPDATE_KEY_NAME } from '../../didtoolbox/key-files';
import type { Entries } from './destination';
import type { RoleName } from './roles';

const RECORD = 'identity.json';

/** The keys have the names under which didtoolbox looks for them. */
export function writeOwnerRecord(role: RoleName, { keys, ...rest }: Identity): Entries {
  return {
    [RECORD]: `${JSON.stringify({ formatVersion: 1, role, ...rest }, undefined, 2)}\n`,
    [UPDATE_KEY_NAME]: keys.update,
    [AUTHENTICATION_KEY_NAME]: keys.authentication,
    [ASSERTION_KEY_NAME]: keys.assertion,
  };
}

export function readOwnerRecord(role: RoleName, entries: Entries, where: string): Identity {
  const entry = (name: string): string => {
    if (entries[name]) return entries[name];
    throw new FormatError(`${where} is there, but has no ${name}. Restore it, or choose another name`);
  };
  const record = parseJsonObject(entry(RECORD), `${RECORD} in ${where}`);
  if (record.role !== role)
    throw new FormatError(`${where} holds the keys of another role than ${role}. Choose another name`);
  const keys = {
    update: entry(UPDATE_KEY_NAME),
    authentication: entry(AUTHENTICATION_KEY_NAME),
    assertion: entry(ASSERTION_KEY_NAME),
  };
  return { ...(record as unknown as Omit<Identity, 'keys'>), keys };
}
