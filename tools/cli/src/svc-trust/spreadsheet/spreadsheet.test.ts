import { describe, expect, test } from '@jest/globals';
import { readTime } from './cell-dates';
import { readCell } from './cell-values';
import { decodeTable, readTable } from './read-table';
import { withoutTextMark, writeTable } from './write-table';

const ROWS = [
  ['name', 'number', 'note'],
  ['Zoë Müller', '00123', 'a, b; "c"'],
  ['Li', '', 'two\nlines'],
];
const saved = (delimiter, end = '\r\n', rows = ROWS) =>
  rows
    .map(
      (cells) =>
        cells
          .map((cell) => (/[,;"\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell))
          .join(delimiter) + end,
    )
    .join('');

function read(content, options = {}, known = ROWS[0]) {
  const text = decodeTable(Buffer.from(content), options.encoding);
  return readTable(text, options, (name) => known.includes(name));
}

describe('a table', () => {
  test.each([
    ['commas', saved(',', '\n')],
    ['semicolons and a BOM', `\ufeff${saved(';')}`],
    ['tabs in UTF-16', Buffer.from(`\ufeff${saved('\t')}`, 'utf16le')],
    ['the line ends of old Macs', saved(',', '\r')],
    ['a first line that names the delimiter', `sep=;\r\n${saved(';')}`],
    ['a title and empty rows', `Students, autumn;;\r\n;;\r\n${saved(';', '\r\n\r\n')};;\r\n`],
    ['spaces around cells, and one that does not break', saved(', ').replace('ë ', 'ë\u00a0')],
    ['windows-1252, if that is said', Buffer.from(saved(';'), 'latin1'), { encoding: 'windows-1252' }],
  ])('with %s is read the same, whether or not its columns are known', (_, content, options = {}) => {
    for (const known of [ROWS[0], []]) {
      const { header, rows } = read(content, options, known);
      expect([header, ...rows].map(({ cells }) => cells)).toEqual(ROWS);
    }
  });

  test('has the row numbers that a spreadsheet shows', () => {
    const { titles, header, rows } = read(`Title\n\n${saved(',', '\n\n')}Last,1,x`);
    expect([...titles, header, ...rows].map(({ number }) => number)).toEqual([1, 3, 5, 7, 9]);
  });

  test.each([
    [/line 2 is not UTF-8.*--encoding windows-1252/, Buffer.from(saved(';'), 'latin1')],
    [/it is UTF-8 text.*leave --encoding out/, saved(';'), { encoding: 'windows-1252' }],
    [/--encoding utf-16le/, Buffer.from('name,number', 'utf16le')],
    [/row 2: a quote/, 'name,number\n"Bo,3\nCy,4\nDi "D",5\n'],
    [/workbook/, 'PK\x03\x04…'],
    [/row 3: a quote/, 'name,number\nLi,1\n"Zoë,2\nAl,3\n'],
  ])('is refused with %s', (cause, content, options = {}) => {
    expect(() => read(content, options)).toThrow(cause);
  });

  test('that we write has no formula and loses no digit, and reads back as it was', () => {
    const cells = ['=1+1', '+41 79', '-x', '@a', '007', '123456789012', '1E5', "'t Hart", 'a;=1', '42'];
    const text = writeTable([cells], ',');
    expect(text).toBe(`\ufeff'=1+1,'+41 79,'-x,'@a,'007,'123456789012,'1E5,'t Hart,"a;=1",42\r\n`);
    expect(read(text).header.cells.map(withoutTextMark)).toEqual(cells);
  });
});

describe('a cell', () => {
  test.each([
    ['text', '00123', '00123'],
    ['text', 'TRUE', 'TRUE'],
    ['boolean', 'TRUE', true],
    ['boolean', 'falsch', false],
    ['integer', '007', 7],
    ['integer', "12'500", 12_500],
    ['integer', '1,250,000', 1_250_000],
    ['number', '5,5', 5.5],
    ['number', '0.125', 0.125],
    ['number', '-1.250,75', -1250.75],
    ['number', '1,250', 1.25, { decimal: ',' }],
    ['number', '1,250', 1250, { decimal: '.' }],
    ['date', '2001-04-03 00:00:00', '2001-04-03'],
    ['date', '3.4.2001', '2001-04-03'],
    ['date', '13/04/2001', '2001-04-13'],
    ['date', '4/13/2001', '2001-04-13'],
    ['date', '03/04/2001', '2001-04-03', { dateOrder: 'dmy' }],
    ['date', '03/04/2001', '2001-03-04', { dateOrder: 'mdy' }],
    ['date', '3-Apr-2001', '2001-04-03'],
    ['date', 'April 3, 2001', '2001-04-03'],
    ['time', '2001-04-03 14:00+02:00', '2001-04-03T12:00:00Z'],
    [{ listOf: 'integer' }, '1; 2', [1, 2]],
    [{ listOf: 'text' }, '["a;b"]', ['a;b']],
  ])('of the kind %j reads %s as %j', (kind, text, value, conventions = {}) => {
    expect(readCell(text, kind, conventions)).toEqual(value);
  });

  test.each([
    ['date', '03/04/2001', /ambiguous.*--date-order/],
    ['date', '13/04/01', /year has two digits/],
    ['date', '13/04/2001', /no date in the order mdy/, { dateOrder: 'mdy' }],
    ['date', '2001-02-30', /no date/],
    ['date', '36984', /format the column as a date/],
    ['time', '2001-04-03 14:00', /needs a time zone/],
    ['number', '1,250', /ambiguous.*--decimal/],
    ['number', '1.5', /no number with --decimal ,/, { decimal: ',' }],
    ['number', '0x10', /no number/],
    ['integer', '12345678901234567890', /too many digits/],
    ['boolean', 'maybe', /neither/],
    ['text', '1.23457E+11', /lost digits/],
    ['text', '\x1b[32mLi', /control character/],
    ['text', '#N/A', /spreadsheet's error/],
    ['text', 'M\ufffdller', /lost a character/],
  ])('of the kind %s refuses %s', (kind, text, cause, conventions = {}) => {
    expect(() => readCell(text, kind, conventions)).toThrow(cause);
  });

  test('with a day can stand for a time of that day', () => {
    expect(readTime('30.9.2027', undefined, '23:59:59')).toBe('2027-09-30T23:59:59Z');
  });
});
