import { quote } from '@svc-trust/encoding';

export interface Fault {
  row: number;
  /** Its name in the header. */
  column?: string;
  message: string;
}

// A fault that more rows than this have is that of the column, or of an option.
const ROWS_SHOWN = 10;

export function describeFaults(faults: readonly Fault[]): string[] {
  const rowsWith = new Map<string, number[]>();
  const tailOf = ({ column, message }: Fault): string =>
    `${column ? `, column ${quote(column)}` : ''}: ${message}`;
  for (const fault of faults) {
    const rows = rowsWith.get(tailOf(fault)) ?? [];
    rowsWith.set(tailOf(fault), rows);
    rows.push(fault.row);
  }
  return faults.flatMap((fault) => {
    const rows = rowsWith.get(tailOf(fault)) ?? [];
    if (rows.length <= ROWS_SHOWN) return `row ${fault.row}${tailOf(fault)}`;
    const more = `${rows.slice(0, ROWS_SHOWN).join(', ')} and ${rows.length - ROWS_SHOWN} more`;
    return rows[0] === fault.row ? `rows ${more}${tailOf(fault)}` : [];
  });
}
