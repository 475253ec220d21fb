import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { parsePrivateKey } from '@svc-trust/crypto';
import { type JsonObject, parseJson, unquote } from '@svc-trust/encoding';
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
import * as z from 'zod';
import { examples, jsonOption, loopbackOption, readFile, reporting } from '../terminal';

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

interface Listed {
  vct: string;
  issuer: string;
  disclosable: string[];
  claims: JsonObject;
  token: string;
}

function list({ token, credential: { type: vct, issuer, claims, disclosures } }: HeldCredential): Listed {
  const disclosable = [...new Set(disclosures.map(({ location }) => String(location[0])))].sort();
  return { vct, issuer, disclosable, claims, token };
}

const describe = ({ vct, issuer, disclosable }: Listed): string =>
  `${vct} (${disclosable.join(', ')}) from ${issuer}`;

interface Answered {
  outcome: 'Presented' | 'Declined';
  redirect_uri: string | null;
}

const answered = (outcome: Answered['outcome'], { redirectUri }: Receipt): Answered => ({
  outcome,
  redirect_uri: redirectUri ?? null,
});

const describeAnswer = ({ outcome, redirect_uri: uri }: Answered): string =>
  uri ? `${outcome}; continue at ${uri}` : outcome;

async function accept(deeplink: string, { file, txCode }: Options): Promise<Listed[]> {
  // An offer works once, so a file that is damaged or cannot be written must show first.
  const earlier = load(file);
  save(file, earlier);
  const added = await collect(unquote(deeplink), { txCode });
  save(file, [...added, ...load(file)]);
  return added.map(list);
}

export function walletCommand(): Command {
  const wallet = new Command('wallet').description('a wallet for trying things out; it asks for no consent');
  const subcommand = (usage: string, description: string, example: string): Command =>
    wallet
      .command(usage)
      .description(description)
      .addOption(jsonOption())
      .addHelpText('after', examples(`svc-trust wallet ${example}`));
  const file = (): Option =>
    new Option('--file <file>', 'where credentials and their keys are kept').default('.svc-wallet.json');

  subcommand(
    'accept <deeplink>',
    "collect an offer's credentials",
    'accept "openid-credential-offer://?credential_offer=…"',
  )
    .addOption(file())
    .option('--tx-code <code>', "the offer's transaction code")
    .action(reporting(accept, (added) => added.map((held) => `Collected ${describe(held)}`).join('\n')));
  subcommand('list', 'show the credentials, newest first', 'list --json')
    .addOption(file())
    .action(
      reporting(
        (options: Options) => load(options.file).map(list),
        (all) => all.map(describe).join('\n') || 'The wallet is empty.',
      ),
    );
  subcommand(
    'present <deeplink>',
    'answer a verification with the newest credentials that fit',
    'present "svc-verify://?client_id=…&request_uri=…"',
  )
    .addOption(file())
    .addOption(loopbackOption())
    .action(
      reporting(
        async (deeplink: string, options: Options) =>
          answered(
            'Presented',
            await present(await readRequest(unquote(deeplink), options), load(options.file)),
          ),
        describeAnswer,
      ),
    );
  subcommand(
    'decline <deeplink>',
    'refuse a verification',
    'decline "svc-verify://?client_id=…&request_uri=…"',
  )
    .addOption(loopbackOption())
    .action(
      reporting(
        async (deeplink: string, options: Options) =>
          answered('Declined', await decline(await readRequest(unquote(deeplink), options))),
        describeAnswer,
      ),
    );
  return wallet.addHelpText(
    'after',
    examples('svc-trust wallet accept "$OFFER"', 'svc-trust wallet present "$REQUEST"'),
  );
}
