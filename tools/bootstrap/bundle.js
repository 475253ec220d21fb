// Bundles one program with the workspace's libraries into dist/<name>.js. Packages stay in node_modules.
import { build } from 'esbuild';
import { BUNDLE_OPTIONS } from './bundle-options.js';

const [entry = '', name = ''] = process.argv.slice(2);

await build({
  ...BUNDLE_OPTIONS,
  entryPoints: [entry],
  outfile: `dist/${name}.js`,
  packages: 'external',
  sourcemap: true,
});
