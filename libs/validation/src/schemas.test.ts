import { expect, test } from '@jest/globals';
import * as z from 'zod';
import { annotatedFields, anyObject, fields, isLanguageTag, isoTime, validate } from './index';

const body = fields({
  dcql_query: annotatedFields({ values: z.array(z.string()).optional() }, ['frame']).optional(),
  count: z.int(),
  data: anyObject.optional(),
});
const read = (input) => validate(body, input, 'the body');

test('an unknown field is named with the nearest known one, beside the other faults', () => {
  expect(() => read({ dcqlQuery: {} })).toThrow(
    'dcqlQuery: unknown field; the nearest known one is dcql_query; count: is required',
  );
  expect(() => read(JSON.parse('{"count": 1, "__proto__": {}}'))).toThrow('__proto__: unknown field');
  expect(() => read([])).toThrow('the body: must be an object');
});

test('null means absent, but not inside claim data', () => {
  expect(read({ count: 1, dcql_query: null, data: { middle_name: null, dcqlQuery: 1 } })).toEqual({
    count: 1,
    data: { middle_name: null, dcqlQuery: 1 },
  });
  expect(() => read({ count: null })).toThrow('count: is required');
});

test('inside a query, annotations are kept; misspelt and unenforced constraints are refused', () => {
  expect(read({ count: 1, dcql_query: { purpose: 'why', frame: null } }).dcql_query).toEqual({
    purpose: 'why',
  });
  expect(() => read({ count: 1, dcql_query: { value: ['a'] } })).toThrow(
    'dcql_query.value: unknown field; the nearest known one is values',
  );
  expect(() => read({ count: 1, dcql_query: { frame: {} } })).toThrow(
    'dcql_query.frame: this service cannot enforce it',
  );
});

test.each([
  ['2030-01-31T12:00:00Z', '2030-01-31T12:00:00.000Z'],
  ['2030-01-31T12:00:00.123456789+01:00', '2030-01-31T11:00:00.123Z'],
  ['2030-01-31t12:00-0230', '2030-01-31T14:30:00.000Z'],
  ['2030-01-31 12:00:00,5+01', '2030-01-31T11:00:00.500Z'],
])('the time %s is %s', (text, expected) => {
  expect(validate(isoTime, text, 'it').toISOString()).toBe(expected);
});

test.each([
  ['2030-01-31T12:00:00', /ambiguous/],
  ['2030-02-30T12:00:00Z', /not an ISO 8601/],
  ['2030-01-31', /not an ISO 8601/],
  ['01/02/2030', /not an ISO 8601/],
])('the time %s is refused', (text, cause) => {
  expect(() => validate(isoTime, text, 'it')).toThrow(cause);
});

test('language tags follow RFC 5646', () => {
  expect(
    ['rm', 'de-CH', 'gsw', 'zh-Hant-TW', 'de-CH-1996', 'es-419', 'en-u-co-phonebk', 'x-own'].filter(
      (tag) => !isLanguageTag(tag),
    ),
  ).toEqual([]);
  expect(['', 'de_CH', 'german', 'de-', 'd', 'de-CH-x'].filter(isLanguageTag)).toEqual([]);
});
