/** @satisfies {import('esbuild').BuildOptions} */
export const BUNDLE_OPTIONS = {
  tsconfig: 'tsconfig.base.json',
  bundle: true,
  loader: { '.css': 'text' },
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  logLevel: 'warning',
};
