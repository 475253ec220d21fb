import { readdirSync, readFileSync } from 'node:fs';
import { parse, TYPE } from '@formatjs/icu-messageformat-parser';
import { describe, expect, test } from '@jest/globals';
import { LANGUAGES } from '@svc-trust/web';

/** The values that a message takes, each with its kind, such as a plural. */
const argumentsOf = (parts) =>
  parts.flatMap(({ type, value, options = {} }) => [
    ...(type === TYPE.literal || type === TYPE.pound ? [] : [`${value} ${TYPE[type]}`]),
    ...Object.values(options).flatMap((option) => argumentsOf(option.value)),
  ]);

describe.each(['libs/web', 'services/partner-portal', 'services/wallet-sign-in'])(
  'the messages of %s',
  (project) => {
    const catalog = (language) =>
      JSON.parse(readFileSync(`${project}/src/messages/${language}.json`, 'utf8'));
    const signatures = (language) =>
      Object.entries(catalog(language)).map(([key, text]) => [
        key,
        text.trim() !== '',
        new Set(argumentsOf(parse(text))),
      ]);

    test.each(LANGUAGES.slice(1))('are all there in %s, and take the same values', (language) => {
      expect(signatures(language)).toEqual(signatures('en'));
      const english = catalog('en');
      expect(
        Object.entries(catalog(language)).filter(
          ([key, text]) => /^\w+ /.test(text) && text === english[key],
        ),
      ).toEqual([]);
    });

    test('are all in use', () => {
      const source = readdirSync(`${project}/src`, { recursive: true })
        .filter((path) => /(?<!\.test)\.ts$/.test(path))
        .map((path) => readFileSync(`${project}/src/${path}`, 'utf8'))
        .join();
      const isUsed = (key) => source.includes(`'${key}'`) || source.includes(`\`${key.split('.')[0]}.\${`);
      expect(Object.keys(catalog('en')).filter((key) => !isUsed(key))).toEqual([]);
    });
  },
);
