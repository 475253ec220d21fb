import { FetchError } from '@svc-trust/did';
import { quote } from '@svc-trust/encoding';
import { isLoopbackHost, unbracketed } from '@svc-trust/settings';
import ipaddr from 'ipaddr.js';

/** The addresses that a connection may go to. */
export type Reach = 'public' | 'loopback' | 'any';

/** Judges a URL before any connection is made. It throws a FetchError that says why one is refused. */
export type OutboundPolicy = (url: URL) => Reach;

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
export const portOf = ({ port, protocol }: URL): string => port || (protocol === 'https:' ? '443' : '80');

export function isWithinReach(address: string, reach: Reach): boolean {
  if (reach === 'any') return true;
  const ip = ipaddr.process(address);
  if (reach === 'loopback') return ip.range() === 'loopback';
  return ip.range() === 'unicast' && (ip.kind() === 'ipv4' || ip.match(GLOBAL_IPV6));
}

function isListed(url: URL, hosts: readonly string[]): boolean {
  return hosts.includes(url.hostname) || hosts.includes(`${url.hostname}:${portOf(url)}`);
}

/** Names are checked when connecting. An address in the URL is never looked up, so it is checked here. */
function publicOnly(url: URL, remedy: string): Reach {
  const host = unbracketed(url.hostname);
  if (host === 'localhost' || (ipaddr.isValid(host) && !isWithinReach(host, 'public'))) {
    throw new FetchError(`${quote(url.host)} is not a public address; ${remedy}`);
  }
  return 'public';
}

/** For DIDs, status lists and trust statements, whose URLs come in tokens and requests. */
export function registryPolicy(
  acceptedHosts: readonly string[] | undefined,
  insecureLoopback: boolean,
): OutboundPolicy {
  return (url) => {
    const local = insecureLoopback && isLoopbackHost(url.hostname);
    if (url.protocol !== 'https:' && !local) throw new FetchError('only https is allowed');
    if (acceptedHosts && !isListed(url, acceptedHosts)) {
      throw new FetchError(`${quote(url.host)} is not in ACCEPTED_REGISTRY_HOSTS`);
    }
    if (local) return 'loopback';
    return acceptedHosts ? 'any' : publicOnly(url, 'list it in ACCEPTED_REGISTRY_HOSTS to allow it');
  };
}

/** For the CRLs that a trusted authority names. They are signed, and most are published over plain http. */
export function crlPolicy(
  acceptedHosts: readonly string[] | undefined,
  insecureLoopback: boolean,
): OutboundPolicy {
  return (url) => {
    if (isListed(url, acceptedHosts ?? [])) return 'any';
    if (insecureLoopback && isLoopbackHost(url.hostname)) return 'loopback';
    return publicOnly(url, 'list it in ACCEPTED_REGISTRY_HOSTS to allow it');
  };
}

/** For webhook endpoints that were registered through the API. */
export function webhookPolicy(allowedHosts: readonly string[], insecureLoopback: boolean): OutboundPolicy {
  const remedy = 'list the host in WEBHOOK_ALLOWED_HOSTS to allow it';
  return (url) => {
    if (isListed(url, allowedHosts)) return 'any';
    if (insecureLoopback && isLoopbackHost(url.hostname)) return 'loopback';
    if (url.protocol !== 'https:') throw new FetchError(`only https is allowed; ${remedy}`);
    return publicOnly(url, remedy);
  };
}

/** For URLs that the operator put in the settings. */
export const trustedPolicy: OutboundPolicy = () => 'any';

/** Parses a URL and applies the policy to it. */
export function admit(target: string, policy: OutboundPolicy): { url: URL; reach: Reach } {
  const url = URL.parse(target);
  if (!url || !/^https?:$/.test(url.protocol)) throw new FetchError('it is not an https URL');
  if (url.username || url.password) throw new FetchError('a URL must hold no user or password');
  return { url, reach: policy(url) };
}
