import {
  createKeySigner,
  isSelfSigned,
  parseCertificates,
  parsePrivateKey,
  toKeyPem,
} from '@svc-trust/crypto';
import { FormatError, quote, unquote } from '@svc-trust/encoding';
import { parse } from '@svc-trust/settings';
import {
  type Attester,
  browserSignIn,
  collectAll,
  demoSignIn,
  IssuanceSession,
  type Offer,
  readIssuer,
  readOffer,
  type SignIn,
} from '@svc-trust/wallet';
import { Option } from 'commander';
import { loopbackOption, readFile } from '../../terminal';
import { list, type Listed } from './listing';
import { type TrustFlags, trustIn, trustOptions } from './trust-options';
import { addCredentials, changeWallet, load, readWallet, type Renewal } from './wallet-file';

interface Options extends TrustFlags {
  file: string;
  count: string;
  txCode?: string;
  account?: string;
  attesterCertificate?: string;
  attesterKey?: string;
}

export const collectingOptions = (): Option[] => [
  new Option('--count <number>', 'the size of the batch').default('1'),
  new Option(
    '--attester-certificate <file>',
    "a wallet provider's certificate, under which the wallet attests itself and its keys",
  ),
  new Option('--attester-key <file>', "that certificate's private key"),
  ...trustOptions(),
  loopbackOption(),
];

export const accountOption = (): Option =>
  new Option('--account <name>', "signs in on the local stack's page as this account, with no browser");

function attesterIn({ attesterCertificate: chainFile, attesterKey: keyFile }: Options): Attester | undefined {
  if (!chainFile && !keyFile) return undefined;
  if (!chainFile || !keyFile) throw new FormatError('--attester-certificate and --attester-key go together');
  const [leaf, ...issuers] = readFile(chainFile, parseCertificates);
  const chain = [leaf, ...issuers.filter((issuer) => !isSelfSigned(issuer))];
  return { by: { chain, signer: createKeySigner(readFile(keyFile, parsePrivateKey)) } };
}

async function signInFor({ account }: Options): Promise<SignIn> {
  return account
    ? demoSignIn(account)
    : browserSignIn((url) => console.error(`Open this in a browser, and sign in:\n${url}`));
}

async function collectInto(options: Options, offer: Offer, earlier?: Renewal): Promise<Listed[]> {
  const { file, txCode } = options;
  const [count, attester] = [parse.integer(1, 100)(options.count), attesterIn(options)];
  // A code works once, so a file that is damaged or cannot be written must show first.
  load(file);
  addCredentials(file, []);
  const session = await IssuanceSession.start(offer, {
    txCode,
    attester,
    signIn: (offer.code ?? earlier) ? undefined : await signInFor(options),
    refreshToken: earlier?.refreshToken,
    walletKey: earlier && parsePrivateKey(earlier.walletKey),
  });
  const { refreshToken, client } = session;
  // The earlier token is spent, whatever becomes of the credentials.
  if (refreshToken) {
    const renewal = {
      issuer: offer.issuer,
      types: earlier?.types ?? offer.configurationIds,
      refreshToken,
      walletKey: toKeyPem(client.key),
    };
    changeWallet(file, ({ renewals }) => ({
      renewals: [renewal, ...renewals.filter((other) => other.refreshToken !== earlier?.refreshToken)],
    }));
  }
  const added = await collectAll(session, count);
  addCredentials(file, added);
  return added.map(list);
}

export const accept = async (deeplink: string, options: Options): Promise<Listed[]> =>
  collectInto(options, await readOffer(unquote(deeplink), trustIn(options)));

export const request = async (issuer: string, type: string, options: Options): Promise<Listed[]> =>
  collectInto(options, await readIssuer(parse.baseUrl(issuer), [type], trustIn(options)));

export async function renew(type: string, options: Options): Promise<Listed[]> {
  const { renewals } = readWallet(options.file);
  const renewal = renewals.find(({ types }) => types.includes(type));
  if (!renewal) {
    const ids = new Set(renewals.flatMap(({ types }) => types));
    throw new FormatError(
      `the wallet has no refresh token for the type "${type}"; it has one for ${quote([...ids])}`,
    );
  }
  return collectInto(options, await readIssuer(renewal.issuer, [type], trustIn(options)), renewal);
}
