import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { contractOf, namesInServices } from './contract';
import { RELEASES } from './recordings';

// These are still there in every answer that a release could ask for, as the services' own tests show.
// Only a query for an mdoc has no vct_values, and only a request that names no DID has no version.
// Only under ISSUER_PROFILE=swiss does a credential come without a notification_id.
const MISSING_ONLY_IN_NEW_CASES =
  /(dcql_query\.credentials\[\]\.meta\.vct_values|request-object\/\{id\} 200 body\.version|credential 200 body\.notification_id) is always there$/;

let present;
beforeAll(() => {
  present = { ...contractOf('.'), names: [...namesInServices('.')] };
});

describe.each(RELEASES)('what a program could rely on in the release %s', (release) => {
  const released = JSON.parse(readFileSync(`e2e/releases/${release}/contract.json`, 'utf8'));

  test.each(Object.keys(released))('is still there: %s', (part) => {
    const lines = new Set(present[part]);
    expect(released[part].length).toBeGreaterThan(30);
    expect(
      released[part].filter((line) => !lines.has(line) && !MISSING_ONLY_IN_NEW_CASES.test(line)),
    ).toEqual([]);
  });

  test('and nothing new is required of it', () => {
    const added = (part) => present[part].filter((line) => !released[part].includes(line));
    const services = new Set(released.settings.map((line) => line.split(' ')[0]));
    const settings = added('settings')
      .filter((line) => /^\S+ \w+$/.test(line) && !line.endsWith('_FILE') && services.has(line.split(' ')[0]))
      .filter((line) => !present.settings.some((fact) => fact.startsWith(`${line} `)));
    const fields = added('routes').filter((line) => {
      const parent = /^(\S+ \S+ \/\S* body\S*)\.[^. :]+$/.exec(line)?.[1];
      const isKnown = parent && released.routes.some((known) => known.startsWith(`${parent}.`));
      return isKnown && !present.routes.includes(`${line} is optional`);
    });
    expect([...settings, ...fields]).toEqual([]);
  });
});
