// Reads a CSV file as spreadsheets save it.
import { isAscii, isUtf8 } from 'node:buffer';
import { TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { decodeText, FormatError } from '@svc-trust/encoding';
import { CsvError, parse } from 'csv-parse/sync';

const DELIMITERS = [',', ';', '\t', '|'];
// The header is looked for in these first rows.
const HEAD_ROWS = 50;

export interface TableOptions {
  encoding?: string;
  delimiter?: string;
  headerRow?: number;
}

/** Its number is that which a spreadsheet shows, from 1. */
export interface Row {
  number: number;
  cells: string[];
}

export interface Table {
  delimiter: string;
  header: Row;
  /** Those with something in them, above the header and below it. */
  titles: Row[];
  rows: Row[];
}

const filled = ({ cells }: Row): string[] => cells.filter(Boolean);

export function decodeTable(bytes: Buffer, encoding: string | undefined): string {
  if (['504b0304', 'd0cf11e0'].includes(bytes.toString('hex', 0, 4)))
    throw new FormatError('it is a workbook, and no CSV file; save it as "CSV UTF-8"');
  const decoder = encoding === undefined ? undefined : new TextDecoder(encoding, { fatal: true });
  // Any bytes are valid in most older encodings, and would give wrong names without a word.
  if (decoder && decoder.encoding !== 'utf-8' && isUtf8(bytes) && !isAscii(bytes))
    throw new FormatError(`it is UTF-8 text, and not ${String(encoding)}; leave --encoding out`);
  try {
    const text = decoder ? decoder.decode(bytes) : decodeText(bytes, 'it');
    if (!text.includes('\0')) return text;
  } catch {
    const line =
      bytes
        .toString()
        .split(/\r\n?|\n/)
        .findIndex((text) => text.includes('\ufffd')) + 1;
    throw new FormatError(
      `${line > 0 ? `line ${line}` : 'it'} is not ${encoding ?? 'UTF-8'} text; save it as "CSV UTF-8", or name its encoding, such as --encoding windows-1252`,
    );
  }
  throw new FormatError(
    'it has zero bytes, as UTF-16 has; save it as "CSV UTF-8", or give --encoding utf-16le',
  );
}

function rowsOf(text: string, delimiter: string, to?: number): Row[] {
  const records = parse(text, {
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    ltrim: delimiter !== '\t',
    to,
    // While the delimiter is a guess, the quotes may not fit it.
    skip_records_with_error: to !== undefined,
  });
  return records.map((cells, index) => ({
    number: index + 1,
    cells: cells.map((cell) => cell.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ').trim()),
  }));
}

/** The first row with the most known names. If none has any, the first that is as full as most rows are. */
function headerAmong(head: Row[], known: (row: Row) => number): Row | undefined {
  const rows = head.filter((row) => filled(row).length > 0);
  const most = Math.max(0, ...rows.map(known));
  if (most > 0) return rows.find((row) => known(row) === most);
  const widths = rows.map((row) => filled(row).length).sort((a, b) => a - b);
  const usual = widths[Math.floor(widths.length / 2)] ?? 0;
  return rows.find((row) => filled(row).length >= usual);
}

const OPEN_QUOTE = 'a quote (") is opened and never closed';

function allRowsOf(text: string, delimiter: string): Row[] {
  try {
    const rows = rowsOf(text, delimiter);
    // Quotes inside a cell are let pass, so a stray one would swallow the rows up to the next.
    const swallowing = rows.find(({ cells }) =>
      cells.some((cell) => cell.startsWith('"') && cell.includes('\n')),
    );
    if (swallowing) throw new FormatError(`row ${swallowing.number}: ${OPEN_QUOTE}`);
    return rows.filter((row) => filled(row).length > 0);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const cause = error.code === 'CSV_QUOTE_NOT_CLOSED' ? OPEN_QUOTE : error.message;
    throw new FormatError(`row ${Number(error.records) + 1}: ${cause}`);
  }
}

export function readTable(whole: string, options: TableOptions, isKnown: (name: string) => boolean): Table {
  // Excel takes the delimiter from such a first line, and does not count it as a row.
  const [line = '', stated] = /^"?sep=(.)"?(?:\r\n?|\n)/i.exec(whole) ?? [];
  const [text, given, { headerRow }] = [whole.slice(line.length), options.delimiter ?? stated, options];
  const known = (row: Row): number => filled(row).filter(isKnown).length;
  const [best] = (given ? [given] : DELIMITERS)
    .flatMap((delimiter) => {
      const head = rowsOf(text, delimiter, headerRow ?? HEAD_ROWS);
      const header = headerRow ? head[headerRow - 1] : headerAmong(head, known);
      return header ? { delimiter, header } : [];
    })
    .sort((a, b) => known(b.header) - known(a.header) || filled(b.header).length - filled(a.header).length);
  if (!best) throw new FormatError('it has no header row');
  const { delimiter, header } = best;
  const rows = allRowsOf(text, delimiter);
  return {
    ...best,
    titles: rows.filter(({ number }) => number < header.number),
    rows: rows.filter(({ number }) => number > header.number),
  };
}

/** As a spreadsheet names it: A to Z, then AA. */
export const columnLetter = (index: number): string =>
  (index < 26 ? '' : columnLetter(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
