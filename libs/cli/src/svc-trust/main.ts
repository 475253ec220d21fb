#!/usr/bin/env node
import { Command } from 'commander';
import { runProgram } from '../terminal';
import { walletCommand } from './wallet';

await runProgram(new Command('svc-trust').description('Tools for SVC Trust.').addCommand(walletCommand()));
