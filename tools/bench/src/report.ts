import type { Result } from './rounds';

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? NaN;
}

export const median = (values: readonly number[]): number => percentile(values, 0.5);

export const show = (value: number): string =>
  value >= 100 ? value.toFixed(0) : value.toPrecision(value < 0.1 ? 2 : 3);

/** The median, and the range in brackets. */
export const spread = (values: readonly number[]): string =>
  `${show(median(values))} (${show(Math.min(...values))}–${show(Math.max(...values))})`;

export function printTable(title: string, header: string[], rows: string[][]): void {
  const widths = header.map((_, column) =>
    Math.max(...[header, ...rows].map((row) => row[column]?.length ?? 0)),
  );
  const line = (cells: string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`;
  console.log(
    `\n### ${title}\n\n${[header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n')}`,
  );
}

export function printResults(title: string, results: Record<string, Result>): void {
  const rows = Object.entries(results).map(([name, result]) => [
    name,
    spread(result.cpu()),
    spread(result.rounds.map(({ perSecond }) => perSecond)),
    ...[0.5, 0.99].map((share) => spread(result.rounds.map(({ latencies }) => percentile(latencies, share)))),
  ]);
  printTable(title, ['Work', 'CPU, ms', 'A second', 'p50, ms', 'p99, ms'], rows);
}

export type Target = [name: string, ours: number[], base: number[], max: number];

/** Each ratio is taken within a round, between measurements that lie close together. */
export function printTargets(targets: Target[]): void {
  const rows = targets.map(([name, ours, base, max]) => {
    const ratios = ours.map((value, round) => value / (base[round] ?? NaN));
    return [name, spread(ratios), String(max), median(ratios) <= max ? 'met' : 'MISSED'];
  });
  printTable('Targets', ['CPU', 'Ratio', 'At most', ''], rows);
}
