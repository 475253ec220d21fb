import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { contractOf, namesInServices } from './contract';
import { RELEASES } from './recordings';

let present;
beforeAll(() => {
  present = { ...contractOf('.'), names: [...namesInServices('.')] };
}, 180_000);

describe.each(RELEASES)('what a program could rely on in the release %s', (release) => {
  const released = JSON.parse(readFileSync(`e2e/releases/${release}/contract.json`, 'utf8'));

  test.each(Object.keys(released))('is still there: %s', (part) => {
    const lines = new Set(present[part]);
    expect(released[part].length).toBeGreaterThan(30);
    expect(released[part].filter((line) => !lines.has(line))).toEqual([]);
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
