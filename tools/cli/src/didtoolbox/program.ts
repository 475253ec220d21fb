import { TDW, WEBVH } from '@svc-trust/did';
import { Command, Option } from 'commander';
import { loopbackOption, printing, repeated } from '../terminal';
import { create } from './create';
import { KEY_DIRECTORY, UPDATE_KEY_NAME } from './key-files';
import { createPop, verifyPop } from './proof-of-possession';
import { deactivate, update } from './update';
import { resolve, verify } from './verify';

const repeatable = repeated(String);
const fileList = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.split(',')];

const logFile = (): Option => new Option('-d, --did-log-file <file>', 'the DID log').makeOptionMandatory();
const updateKey = (): Option =>
  new Option('-s, --signing-key-file <file>', 'the private Ed25519 update key').default(
    `${KEY_DIRECTORY}/${UPDATE_KEY_NAME}`,
  );

function withKeyOptions(command: Command): Command {
  return command
    .option(
      '-a, --assert <name[,file]>',
      'an assertion key; without a file, a new one is made (repeatable)',
      repeatable,
    )
    .option('-t, --auth <name[,file]>', 'an authentication key, likewise', repeatable)
    .option('-v, --verifying-key-files <files...>', 'the public update keys', fileList)
    .option(
      '-w, --verifying-key-files-next <files...>',
      'pre-rotation: the only update keys that may come next',
      fileList,
    )
    .option('-f, --force-overwrite', `overwrite key files in ${KEY_DIRECTORY}`);
}

export function createDidtoolbox(): Command {
  const program = new Command('didtoolbox')
    .description('Makes, changes and verifies DID logs. Exits with 0 on success, and with 1 otherwise.')
    .showHelpAfterError('(add --help to see the options)');

  withKeyOptions(
    program
      .command('create')
      .description(`print a new DID log; keys that are not given are made in ${KEY_DIRECTORY}`)
      .requiredOption('-u, --identifier-registry-url <url>', "the identifier entry's identifier_registry_url")
      .addOption(
        new Option('-m, --method-version <version>', 'the DID method').choices([TDW, WEBVH]).default(TDW),
      )
      .addOption(
        new Option('--profile <name>', "write the log as the Swiss government's own toolbox does")
          .choices(['swiss'])
          .implies({ methodVersion: WEBVH }),
      )
      .option('-s, --signing-key-file <file>', 'the private Ed25519 update key'),
  )
    .addHelpText(
      'after',
      '\nExample:\n  didtoolbox create -u https://registry.example/api/v1/did/<id> > did.jsonl',
    )
    .action(printing(create));

  withKeyOptions(
    program
      .command('update')
      .description(
        'print the log with one more entry; -a and -t name all keys anew, the other options change some',
      )
      .addOption(logFile())
      .addOption(updateKey())
      .option(
        '--add-assert <name[,file]>',
        'add an assertion key and keep the others (repeatable)',
        repeatable,
      )
      .option('--add-auth <name[,file]>', 'add an authentication key, likewise', repeatable)
      .option('--remove-key <name>', 'remove a key (repeatable)', repeatable),
  )
    .addHelpText(
      'after',
      '\nExample:\n  didtoolbox update -d did.jsonl --add-assert assert-key-02 > did-2.jsonl',
    )
    .action(printing(update));

  program
    .command('deactivate')
    .description('print the log with an entry that ends the DID for good')
    .addOption(logFile())
    .addOption(updateKey())
    .action(printing(deactivate));

  program
    .command('verify <file>')
    .description('verify a DID log, and print its DID, version and document')
    .option('--witness-file <file>', "the witnesses' approvals (default: did-witness.json beside the log)")
    .action(printing(verify));

  program
    .command('resolve <did>')
    .description("fetch and verify a DID's log, and print its document")
    .addOption(loopbackOption())
    .action(printing(resolve));

  program
    .command('create-pop')
    .description("print a JWT that proves possession of one of the DID's keys")
    .addOption(logFile())
    .requiredOption('-k, --kid <kid>', "the key's id or name")
    .requiredOption('-s, --signing-key-file <file>', 'its private key')
    .requiredOption('-n, --nonce <nonce>', "the other side's challenge")
    .action(printing(createPop));

  program
    .command('verify-pop')
    .description('verify a proof of possession, and print the id of its key')
    .addOption(logFile())
    .requiredOption('-j, --jwt <jwt>', 'the proof')
    .requiredOption('-n, --nonce <nonce>', 'the challenge that it must answer')
    .action(printing(verifyPop));

  return program;
}
