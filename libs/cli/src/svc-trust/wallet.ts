import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { parseJson, parsePrivateKey } from '@svc-trust/crypto';
import {
  collect,
  decline,
  type HeldCredential,
  hold,
  present,
  readRequest,
  type Receipt,
} from '@svc-trust/wallet';
import { Command, Option } from 'commander';
import { z } from 'zod';
import { loopbackOption, printing, readFile } from '../terminal';

const walletFile = z.object({
  formatVersion: z.literal(1),
  credentials: z.array(z.object({ token: z.string(), privateKey: z.string() })),
});

interface Options {
  file: string;
  txCode?: string;
  allowInsecureLoopback: boolean;
}

function load(path: string): HeldCredential[] {
  if (!existsSync(path)) return [];
  const { credentials } = readFile(path, (text) => walletFile.parse(parseJson(text, 'it')));
  return credentials.map(({ token, privateKey }) => hold(token, [parsePrivateKey(privateKey)]));
}

function save(path: string, held: HeldCredential[]): void {
  const credentials = held.map(({ token, privateKey }) => ({
    token,
    privateKey: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  }));
  writeFileSync(`${path}.new`, JSON.stringify({ formatVersion: 1, credentials }), { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

function describe({ credential: { vct, issuer, disclosures } }: HeldCredential): string {
  const names = new Set(disclosures.map(({ location }) => location[0]));
  return `${vct} (${[...names].sort().join(', ')}) from ${issuer}`;
}

const showReceipt = (done: string, { redirectUri }: Receipt): string =>
  redirectUri ? `${done}; continue at ${redirectUri}` : done;

async function accept(deeplink: string, { file, txCode }: Options): Promise<string> {
  // Read first: an offer works once, and a damaged file must not waste it.
  const earlier = load(file);
  const added = await collect(deeplink, { txCode });
  save(file, [...added, ...earlier]);
  return added.map((held) => `Collected ${describe(held)}`).join('\n');
}

export function walletCommand(): Command {
  const wallet = new Command('wallet').description('a wallet for trying things out; it asks for no consent');
  const file = (): Option =>
    new Option('--file <file>', 'where credentials and their keys are kept').default('.svc-wallet.json');
  wallet
    .command('accept <deeplink>')
    .description("collect an offer's credential")
    .addOption(file())
    .option('--tx-code <code>', "the offer's transaction code")
    .action(printing(accept));
  wallet
    .command('list')
    .description('show the credentials, newest first')
    .addOption(file())
    .action(
      printing((options: Options) => load(options.file).map(describe).join('\n') || 'The wallet is empty.'),
    );
  wallet
    .command('present <deeplink>')
    .description('answer a verification with the newest credentials that fit')
    .addOption(file())
    .addOption(loopbackOption())
    .action(
      printing(async (deeplink: string, options: Options) =>
        showReceipt('Presented', await present(await readRequest(deeplink, options), load(options.file))),
      ),
    );
  wallet
    .command('decline <deeplink>')
    .description('refuse a verification')
    .addOption(loopbackOption())
    .action(
      printing(async (deeplink: string, options: Options) =>
        showReceipt('Declined', await decline(await readRequest(deeplink, options))),
      ),
    );
  return wallet;
}
