import type { ForeignSettings } from './swiyu-settings';

/** Throws a FormatError that says what is wrong. It must not repeat a secret. */
export type Parser<Value> = (text: string) => Value;

export type Environment = Readonly<Record<string, string | undefined>>;

/** A parser that may also look at the other variables, and warn of what it lets pass. */
export type SettingParser<Value> = (
  text: string,
  environment: Environment,
  warn?: (warning: string) => void,
) => Value;

/** One environment variable. */
export interface Setting<Value> {
  readonly parse: SettingParser<Value>;
  /** What to put there. It is the remedy in the start-up report, and the text of `--help`. */
  readonly help: string;
  readonly required: boolean;
  readonly default?: string;
  /** A secret `X` can also be given as a file, with `X_FILE`. */
  readonly secret?: boolean;
}

export type Settings = Record<string, Setting<unknown>>;
export type ValuesOf<Group extends Settings> = {
  readonly [Name in keyof Group]: ReturnType<Group[Name]['parse']>;
};

/** A check across settings. It sees those that parsed, and can ask whether one was given at all. */
export type Rule<Values> = (
  values: Partial<Values>,
  isGiven: (name: keyof Values & string) => boolean,
  warn: (warning: string) => void,
) => SettingFault[];

export interface SettingsSchema<Group extends Settings> {
  readonly settings: Group;
  readonly rules: readonly Rule<ValuesOf<Group>>[];
  /** Those of the swiyu service whose place it takes. */
  readonly foreign?: ForeignSettings;
}

export function defineSettings<Group extends Settings>(
  settings: Group,
  rules: readonly Rule<ValuesOf<NoInfer<Group>>>[] = [],
  foreign?: ForeignSettings,
): SettingsSchema<Group> {
  return { settings, rules, foreign };
}

export function required<Value>(parse: SettingParser<Value>, help: string): Setting<Value> {
  return { parse, help, required: true };
}

export function optional<Value>(parse: SettingParser<Value>, help: string): Setting<Value | undefined> {
  return { parse, help, required: false };
}

export function defaulted<Value>(parse: SettingParser<Value>, text: string, help: string): Setting<Value> {
  return { parse, help, required: false, default: text };
}

export function secret<Value>(setting: Setting<Value>): Setting<Value> {
  return { ...setting, secret: true };
}

type Optional<Group extends Settings> = {
  [Name in keyof Group]: Setting<ReturnType<Group[Name]['parse']> | undefined>;
};

/** For a group that a service needs only for one of its features. A rule then asks for it with `missingOf`. */
export function allOptional<Group extends Settings>(group: Group): Optional<Group> {
  const entries = Object.entries(group).map(([name, setting]) => [name, { ...setting, required: false }]);
  return Object.fromEntries(entries) as Optional<Group>;
}

export function missingOf<Name extends string>(
  group: Record<Name, Setting<unknown>>,
  isGiven: (name: NoInfer<Name>) => boolean,
): SettingFault[] {
  return (Object.keys(group) as Name[])
    .filter((name) => group[name].required && !isGiven(name))
    .map((name) => ({ detail: `${name}: not set`, remedy: group[name].help }));
}

export function describeSettings(settings: Settings): string {
  const lines = Object.entries(settings).map(([name, setting]) => {
    const presence = setting.required
      ? ' (required)'
      : setting.default === undefined
        ? ''
        : ` (default: ${setting.default})`;
    return `${name}${setting.secret ? `, ${name}_FILE` : ''}${presence}\n    ${setting.help}`;
  });
  return lines.join('\n');
}

export interface SettingFault {
  /** Starts with the setting's name, and has no full stop. */
  detail: string;
  remedy: string;
}

export const describeFault = ({ detail, remedy }: SettingFault): string => `${detail}. ${remedy}`;

/** Everything that stops a start, each with its remedy. */
export class SettingsError extends Error {
  override readonly name = 'SettingsError';

  constructor(readonly faults: readonly SettingFault[]) {
    super(faults.map((fault) => `  - ${describeFault(fault)}`).join('\n'));
  }
}
