import { readFileSync } from 'node:fs';

const { paths } = JSON.parse(readFileSync('tsconfig.base.json', 'utf8')).compilerOptions;

export default {
  roots: ['libs', 'services', 'tools', 'e2e'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  moduleNameMapper: Object.fromEntries(
    Object.entries(paths).map(([name, [path]]) => [`^${name}$`, `<rootDir>/${path}`]),
  ),
  // Most tests wait for other processes, so two workers pay even on two cores.
  maxWorkers: 2,
  testTimeout: 60_000,
};
