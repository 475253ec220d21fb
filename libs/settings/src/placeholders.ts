import { FormatError, unquote } from '@svc-trust/encoding';
import type { Environment } from './setting';

const PREFIX = 'APPLICATION_TEMPLATEREPLACEMENT_';
const PLACEHOLDER = /\$\{([^{}"\n]*)\}/g;

// As in Spring, from where such files come, `${my-stage}` and MY_STAGE are one name.
const keyOf = (name: string): string => name.toLowerCase().replace(/[._-]/g, '');

function valuesIn(environment: Environment): Map<string, string> {
  const values = new Map<string, string>();
  for (const [name, value] of Object.entries(environment)) {
    if (name.startsWith(PREFIX) && value !== undefined)
      values.set(keyOf(name.slice(PREFIX.length)), unquote(value));
  }
  const { EXTERNAL_URL: url } = environment;
  if (url) values.set(keyOf('external-url'), (URL.parse(url)?.href ?? url).replace(/\/+$/, ''));
  return values;
}

/** Fills each `${name}` in a JSON text, except those that the service fills `later`. None may be published unfilled. */
export function fillPlaceholders(json: string, environment: Environment, later: readonly string[]): string {
  const values = valuesIn(environment);
  const faults = new Map<string, string>();
  const filled = json.replace(PLACEHOLDER, (placeholder, name: string, offset: number) => {
    if (later.includes(name)) return placeholder;
    const value = values.get(keyOf(name));
    if (value !== undefined) return JSON.stringify(value).slice(1, -1);
    if (!faults.has(name)) {
      const line = json.slice(0, offset).split('\n').length;
      const setting =
        keyOf(name) === keyOf('external-url')
          ? 'EXTERNAL_URL'
          : PREFIX + name.toUpperCase().replace(/\W/g, '_');
      faults.set(
        name,
        `the placeholder ${placeholder} in line ${line} has no value; set ${setting}, or replace it`,
      );
    }
    return placeholder;
  });
  if (faults.size > 0) throw new FormatError([...faults.values()].join('; '));
  return filled;
}
