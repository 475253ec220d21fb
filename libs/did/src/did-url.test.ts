import { expect, test } from '@jest/globals';
import { didAt, didFileUrl } from './did-url';

test.each([
  ['did:tdw:S:h.example%3A8443:api:v1:did:X', 'https://h.example:8443/api/v1/did/X/did.jsonl'],
  ['did:webvh:S:h.example', 'https://h.example/.well-known/did.jsonl'],
  ['did:tdw:S:localhost%3A8410:a', 'https://localhost:8410/a/did.jsonl'],
])('%s is at %s, and the other way round', (did, url) => {
  expect(didFileUrl(did, 'did.jsonl')).toBe(url);
  expect(didAt(url, did.split(':')[1], 'S')).toBe(did);
});

test('only localhost is read over http, and only when that is allowed', () => {
  expect(didFileUrl('did:tdw:S:localhost%3A1:a', 'did.jsonl', true)).toBe('http://localhost:1/a/did.jsonl');
  expect(didFileUrl('did:tdw:S:localhost.example:a', 'did.jsonl', true)).toMatch(/^https:/);
});

test.each([
  'did:example:h.example',
  'did:web:127.0.0.1',
  'did:web:h.example:..:a',
  'did:tdw:S:127.0.0.1',
  'did:tdw:S:2130706433',
  'did:tdw:S:0x7f.1',
  'did:tdw:S:user%40h.example',
  'did:tdw:S:h.example%3A99999',
  'did:tdw:S:h.example:..:a',
  'did:tdw:S:h.example:%2E%2E',
  'did:tdw:S:h.example:a%2Fb',
  'did:tdw:S:h.example::a',
  'did:tdw:S:h.example:a?b',
  'did:tdw:S:h.example:%ff',
])('%s has no URL', (did) => {
  expect(() => didFileUrl(did, 'did.jsonl')).toThrow(/^the DID/);
});
