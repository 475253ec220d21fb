// Which column gives what.
import { quote } from '@svc-trust/encoding';
import { nearest } from '@svc-trust/validation';
import { columnLetter, type Table } from '../spreadsheet/read-table';
import type { Fault } from './faults';
import type { Claim } from './type-claims';

/** The fields of an offer that a column can give, with their shorter names. */
const FIELDS = {
  reference: [],
  tags: ['tag'],
  credential_valid_from: ['valid_from'],
  credential_valid_until: ['valid_until'],
  holder_subject: [],
} as const;
export type Field = keyof typeof FIELDS;

export interface ColumnOptions {
  map?: [column: string, target: string][];
  ignore?: string[];
  reference?: string;
}

export interface Column {
  index: number;
  name: string;
  claim?: Claim;
  fields: Field[];
}

/** So "Given name" is given_name. */
const simple = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]/g, '');
const isSame = (one: string, other: string): boolean => simple(one) === simple(other);
const nameOf = ({ path }: Claim): string => path.join('.');

function targetNamed(name: string, claims: readonly Claim[]): Claim | Field | undefined {
  return (
    claims.find((claim) => nameOf(claim) === name) ??
    claims.find((claim) => isSame(nameOf(claim), name)) ??
    claims.find(({ labels }) => labels.some((label) => isSame(label, name))) ??
    (Object.keys(FIELDS) as Field[]).find((field) =>
      [field, ...FIELDS[field]].some((one) => isSame(one, name)),
    )
  );
}

/** A name makes a new claim if it starts with a +, or if the type names none. */
function targetOf(name: string, claims: readonly Claim[]): Claim | Field | undefined {
  const [isNew, bare] = [name.startsWith('+'), name.replace(/^\+/, '')];
  const path = /^[^.\s]+(\.[^.\s]+)+$/.test(bare) ? bare.split('.') : [bare];
  return (
    targetNamed(bare, claims) ??
    (isNew || claims.length === 0 ? { path, kind: 'text', labels: [] } : undefined)
  );
}

const namedIn = ({ map = [], ignore = [], reference }: ColumnOptions): [option: string, column: string][] => [
  ...map.map(([column]): [string, string] => ['--map', column]),
  ...ignore.map((column): [string, string] => ['--ignore', column]),
  ...(reference === undefined ? [] : [['--reference', reference] as [string, string]]),
];

export const isKnownColumn = (name: string, claims: readonly Claim[], options: ColumnOptions): boolean =>
  targetNamed(name, claims) !== undefined || namedIn(options).some(([, column]) => isSame(column, name));

/** A column that the type does not name is refused: a grade or a note must not get into a credential by mistake. */
export function mapColumns(
  { header }: Table,
  claims: readonly Claim[],
  options: ColumnOptions,
): { columns: Column[]; faults: Fault[] } {
  const { map = [], ignore = [], reference } = options;
  const faults: Fault[] = namedIn(options)
    .filter(([, column]) => !header.cells.some((name) => isSame(name, column)))
    .map(([option, column]) => ({
      row: header.number,
      message: `${option} names the column ${quote(column)}, but the header has ${quote(header.cells)}`,
    }));
  const takenBy = new Map<string, number>();
  const columns = header.cells.map((name, index): Column => {
    const refuse = (message: string): number => faults.push({ row: header.number, column: name, message });
    const isReference = reference !== undefined && isSame(reference, name);
    const mapped = map.find(([column]) => isSame(column, name))?.[1];
    const isIgnored = name === '' || ignore.some((column) => isSame(column, name));
    const target = isIgnored ? undefined : targetOf(mapped ?? name, claims);
    if (!target && !isIgnored && (mapped !== undefined || !isReference)) {
      const example = quote(`${name}=${String(nearest(mapped ?? name, claims.map(nameOf))?.name)}`);
      refuse(
        mapped === undefined
          ? `the type has no such claim; give --ignore ${quote(name)}, or a claim, as in --map ${example}`
          : `the type has no claim ${quote(mapped)}; use one, as in --map ${example}, or put + before a new one`,
      );
    }
    const claim = typeof target === 'object' ? target : undefined;
    const fields = [
      ...new Set(
        [typeof target === 'string' ? target : [], isReference ? ('reference' as const) : []].flat(),
      ),
    ];
    for (const given of [...fields, ...(claim ? [`the claim ${nameOf(claim)}`] : [])]) {
      const [, earlier] =
        [...takenBy].find(
          ([other]) => `${given}.`.startsWith(`${other}.`) || other.startsWith(`${given}.`),
        ) ?? [];
      if (earlier !== undefined) refuse(`column ${columnLetter(earlier)} gives ${given} too`);
      takenBy.set(given, index);
    }
    return { index, name, claim, fields };
  });
  return { columns, faults };
}

export function describeColumns(columns: readonly Column[]): string {
  const named = columns.filter(({ name }) => name !== '');
  const meanings = named.map(({ name, claim, fields }) => {
    const targets = [...(claim ? [nameOf(claim)] : []), ...fields.map((field) => `the offer's ${field}`)];
    return `  ${name} → ${targets.join(' and ') || 'ignored'}`;
  });
  return ['Columns:', ...meanings].join('\n');
}
