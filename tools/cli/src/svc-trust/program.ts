import { Command } from 'commander';
// eslint-disable-next-line @nx/enforce-module-boundaries -- the version has one source
import manifest from '../../../../package.json' with { type: 'json' };
import { examples } from '../terminal';
import { inspectCommand } from './inspect/command';
import { credentialsCommand } from './issuing/credentials-command';
import { offersCommand } from './issuing/offers-command';
import { onboardCommand } from './onboard/command';
import { pkiCommand } from './pki';
import { doctorCommand, migrateCommand, reencryptCommand, serveCommand } from './services';
import { stackCommands } from './stack';
import { walletCommand } from './wallet/command';

export function createSvcTrust(): Command {
  const program = new Command('svc-trust')
    .description('Runs, sets up and checks SVC Trust. Exits with 0 on success, and with 1 otherwise.')
    .version(manifest.version)
    .addHelpText(
      'after',
      examples(
        'svc-trust up',
        'svc-trust inspect "openid-credential-offer://?credential_offer=…"',
        'svc-trust doctor issuer --env-file issuer.env',
      ),
    );
  for (const command of [
    ...stackCommands(),
    serveCommand(),
    onboardCommand(),
    doctorCommand(),
    migrateCommand(),
    reencryptCommand(),
    offersCommand(),
    credentialsCommand(),
    pkiCommand(),
    walletCommand(),
    inspectCommand(),
  ])
    program.addCommand(command);
  return program;
}
