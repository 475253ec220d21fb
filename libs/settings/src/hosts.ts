import ipaddr from 'ipaddr.js';

/** A URL has an IPv6 address in brackets. */
export const unbracketed = (hostname: string): string => hostname.replace(/^\[|\]$/g, '');

export function isLoopbackHost(hostname: string): boolean {
  const host = unbracketed(hostname);
  return host === 'localhost' || (ipaddr.isValid(host) && ipaddr.process(host).range() === 'loopback');
}
