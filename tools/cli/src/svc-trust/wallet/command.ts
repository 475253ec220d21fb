import type { Certificate } from '@svc-trust/crypto';
import { unquote } from '@svc-trust/encoding';
import { LEAVES, PkiFolder } from '@svc-trust/pki';
import {
  decline,
  makeSample,
  present,
  readRequest,
  type Receipt,
  SAMPLE_KINDS,
  type SampleKind,
} from '@svc-trust/wallet';
import { Argument, Command, Option } from 'commander';
import { examples, jsonOption, loopbackOption, reporting, trustedCertificateOption } from '../../terminal';
import { accept, accountOption, collectingOptions, renew, request } from './collecting';
import { describe, list, type Listed } from './listing';
import { type TrustFlags, trustIn, trustOptions } from './trust-options';
import { addCredentials, load } from './wallet-file';

interface Options extends TrustFlags {
  file: string;
  trustedCertificate?: Certificate[];
  pki: string;
}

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

const describeCollected = (added: Listed[]): string =>
  added.map((held) => `Collected ${describe(held)}`).join('\n');

async function addSample(kind: SampleKind, { file, pki }: Options): Promise<Listed> {
  const sample = await makeSample(kind, PkiFolder.open(pki).signer(LEAVES.signer));
  addCredentials(file, [sample]);
  return list(sample);
}

const requestOf = (deeplink: string, options: Options): ReturnType<typeof readRequest> =>
  readRequest(unquote(deeplink), { ...trustIn(options), trustedCertificates: options.trustedCertificate });

const withOptions = (command: Command, options: Option[]): Command =>
  options.reduce((extended, option) => extended.addOption(option), command);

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

  const collecting = (...words: Parameters<typeof subcommand>): Command =>
    withOptions(subcommand(...words), [file(), ...collectingOptions()]);

  collecting(
    'accept <deeplink>',
    "collect an offer's credentials",
    'accept "openid-credential-offer://?credential_offer=…"',
  )
    .option('--tx-code <code>', "the offer's transaction code")
    .addOption(accountOption())
    .action(reporting(accept, describeCollected));
  collecting(
    'request <issuer> <type>',
    'sign in at an issuer, and collect a type without an offer',
    'request http://localhost:8411 demo-age --account partner',
  )
    .addOption(accountOption())
    .action(reporting(request, describeCollected));
  collecting(
    'renew <type>',
    'collect a renewable type again, with its newest refresh token',
    'renew demo-age --count 10',
  ).action(reporting(renew, describeCollected));
  subcommand('sample', 'add a made-up credential, signed under a test PKI', 'sample mdl --pki .local/pki')
    .addArgument(new Argument('<kind>', 'all but pid-sd-jwt are mdocs').choices(SAMPLE_KINDS))
    .addOption(file())
    .option('--pki <folder>', 'what `svc-trust pki init` or the local stack made', 'pki')
    .action(reporting(addSample, (held) => `Added ${describe(held)}`));
  subcommand('list', 'show the credentials, newest first', 'list --json')
    .addOption(file())
    .action(
      reporting(
        (options: Options) => load(options.file).map(list),
        (all) => all.map(describe).join('\n') || 'The wallet is empty.',
      ),
    );
  withOptions(
    subcommand(
      'present <deeplink>',
      'answer a verification with the newest credentials that fit',
      'present "svc-verify://?client_id=…&request_uri=…"',
    ),
    [file(), loopbackOption(), ...trustOptions()],
  )
    .addOption(trustedCertificateOption("the verifier's certificate must lead to it"))
    .action(
      reporting(
        async (deeplink: string, options: Options) =>
          answered('Presented', await present(await requestOf(deeplink, options), load(options.file))),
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
          answered('Declined', await decline(await requestOf(deeplink, options))),
        describeAnswer,
      ),
    );
  return wallet.addHelpText(
    'after',
    examples('svc-trust wallet accept "$OFFER"', 'svc-trust wallet present "$REQUEST"'),
  );
}
