#!/usr/bin/env -S node --
// Without the "--", Node would take --env-file for an option of its own.
import { runProgram } from '../terminal';
import { createSvcTrust } from './program';

await runProgram(createSvcTrust());
