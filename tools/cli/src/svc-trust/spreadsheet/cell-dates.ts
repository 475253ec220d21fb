import { FormatError, quote } from '@svc-trust/encoding';
import { isoTime } from '@svc-trust/validation';
import * as z from 'zod';

export type DateOrder = 'dmy' | 'mdy';

const MONTHS = Array.from({ length: 12 }, (_, month) =>
  new Date(2000, month).toLocaleString('en', { month: 'long' }).toLowerCase(),
);

// Spreadsheets add it to a day in a cell that is formatted with a time.
const MIDNIGHT = /[T ]\s*(0?0:00(:00(\.0+)?)?Z?|12:00(:00)?\sAM)$/i;

function partsOf(text: string, order: DateOrder | undefined): (string | number | undefined)[] {
  const [, ...yearFirst] =
    /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(text) ?? [];
  if (yearFirst.length > 0) return yearFirst;
  const {
    day,
    name = '',
    year: inYear,
  } = (
    /^(?<day>\d\d?)\.?[ -](?<name>[a-z]{3,})\.?[ ,-]+(?<year>\d+)$/i.exec(text) ??
    /^(?<name>[a-z]{3,})\.? (?<day>\d\d?),? (?<year>\d+)$/i.exec(text)
  )?.groups ?? {};
  if (day) return [inYear, MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1, day];

  const [, first, mark, second, year] = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)$/.exec(text) ?? [];
  const [one, other] = [Number(first), Number(second)];
  // With dots, the day comes first wherever they are used.
  const evident = mark === '.' || one > 12 || one === other ? 'dmy' : other > 12 ? 'mdy' : undefined;
  if (year?.length === 4 && !order && !evident)
    throw new FormatError(
      `${quote(text)} is ambiguous: the day or the month may come first; give --date-order dmy or --date-order mdy`,
    );
  return (order ?? evident) === 'mdy' ? [year, first, second] : [year, second, first];
}

/** As YYYY-MM-DD. */
export function readDay(text: string, order: DateOrder | undefined): string {
  if (/^\d{5}([.,]\d+)?$/.test(text))
    throw new FormatError(
      `${quote(text)} looks like a spreadsheet's number for a day; format the column as a date`,
    );
  const [year, ...others] = partsOf(text.replace(MIDNIGHT, ''), order);
  if (String(year).length === 2)
    throw new FormatError(
      `${quote(text)} is ambiguous: its year has two digits; format the column with four`,
    );
  const day = [year, ...others.map((part) => String(part).padStart(2, '0'))].join('-');
  if (z.iso.date().safeParse(day).success) return day;
  throw new FormatError(
    `${quote(text)} is no date${order ? ` in the order ${order}` : ''}; write it as 2030-01-31`,
  );
}

/** As ISO 8601 in UTC. With `timeOfDay`, a day alone will do. */
export function readTime(text: string, order: DateOrder | undefined, timeOfDay?: string): string {
  const { success, data: time, error } = isoTime.safeParse(text);
  if (success) return time.toISOString().replace('.000Z', 'Z');
  if (timeOfDay && !text.replace(MIDNIGHT, '').includes(':')) return `${readDay(text, order)}T${timeOfDay}Z`;
  throw new FormatError(String(error.issues[0]?.message));
}
