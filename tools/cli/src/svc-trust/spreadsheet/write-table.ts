import { stringify } from 'csv-stringify/sync';

// A formula, or digits that a spreadsheet would shorten, or read as a date or a power of ten.
const NOT_SEEN_AS_TEXT = /^[=+\-@\t\r＝＋－＠]|^(0\d+|\d{12,}|\d+e[+-]?\d+|\d+[-/]\d+|\d+[.,]\d*0)$/i;

const asText = (cell: string): string => (NOT_SEEN_AS_TEXT.test(cell) ? `'${cell}` : cell);

/** What `writeTable` or a spreadsheet has put around a cell to keep it text is no part of it. */
export function withoutTextMark(cell: string): string {
  if (cell.startsWith("'") && (NOT_SEEN_AS_TEXT.test(cell.slice(1)) || /^'\d+$/.test(cell)))
    return cell.slice(1);
  return /^="([^"]*)"$/.exec(cell)?.[1] ?? cell;
}

/**
 * Excel needs the byte order mark to see UTF-8. A spreadsheet may split by another delimiter than ours, so a cell with
 * any is quoted.
 */
export const writeTable = (rows: readonly (readonly string[])[], delimiter: string): string =>
  stringify(
    rows.map((cells) => cells.map(asText)),
    { delimiter, bom: true, record_delimiter: 'windows', quoted_match: /[,;\t|\r\n]/ },
  );
