import { describe, expect, test } from '@jest/globals';
import { managementRule, managementSettings } from '@svc-trust/http';
import {
  commonSettings,
  defineSettings,
  describeFault,
  loadSettings,
  mustBeHttps,
  optional,
  parse,
  required,
} from '@svc-trust/settings';
import { SAVED_FORMS, scratchFile } from '@svc-trust/testing';
import * as z from 'zod';

const schema = defineSettings(
  {
    ...commonSettings,
    ...managementSettings,
    EXTERNAL_URL: required(parse.baseUrl, 'The public base.'),
    METADATA: optional(parse.jsonFile(z.object({ name: z.string(), list: z.array(z.int()) })), 'A file.'),
  },
  [managementRule, mustBeHttps('EXTERNAL_URL')],
);
const enough = { MONGODB_URL: 'mongodb://db', EXTERNAL_URL: 'https://h.example' };
const load = (changes) => loadSettings(schema, { ...enough, ...changes });

function faultsOf(changes) {
  try {
    return load(changes) && [];
  } catch (error) {
    return error.faults.map(describeFault);
  }
}

test('every fault is reported at once, each with its remedy', () => {
  expect(
    faultsOf({
      MONGODB_URL: '',
      MONGO_DB_URL: 'x',
      PORT: '80a',
      EXTERNAL_URL: 'http://h.example',
      NODE_ENV: 'production',
    }),
  ).toEqual([
    expect.stringMatching(/^PORT: "80a" is not a whole number.*The port of the API/),
    expect.stringMatching(/^MONGODB_URL: not set \(but MONGO_DB_URL is.*mongodb:\/\/host/),
    expect.stringMatching(/^MANAGEMENT_AUTH: not set, but NODE_ENV is production/),
    expect.stringMatching(/^EXTERNAL_URL: .*not https/),
  ]);
});

test('a report never repeats a secret', () => {
  const faults = faultsOf({
    MONGODB_URL: 'mongo://u:hunter2@db',
    REDIS_URL: 'hunter2',
    DATA_ENCRYPTION_KEYS: 'hunter2',
    MANAGEMENT_API_KEYS: 'hunter2',
    MANAGEMENT_AUTH: 'api-key',
  });
  expect(faults).toHaveLength(4);
  expect(faults.join()).not.toContain('hunter2');
});

test('ordinary variety is accepted', () => {
  expect(
    load({
      EXTERNAL_URL: ' "https://H.example/base/" ',
      ALLOW_INSECURE_LOOPBACK: 'TRUE',
      PORT: '',
      ACCEPTED_REGISTRY_HOSTS: 'A.example, https://b.example:443/',
    }),
  ).toMatchObject({
    EXTERNAL_URL: 'https://h.example/base',
    ALLOW_INSECURE_LOOPBACK: true,
    PORT: 8080,
    ACCEPTED_REGISTRY_HOSTS: ['a.example', 'b.example:443'],
  });
});

test('the defaults are the promised ones', () => {
  expect(load({})).toMatchObject({
    CLOCK_SKEW_SEC: 60,
    RATE_LIMIT_PER_MINUTE: 6000,
    PUBLIC_READ_RATE_LIMIT_PER_MINUTE: 0,
    CORS_ALLOWED_ORIGINS: ['*'],
    ALLOW_INSECURE_LOOPBACK: false,
  });
});

test('plain http is admitted on loopback alone, and only when asked for', () => {
  expect(faultsOf({ EXTERNAL_URL: 'http://localhost:1', ALLOW_INSECURE_LOOPBACK: 'true' })).toEqual([]);
  expect(faultsOf({ EXTERNAL_URL: 'http://localhost:1' })).toHaveLength(1);
  expect(faultsOf({ EXTERNAL_URL: 'http://h.example', ALLOW_INSECURE_LOOPBACK: 'true' })).toHaveLength(1);
});

test.each([
  [{ MONGODB_URL_FILE: '/none', MONGODB_URL: '' }, /cannot be read \(ENOENT\)/],
  [{ MONGODB_URL_FILE: '/none' }, /MONGODB_URL_FILE is set too/],
  // Only a secret is read from a file, so this must not pass for a choice, and leave /management open.
  [{ NODE_ENV: 'production', MANAGEMENT_AUTH_FILE: '/none' }, /^MANAGEMENT_AUTH: not set/],
  [
    {
      MANAGEMENT_AUTH: 'oauth',
      MANAGEMENT_OAUTH_ISSUER: 'i',
      MANAGEMENT_OAUTH_JWKS_URL: 'https://h.example',
    },
    /^MANAGEMENT_OAUTH_AUDIENCE: not set/,
  ],
  [
    { MANAGEMENT_API_KEYS: 'a-key-that-is-long-enough' },
    /^MANAGEMENT_AUTH: not set, but MANAGEMENT_API_KEYS is/,
  ],
])('%j is a fault', (changes, cause) => {
  expect(faultsOf(changes)).toEqual([expect.stringMatching(cause)]);
});

test('an empty file does not switch encryption at rest off', () => {
  expect(faultsOf({ DATA_ENCRYPTION_KEYS_FILE: scratchFile('\n') })).toEqual([
    expect.stringContaining('is empty'),
  ]);
});

test('a JSON file has each fault reported with its path', () => {
  expect(faultsOf({ METADATA: scratchFile({ list: [1, 'two'] }) })).toEqual([
    expect.stringContaining('name: is required; list[1]: must be a number'),
  ]);
});

describe.each(Object.entries(SAVED_FORMS))('saved %s', (_, save) => {
  test('a secret file, a JSON file and an env file read as clean ones do', () => {
    const secret = scratchFile(save('redis://cache:6379\n'));
    const metadata = scratchFile(save('{\n// a comment\n"name": "Zoë",\n"list": [1,],\n}\n'));
    const envFile = scratchFile(
      save(
        `PORT=81\nexport LOG_LEVEL = "warn" # a comment\nOPERATIONS_PORT=1\nREDIS_URL_FILE=${secret}\nMETADATA=${metadata}\n`,
      ),
    );
    expect(load({ ENV_FILE: envFile, OPERATIONS_PORT: '2' })).toMatchObject({
      PORT: 81,
      LOG_LEVEL: 'warn',
      OPERATIONS_PORT: 2,
      REDIS_URL: ['redis://cache:6379'],
      METADATA: { name: 'Zoë', list: [1] },
    });
  });
});
