import { show } from './report';

export interface Bar {
  name: string;
  note: string;
  /** Milliseconds of CPU, for each of `PARTS`. */
  values: number[];
}

const PARTS = ['The verifier', 'Its database', 'Its other services and stores'];
const COLOURS = ['#1f5fbf', '#d9822b', '#7a8694'];
const [WIDTH, LEFT, RIGHT, TOP, ROW] = [760, 230, 80, 76, 52];

const label = (x: number, y: number, text: string, style = ''): string =>
  `<text x="${x.toFixed(1)}" y="${y}" ${style}>${text}</text>`;

const box = (x: number, y: number, width: number, height: number, part: number): string =>
  `<rect x="${x.toFixed(1)}" y="${y}" width="${width.toFixed(1)}" height="${height}" fill="${COLOURS[part] ?? ''}"/>`;

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Stacked bars as SVG. It has a background of its own, so that it reads on a dark page too. */
export function drawChart(title: string, bars: Bar[]): string {
  const scale = (WIDTH - LEFT - RIGHT) / Math.max(...bars.map(({ values }) => sum(values)));
  const height = TOP + bars.length * ROW;
  const legend = PARTS.flatMap((name, part) => [
    box(LEFT + part * 120, 44, 12, 12, part),
    label(LEFT + part * 120 + 17, 55, name),
  ]);
  const rows = bars.flatMap(({ name, note, values }, index) => {
    const y = TOP + index * ROW;
    return [
      label(16, y + 13, name, 'font-weight="bold"'),
      label(16, y + 30, note, 'font-size="12" fill="#555"'),
      ...values.map((value, part) =>
        box(LEFT + sum(values.slice(0, part)) * scale, y, value * scale, 32, part),
      ),
      label(LEFT + sum(values) * scale + 8, y + 21, `${show(sum(values))} ms`),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="14">`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    label(16, 26, title, 'font-size="16" font-weight="bold"'),
    ...legend,
    ...rows,
    '</svg>\n',
  ].join('\n');
}
