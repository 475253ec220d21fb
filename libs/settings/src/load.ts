import { FormatError, quote, unquote } from '@svc-trust/encoding';
import { misspelt } from '@svc-trust/validation';
import { parse as parseEnvFile } from 'dotenv';
import { readTextFile } from './files';
import {
  type Environment,
  type Setting,
  type SettingFault,
  type Settings,
  SettingsError,
  type SettingsSchema,
  type ValuesOf,
} from './setting';
import { adviceOn, type ForeignSettings } from './swiyu-settings';

const OF_OTHER_PROGRAMS = /^(ftp|all)_proxy$|^ENV_FILE$/i;

/** Reads all settings, and throws one SettingsError with every fault. */
export function loadSettings<Group extends Settings>(
  { settings, rules, foreign = {} }: SettingsSchema<Group>,
  environment: Environment,
  warn: (warning: string) => void = () => undefined,
): ValuesOf<Group> {
  const faults: SettingFault[] = [];
  const collect = (name: string, help: string, read: () => void): void => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      faults.push({ detail: `${name}: ${error.message}`, remedy: help });
    }
  };

  let given = withoutBlanks(environment);
  let fromFile: Environment = {};
  collect('ENV_FILE', 'The path of a file of NAME=value lines.', () => {
    const path = given.get('ENV_FILE');
    if (path) fromFile = parseEnvFile(readTextFile(path));
    given = new Map([...withoutBlanks(fromFile), ...given]);
  });
  const withBlanks = { ...fromFile, ...environment, ...Object.fromEntries(given) };

  const values: Record<string, unknown> = {};
  for (const [name, setting] of Object.entries(settings)) {
    collect(name, setting.help, () => {
      const text = textOf(name, setting, given) ?? setting.default;
      if (text !== undefined)
        values[name] = setting.parse(text, withBlanks, (warning) => warn(`${name}: ${warning}`));
      else if (setting.required) throw new FormatError(`not set${spellingHint(name, settings, given)}`);
    });
  }
  const isGiven = (name: string): boolean =>
    given.has(name) || (settings[name]?.secret === true && given.has(`${name}_FILE`));
  faults.push(...rules.flatMap((rule) => rule(values as Partial<ValuesOf<Group>>, isGiven, warn)));
  const unknown = unknownNames(settings, given);
  const switched = unknown.flatMap((name) => switchedFrom(name, foreign) ?? []);
  for (const { detail, remedy } of switched) warn(`${detail}; ${remedy}`);
  for (const warning of lookalikes(
    settings,
    unknown.filter((name) => !adviceOn(name, foreign)),
  ))
    warn(warning);
  // A start that fails shows no warnings, and these often say why a setting is missing.
  const hints = switched.map(({ detail, remedy }) => ({ detail, remedy: `Here: ${remedy}.` }));
  if (faults.length > 0) throw new SettingsError([...faults, ...hints]);
  return values as ValuesOf<Group>;
}

/** Charts and env files write an unset value as an empty one. */
function withoutBlanks(environment: Environment): Map<string, string> {
  const entries = Object.entries(environment).map(([name, value = '']) => [name, unquote(value)] as const);
  return new Map(entries.filter(([, value]) => value !== ''));
}

function textOf(name: string, setting: Setting<unknown>, given: Map<string, string>): string | undefined {
  const path = setting.secret ? given.get(`${name}_FILE`) : undefined;
  if (path === undefined) return given.get(name);
  if (given.has(name)) throw new FormatError(`${name}_FILE is set too; give one of the two`);
  const text = unquote(readTextFile(path));
  // An empty mount is a mistake, and for an optional secret it would quietly switch a protection off.
  if (text === '') throw new FormatError(`the file ${quote(path)} is empty`);
  return text;
}

const namesOf = (settings: Settings): string[] =>
  Object.entries(settings).flatMap(([name, { secret }]) => (secret ? [name, `${name}_FILE`] : name));

function unknownNames(settings: Settings, given: Map<string, string>): string[] {
  const known = namesOf(settings);
  return [...given.keys()].filter((name) => !known.includes(name) && !OF_OTHER_PROGRAMS.test(name));
}

function switchedFrom(name: string, foreign: ForeignSettings): SettingFault | undefined {
  const remedy = adviceOn(name, foreign);
  return remedy === undefined
    ? undefined
    : { detail: `${name}: it is a setting of swiyu 4.x, and has no effect`, remedy };
}

/** A misspelt optional setting would switch its protection off without a word. */
function lookalikes(settings: Settings, unknown: string[]): string[] {
  const known = namesOf(settings);
  return unknown.flatMap((name) => {
    const meant = misspelt(name, known) ?? misspelt(name.replace(/_FILE$/, ''), known);
    return meant ? `${name}: it is no setting, and has no effect; did you mean ${meant}?` : [];
  });
}

function spellingHint(name: string, settings: Settings, given: Map<string, string>): string {
  const lookalike = misspelt(
    name,
    [...given.keys()].filter((other) => !(other in settings)),
  );
  return lookalike ? ` (but ${lookalike} is; is that a misspelling?)` : '';
}
