#!/usr/bin/env node
import { runProgram } from '../terminal';
import { createDidtoolbox } from './program';

await runProgram(createDidtoolbox());
