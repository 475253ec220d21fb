import { readFileSync } from 'node:fs';

const { paths } = JSON.parse(readFileSync('tsconfig.base.json', 'utf8')).compilerOptions;

// These have commands of their own, `npm run test:<suite>`: they take minutes, and the whole machine.
const SUITES = ['cluster', 'faults', 'package', 'upgrade'];
const { SVC_TEST_SUITE } = process.env;

export default {
  roots: SVC_TEST_SUITE ? [`e2e/${SVC_TEST_SUITE}`] : ['libs', 'services', 'tools', 'e2e'],
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: SUITES.filter((suite) => suite !== SVC_TEST_SUITE).map((suite) => `/e2e/${suite}/`),
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  moduleNameMapper: {
    ...Object.fromEntries(Object.entries(paths).map(([name, [path]]) => [`^${name}$`, `<rootDir>/${path}`])),
    '\\.css$|^script:': '<rootDir>/tools/testing/src/embedded-file.ts',
  },
  // Most tests wait for other processes, so two workers pay even on two cores.
  maxWorkers: !SVC_TEST_SUITE || SVC_TEST_SUITE === 'cluster' ? 2 : 1,
  // It only keeps a broken test from hanging. A shared machine can be three times slower than usual.
  testTimeout: 240_000,
};
