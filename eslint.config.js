import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const tests = ['**/*.test.ts', 'tools/testing/**', 'e2e/**'];

// Lowest first: a layer may import only those before it.
const standards = ['encoding', 'crypto', 'did', 'credentials', 'trust'].map((name) => `layer:${name}`);
const platform = ['validation', 'settings', 'tracing', 'stores', 'http', 'service', 'identities'].map(
  (name) => `layer:${name}`,
);
const layers = [...standards, ...platform];

const mayImport = {
  ...Object.fromEntries(layers.map((layer, index) => [layer, layers.slice(0, index)])),
  'type:lib': ['type:lib'],
  'type:service': ['type:lib'],
  'type:tool': ['type:lib', 'type:tool'],
  'type:test': ['type:lib', 'type:tool', 'type:test'],
};
// The standards' libraries get their clock, fetch and signer as arguments.
const infrastructure = ['express*', 'mongodb', 'ioredis', 'amqplib', 'undici', 'winston', 'prom-client'];

const boundaries = (options) => [
  'error',
  {
    depConstraints: Object.entries(mayImport).map(([sourceTag, onlyDependOnLibsWithTags]) => ({
      sourceTag,
      onlyDependOnLibsWithTags,
      bannedExternalImports: standards.includes(sourceTag) ? infrastructure : [],
    })),
    // Libraries' tests use the fixtures, which use the libraries.
    ignoredCircularDependencies: [['*', 'testing']],
    ...options,
  },
];

export default defineConfig(
  { ignores: ['dist', 'coverage', '.local', '.nx', '*.mjs'] },
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { '@nx': nx },
    rules: {
      '@nx/enforce-module-boundaries': boundaries({}),
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      eqeqeq: 'error',
    },
  },
  {
    files: tests,
    extends: [typescript.configs.disableTypeChecked],
    plugins: { '@nx': nx },
    rules: {
      '@nx/enforce-module-boundaries': boundaries({ allow: ['@svc-trust/testing'] }),
      '@typescript-eslint/explicit-function-return-type': 'off',
    },
  },
  {
    // They work on any format.
    files: ['libs/credentials/src/{credential,queries,status}/**'],
    rules: { 'no-restricted-imports': ['error', { patterns: ['**/formats/*/*'] }] },
  },
  // tsc checks the JavaScript too, and knows Node's globals.
  { files: ['**/*.{js,mjs}'], rules: { 'no-undef': 'off' } },
);
