// A cell is text. What it means follows from the kind of value that its claim takes.
import { FormatError, parseJson, quote } from '@svc-trust/encoding';
import { type DateOrder, readDay, readTime } from './cell-dates';

export type Kind = 'text' | 'date' | 'time' | 'integer' | 'number' | 'boolean' | 'json' | { listOf: Kind };

export interface Conventions {
  dateOrder?: DateOrder;
  decimal?: '.' | ',';
}

// Spreadsheets write these two in their own language.
const TRUE = /^(true|wahr|vrai|vero|verdadero|waar|yes|y|ja|oui|1)$/i;
const FALSE = /^(false|falsch|faux|falso|onwaar|no|n|nein|non|0)$/i;

const SHORTENED = /^\d([.,]\d+)?E\+\d\d$/;
const ERROR_VALUE = /^(#(N\/A|NV|REF!|BEZUG!|VALUE!|WERT!|NAME\?|DIV\/0!|NUM!|NULL!)|#{3,}|Err:\d{3})$/;

function readNumber(text: string, given: Conventions['decimal']): number {
  if (!given && /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/.test(text))
    throw new FormatError(
      `${quote(text)} is ambiguous: the mark may stand before decimals or thousands; give --decimal . or --decimal ,`,
    );
  const marks = text.match(/[.,]/g) ?? [];
  const last = marks.at(-1);
  // A mark that is repeated separates thousands.
  const decimal =
    given ?? (marks.length > 1 && marks[0] === last ? (last === '.' ? ',' : '.') : (last ?? '.'));
  const [whole = '', ...rest] = text.replace('−', '-').split(decimal);
  const isGrouped = /^[+-]?\d{1,3}([.,'’\s]\d{3})+$/.test(whole);
  const plain = [isGrouped ? whole.replace(/[^\d-]/g, '') : whole, ...rest].join('.');
  if (!/^[+-]?(\d+(\.\d+)?|\.\d+)(e[+-]?\d\d?)?$/i.test(plain) || (!isGrouped && /[.,]/.test(whole)))
    throw new FormatError(`${quote(text)} is no number${given ? ` with --decimal ${given}` : ''}`);
  if (Math.abs(Number(plain)) > Number.MAX_SAFE_INTEGER)
    throw new FormatError(`${quote(text)} has too many digits for a number; make the claim a string`);
  return Number(plain);
}

export function readCell(text: string, kind: Kind, conventions: Conventions): unknown {
  if (ERROR_VALUE.test(text)) throw new FormatError(`${quote(text)} is a spreadsheet's error, and no value`);
  if (text.includes('\ufffd'))
    throw new FormatError(`${quote(text)} has lost a character when it was saved in another encoding`);
  if (/[^\P{Cc}\n\t]/u.test(text)) throw new FormatError(`${quote(text)} has a control character`);
  if (kind !== 'number' && SHORTENED.test(text))
    throw new FormatError(`${quote(text)} has lost digits; format the column as text, and enter them again`);
  switch (kind) {
    case 'text':
      return text;
    case 'date':
      return readDay(text, conventions.dateOrder);
    case 'time':
      return readTime(text, conventions.dateOrder);
    case 'integer':
    case 'number':
      return readNumber(text, conventions.decimal);
    case 'boolean':
      if (TRUE.test(text) || FALSE.test(text)) return TRUE.test(text);
      throw new FormatError(`${quote(text)} is neither true nor false`);
    case 'json':
      return parseJson(text, 'the cell');
    default:
      if (text.startsWith('[')) return parseJson(text, 'the cell');
      return text
        .split(/[;\n]/)
        .map((item) => item.trim())
        .filter(Boolean)
        .map((item) => readCell(item, kind.listOf, conventions));
  }
}
