// What keeps a second run from hiding a lost DID, or from making another.
import { setTimeout as sleep } from 'node:timers/promises';
import { directAccess, listAll, operatorClient } from '@svc-trust/client';
import { DidResolutionError, fetchDidDocument } from '@svc-trust/did';
import { FormatError } from '@svc-trust/encoding';

// After an upgrade, an ingress needs a moment to find the registry's new pods.
const MAX_RESOLVING_SEC = 20;

/** At its public address, as a wallet would. */
export async function checkResolves(did: string, where: string, waitSec: number): Promise<void> {
  const deadline = Date.now() + Math.min(waitSec, MAX_RESOLVING_SEC) * 1000;
  for (;;) {
    try {
      await fetchDidDocument(did, directAccess(true));
      return;
    } catch (error) {
      if (!(error instanceof DidResolutionError)) throw error;
      if (Date.now() >= deadline)
        throw new FormatError(
          `${where} holds a DID that does not resolve: ${error.message}. If the registry's database is empty, restore it. Otherwise check DNS, the ingress and the certificate of its host`,
        );
    }
    await sleep(1000);
  }
}

interface Registration {
  registryUrl: string;
  operatorToken: string;
  name: string;
  replaces: readonly string[];
}

/** The settings may be lost, or lie under another name, while the registry still has the DID that credentials carry. */
export async function refuseSecondDid(
  { registryUrl, operatorToken, name, replaces }: Registration,
  where: string,
): Promise<void> {
  const operator = operatorClient({ url: registryUrl, apiKey: operatorToken });
  const namesakes = (await listAll(operator.listPartners)).filter((partner) => partner.name === name);
  for (const { id } of namesakes) {
    const entries = await listAll((page) => operator.listIdentifierEntriesOf(id, page));
    const { did } =
      entries.find((entry) => entry.state === 'PUBLISHED' && !replaces.includes(String(entry.did))) ?? {};
    if (!did || replaces.includes('any')) continue;
    throw new FormatError(
      `${where} is missing, but the partner "${name}" has a DID already: ${did}. Bring its settings or its owner's keys back. ` +
        `A new DID could not revoke what this one has issued; to make one all the same, name this one with --replaces, or in the chart's replacesIdentities`,
    );
  }
}
