#!/usr/bin/env node
import { messageOf } from '@svc-trust/crypto';
import { createProgram } from './program';

try {
  await createProgram().parseAsync();
} catch (error) {
  process.stderr.write(`didtoolbox: ${messageOf(error)}\n`);
  process.exitCode = 1;
}
