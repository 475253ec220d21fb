// Bundles a module with its packages into dist/<name>.js, which a page can load without a bundler of its own.
import { readdirSync, readFileSync, writeFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { PAGE_OPTIONS } from './bundle-options.js';

const [entry = '', name = ''] = process.argv.slice(2);

const { metafile, outputFiles } = await build({ ...PAGE_OPTIONS, entryPoints: [entry], metafile: true });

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
