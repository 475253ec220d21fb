#!/usr/bin/env node
import { runProgram } from '../terminal';
import { createProgram } from './program';

await runProgram(createProgram());
