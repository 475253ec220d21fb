// Bundles one program with the workspace's libraries into dist/<name>.js. Packages stay in node_modules.
import { build } from 'esbuild';

const [entry = '', name = ''] = process.argv.slice(2);

await build({
  entryPoints: [entry],
  outfile: `dist/${name}.js`,
  tsconfig: 'tsconfig.base.json',
  bundle: true,
  loader: { '.css': 'text' },
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  sourcemap: true,
  logLevel: 'warning',
});
