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
  // Its main file is UMD, whose imports a bundler cannot follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // The CommonJS packages among them still require Node's own modules.
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
  // Node keeps the source in memory. Names stay, for the sake of stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  // oidc-provider goes by the names of its classes, and the bundler renames those that clash. It costs at each closure.
  keepNames: /identity-provider|wallet-sign-in/.test(entry),
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
});

// The build also reads files that it then leaves out as unused, which `sideEffects` in package.json allows.
const included = Object.values(metafile.outputs)
  .flatMap(({ inputs }) => Object.entries(inputs))
  .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
  .map(([path]) => path);

// The API page reads these from disk.
if (included.some((path) => path.endsWith('/api/reference.ts'))) {
  for (const file of ['package.json', 'LICENSE', 'NOTICE', 'swagger-ui.css', 'swagger-ui-bundle.js'])
    cpSync(join('node_modules/swagger-ui-dist', file), join(folder, 'node_modules/swagger-ui-dist', file));
}

// Each package's licence goes with its code, and its manifest lets scanners and SBOM tools see what is inside.
const packages = included.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
for (const path of new Set(packages)) {
  for (const file of readdirSync(path).filter((name) => /^(package\.json$|licen[cs]e|notice)/i.test(name)))
    cpSync(join(path, file), join(folder, 'third-party', path, file), { recursive: true });
}
