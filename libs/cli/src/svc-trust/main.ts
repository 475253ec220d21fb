#!/usr/bin/env node
import { Command } from 'commander';
import { runProgram } from '../terminal';
import { onboardCommand } from './onboard/command';
import { walletCommand } from './wallet';

await runProgram(
  new Command('svc-trust')
    .description('Tools for SVC Trust.')
    .addCommand(onboardCommand())
    .addCommand(walletCommand()),
);
