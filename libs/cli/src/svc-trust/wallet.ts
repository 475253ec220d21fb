import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { type Certificate, parsePrivateKey } from '@svc-trust/crypto';
import { type JsonObject, parseJson, unquote } from '@svc-trust/encoding';
import { LEAVES, PkiFolder } from '@svc-trust/pki';
import {
  collect,
  decline,
  type HeldCredential,
  hold,
  isMdoc,
  makeSample,
  present,
  readRequest,
  type Receipt,
  SAMPLE_KINDS,
  type SampleKind,
} from '@svc-trust/wallet';
import { Argument, Command, Option } from 'commander';
import * as z from 'zod';
import {
  examples,
  jsonOption,
  loopbackOption,
  readFile,
  reporting,
  trustedCertificateOption,
} from '../terminal';

const walletFile = z.object({
  formatVersion: z.literal(1),
  credentials: z.array(z.object({ token: z.string(), privateKey: z.string() })),
});

interface Options {
  file: string;
  txCode?: string;
  allowInsecureLoopback: boolean;
  trustedCertificate?: Certificate[];
  pki: string;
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
  format: 'dc+sd-jwt' | 'mso_mdoc';
  /** For an mdoc, its doctype. */
  vct: string;
  issuer: string;
  disclosable: string[];
  claims: JsonObject;
  token: string;
}

function list({ token, credential }: HeldCredential): Listed {
  const { type: vct, issuer, claims, disclosures } = credential;
  const names = disclosures.map(({ location }) => String(location[isMdoc(credential) ? 1 : 0]));
  const format = isMdoc(credential) ? 'mso_mdoc' : 'dc+sd-jwt';
  return { format, vct, issuer, disclosable: [...new Set(names)].sort(), claims, token };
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

async function addSample(kind: SampleKind, { file, pki }: Options): Promise<Listed> {
  const sample = await makeSample(kind, PkiFolder.open(pki).signer(LEAVES.signer));
  save(file, [sample, ...load(file)]);
  return list(sample);
}

const requestOf = (
  deeplink: string,
  { allowInsecureLoopback, trustedCertificate }: Options,
): ReturnType<typeof readRequest> =>
  readRequest(unquote(deeplink), { allowInsecureLoopback, trustedCertificates: trustedCertificate });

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
  subcommand(
    'present <deeplink>',
    'answer a verification with the newest credentials that fit',
    'present "svc-verify://?client_id=…&request_uri=…"',
  )
    .addOption(file())
    .addOption(loopbackOption())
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
