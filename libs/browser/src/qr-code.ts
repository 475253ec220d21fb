import { create } from 'qrcode';

const SVG = 'http://www.w3.org/2000/svg';
const QUIET_ZONE = 4;
const MODULE_PIXELS = 4;
// What the largest QR code holds.
const MAX_BYTES = 2953;

function svgElement(name: string, attributes: Record<string, string | number>): SVGElement {
  const element = document.createElementNS(SVG, name);
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, String(value));
  return element;
}

/** Inline, so that a page's Content Security Policy needs no exception. Undefined for a text that is too long. */
export function qrCode(text: string, label: string): SVGElement | undefined {
  if (text.length > MAX_BYTES) return undefined;
  const { size, data } = create(text, { errorCorrectionLevel: 'L' }).modules;
  const side = size + 2 * QUIET_ZONE;
  const squares = [...data].map((isDark, at) =>
    isDark ? `M${(at % size) + QUIET_ZONE} ${Math.floor(at / size) + QUIET_ZONE}h1v1h-1z` : '',
  );
  const svg = svgElement('svg', {
    viewBox: `0 0 ${side} ${side}`,
    width: side * MODULE_PIXELS,
    role: 'img',
    'aria-label': label,
    'shape-rendering': 'crispEdges',
  });
  Object.assign(svg.style, { display: 'block', maxWidth: '100%' });
  svg.append(
    svgElement('rect', { width: side, height: side, fill: '#fff' }),
    svgElement('path', { d: squares.join(''), fill: '#000' }),
  );
  return svg;
}
