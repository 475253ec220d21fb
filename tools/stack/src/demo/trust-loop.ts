import { collect } from '@svc-trust/wallet';
import {
  ASKED,
  DEMO_VCT,
  type Ecosystem,
  offerCredential,
  provideStatusList,
  revoke,
  SUBJECT,
  verify,
  vouchForIssuer,
} from './ecosystem';
import { Receiver } from './receiver';

/** Plays the business systems and the wallet, through the public APIs. Throws if a step ends otherwise than it should. */
export async function runTrustLoop(
  ecosystem: Ecosystem,
  interrupted: AbortSignal,
  print: (line: string) => void = console.log,
): Promise<void> {
  const show = (text: string): void => print(`   ${text}`);
  let number = 0;
  const step = (text: string): void => {
    interrupted.throwIfAborted();
    print(`\n${++number}. ${text}`);
  };
  const receiver = await Receiver.register(ecosystem, 'demo');
  try {
    step('The trust anchor vouches for the issuer');
    (await vouchForIssuer(ecosystem)).forEach(show);

    step('The issuer offers a credential, with an entry in its status list');
    const statusList = await provideStatusList(ecosystem);
    const offer = await offerCredential(ecosystem, statusList);
    show(statusList);

    step('The wallet collects it');
    const held = await collect(offer.offer_deeplink);
    show(`${DEMO_VCT} with ${Object.keys(SUBJECT).join(', ')}`);

    step(
      `The verifier, which trusts only the anchor, asks for ${ASKED.join(' and ')}; the wallet presents them`,
    );
    const accepted = await verify(ecosystem, held, null);
    const [claims = {}] = accepted.wallet_response?.credential_subject_data?.id ?? [];
    const disclosed = Object.keys(SUBJECT).filter((name) => name in claims);
    if (disclosed.join() !== ASKED.join())
      throw new Error(`the disclosed claims are ${disclosed.join(', ')}`);
    show(`${accepted.state} ${JSON.stringify(claims, disclosed)}`);

    step('The business system gets a webhook, and checks its signature');
    show((await receiver.eventFor(accepted.id, interrupted)).body);

    step('The issuer revokes the credential');
    show(JSON.stringify(await revoke(ecosystem, offer.management_id)));

    step('The wallet presents it again');
    const refused = await verify(ecosystem, held, 'credential_revoked');
    show(`${refused.state} ${String(refused.wallet_response?.error_code)}`);
    show(String(refused.wallet_response?.error_description));
    await receiver.eventFor(refused.id, interrupted);
    print('\nThe trust loop is complete.');
  } finally {
    await receiver.close();
  }
}
