import { MALLOC_SETTINGS, NODE_FLAGS, SERVICES } from '@svc-trust/service';
import { Argument, Command } from 'commander';
import { examples, jsonOption } from '../terminal';
import { handOver, programPath } from './programs';

interface Options {
  envFile?: string;
  settings?: boolean;
  sendEvent?: boolean;
  json?: boolean;
}

function aboutService(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .addArgument(new Argument('<service>').choices(SERVICES))
    .option('--env-file <file>', 'a file of settings; the environment goes first');
}

function runService(service: string, args: string[], { envFile, json }: Options): Promise<void> {
  return handOver([...NODE_FLAGS, programPath(service), ...args, ...(json ? ['--json'] : [])], {
    ...MALLOC_SETTINGS,
    ...(envFile && { ENV_FILE: envFile }),
  });
}

export function serveCommand(): Command {
  return aboutService('serve', 'run one service until it gets SIGTERM; exits with 78 if a setting is wrong')
    .option('--settings', "list the service's settings, and do not run it")
    .addOption(jsonOption())
    .addHelpText(
      'after',
      examples('svc-trust serve issuer --settings', 'svc-trust serve issuer --env-file issuer.env'),
    )
    .action((service: string, options: Options) =>
      runService(service, options.settings ? ['--help'] : [], options),
    );
}

export function doctorCommand(): Command {
  return aboutService(
    'doctor',
    "check a service's settings against its stores, its URL and the registry; exits with 1 if a check fails",
  )
    .option('--send-event', 'also send an event, which a dispatcher must confirm and delivers to nobody')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      examples('svc-trust doctor issuer --env-file issuer.env', 'svc-trust doctor verifier-oid4vp --json'),
    )
    .action((service: string, options: Options) =>
      runService(service, ['--doctor', ...(options.sendEvent ? ['--send-event'] : [])], options),
    );
}

export function migrateCommand(): Command {
  return aboutService(
    'migrate',
    "bring a service's data to this release's format, after which no earlier release reads it",
  )
    .addOption(jsonOption())
    .addHelpText('after', examples('svc-trust migrate issuer --env-file issuer.env'))
    .action((service: string, options: Options) => runService(service, ['--migrate'], options));
}

export function reencryptCommand(): Command {
  return aboutService(
    'reencrypt',
    "encrypt a service's stored values anew with the first of DATA_ENCRYPTION_KEYS; exits with 1 if any still needs another key",
  )
    .addOption(jsonOption())
    .addHelpText('after', examples('svc-trust reencrypt issuer --env-file issuer.env'))
    .action((service: string, options: Options) => runService(service, ['--reencrypt'], options));
}
