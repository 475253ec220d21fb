import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { FetchError } from '@svc-trust/did';
import { quote } from '@svc-trust/encoding';
import { unbracketed } from '@svc-trust/settings';
import { isWithinReach, type Reach } from './policies';

// Behind a proxy, questions about outside names often get no answer at all.
const PROXIED_LOOKUP_MS = 1000;

// Lookups share a few threads and cannot be cancelled, so a name whose DNS hangs must hold only one of them.
const lookups = new Map<string, Promise<LookupAddress[]>>();

function addressesOf(hostname: string): Promise<LookupAddress[]> {
  const running =
    lookups.get(hostname) ?? lookup(hostname, { all: true }).finally(() => lookups.delete(hostname));
  lookups.set(hostname, running);
  return running;
}

const areWithinReach = (addresses: LookupAddress[], reach: Reach): boolean =>
  addresses.every(({ address }) => isWithinReach(address, reach));

const outOfReach = (hostname: string, reach: Reach): FetchError =>
  new FetchError(`${quote(hostname)} does not resolve to a ${reach} address`);

/** The socket gets the very addresses that were checked, so a name cannot be rebound in between. */
export function checkedLookup(reach: Reach): LookupFunction {
  return (hostname, options, callback) => {
    addressesOf(hostname).then(
      (addresses) => {
        const [first] = addresses;
        if (!first || !areWithinReach(addresses, reach)) callback(outOfReach(hostname, reach), []);
        else if (options.all) callback(null, addresses);
        else callback(null, first.address, first.family);
      },
      (error: unknown) => callback(error as Error, []),
    );
  };
}

/** A proxy looks the name up by itself. One that cannot be resolved here is left for it to judge. */
export async function checkBeforeProxy({ hostname }: URL, reach: Reach): Promise<void> {
  if (reach === 'any') return;
  const addresses = await Promise.race([
    addressesOf(unbracketed(hostname)).catch(() => []),
    sleep(PROXIED_LOOKUP_MS, [], { ref: false }),
  ]);
  if (!areWithinReach(addresses, reach)) throw outOfReach(hostname, reach);
}
