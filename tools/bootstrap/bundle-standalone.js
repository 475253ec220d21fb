// Bundles one program with all its packages into <folder>/main.mjs, which runs without node_modules.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { BUNDLE_OPTIONS } from './bundle-options.js';

const [entry = '', folder = ''] = process.argv.slice(2);

const { metafile } = await build({
  ...BUNDLE_OPTIONS,
  entryPoints: [entry],
  outfile: join(folder, 'main.mjs'),
  // A native addon cannot be bundled.
  external: ['pkcs11js'],
  // The CommonJS packages among them still require Node's own modules.
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
  metafile: true,
});

// Each package's licence goes with its code, and its manifest lets scanners and SBOM tools see what is inside.
const packages = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
for (const path of new Set(packages)) {
  for (const file of readdirSync(path).filter((name) => /^(package\.json$|licen[cs]e|notice)/i.test(name)))
    cpSync(join(path, file), join(folder, 'third-party', path, file), { recursive: true });
}
