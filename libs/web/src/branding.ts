import { extname } from 'node:path';
import { FormatError, quote, showBytes } from '@svc-trust/encoding';
import { defaulted, optional, parse, readBinaryFile, type Setting } from '@svc-trust/settings';

const LOGO_TYPES = ['svg', 'png', 'jpg', 'jpeg', 'webp'];
const MAX_LOGO_BYTES = 512 * 1024;

export interface Asset {
  /** A file extension. */
  type: string;
  body: string | Buffer;
}

export interface Branding {
  name: string;
  logo: Asset | undefined;
  color: string;
}

function logoFile(path: string): Asset {
  const type = extname(path).slice(1).toLowerCase();
  if (!LOGO_TYPES.includes(type))
    throw new FormatError(`the name of the file ${quote(path)} must end in ${LOGO_TYPES.join(', ')}`);
  const body = readBinaryFile(path);
  if (body.length === 0) throw new FormatError(`the file ${quote(path)} is empty`);
  if (body.length <= MAX_LOGO_BYTES) return { type, body };
  throw new FormatError(`the file ${quote(path)} exceeds the limit of ${showBytes(MAX_LOGO_BYTES)}`);
}

// The "#" is optional, because it starts a comment in env files and YAML.
function color(text: string): string {
  const digits = /^#?([\da-f]{6}|[\da-f]{3})$/i.exec(text)?.[1];
  if (!digits) throw new FormatError(`${quote(text)} is not a colour in hex, such as 17406b`);
  return `#${digits.length === 3 ? digits.replace(/./g, '$&$&') : digits}`;
}

export const brandingSettings: { [Name in keyof Branding]: Setting<Branding[Name]> } = {
  name: defaulted(parse.text, 'SVC Trust', "The name in every page's header."),
  logo: optional(logoFile, 'The logo beside that name: an SVG, PNG, JPEG or WebP file.'),
  color: defaulted(color, '17406b', 'The colour of bars and buttons, in hex.'),
};

/** Text on the colour is white or black, whichever WCAG's contrast favours. One of them always has enough. */
export function brandStyles(brand: string): string {
  const luminance = [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
    const channel = parseInt(brand.slice(1 + 2 * index, 3 + 2 * index), 16) / 255;
    return sum + weight * (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4);
  }, 0);
  return `:root { --brand: ${brand}; --on-brand: ${luminance > 0.179 ? '#000' : '#fff'} }`;
}
