import { resolve } from 'node:path';
import { build } from 'esbuild';

/** @satisfies {import('esbuild').BuildOptions} */
const SHARED = { tsconfig: 'tsconfig.base.json', bundle: true, format: 'esm', logLevel: 'warning' };

/** @satisfies {import('esbuild').BuildOptions} */
export const PAGE_OPTIONS = { ...SHARED, platform: 'browser', target: 'es2022', minify: true, write: false };

/**
 * `import text from 'script:./page.ts'` gives that module, bundled for browsers. So a service stays one file.
 * @type {import('esbuild').Plugin}
 */
const pageScripts = {
  name: 'page-scripts',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^script:/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.replace(/^script:/, '')),
      namespace: 'script',
    }));
    onLoad({ filter: /./, namespace: 'script' }, async ({ path }) => {
      const { outputFiles } = await build({ ...PAGE_OPTIONS, entryPoints: [path] });
      return { contents: outputFiles[0]?.text, loader: 'text' };
    });
  },
};

/** @satisfies {import('esbuild').BuildOptions} */
export const BUNDLE_OPTIONS = {
  ...SHARED,
  loader: { '.css': 'text' },
  plugins: [pageScripts],
  platform: 'node',
  target: 'node20.19',
};
