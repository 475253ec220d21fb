export const GENERATED = '`npm run generate` writes this page';

/** Text as it must be written in a table's cell. */
export const escapeCell = (text: string): string => text.replace(/[|<*_]/g, '\\$&').replace(/\s+/g, ' ');

/** Prettier aligns the columns afterwards. */
export const table = (header: string[], rows: string[][]): string =>
  [header, header.map(() => '-'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
