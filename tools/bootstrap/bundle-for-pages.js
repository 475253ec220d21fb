// Bundles a module with its packages into dist/<name>.js, which a page can load without a bundler of its own.
import { readdirSync, readFileSync, writeFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { BUNDLE_OPTIONS } from './bundle-options.js';

const [entry = '', name = ''] = process.argv.slice(2);

const { metafile, outputFiles } = await build({
  ...BUNDLE_OPTIONS,
  platform: 'browser',
  target: 'es2022',
  entryPoints: [entry],
  minify: true,
  metafile: true,
  write: false,
});

// Each package's licence goes with its code.
const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/[^/]+/.exec(path)?.[0] ?? []),
);
const licences = [...packages].flatMap((path) =>
  readdirSync(path)
    .filter((file) => /^licen[cs]e/i.test(file))
    .map((file) => `/*! ${path.replace(/^.*\//, '')}\n${readFileSync(join(path, file), 'utf8')}*/\n`),
);
mkdirSync('dist', { recursive: true });
writeFileSync(`dist/${name}.js`, [outputFiles[0]?.text, ...licences].join(''));
