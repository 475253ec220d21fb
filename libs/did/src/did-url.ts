import { FormatError, quote } from '@svc-trust/encoding';
import { LRUCache } from 'lru-cache';

const DID = /^did:(tdw|webvh):([^:]+):([^:]+)((?::[^:]*)*)$/;
const HOST = /^([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?)(?:%3A(\d{1,5}))?$/i;
const SEGMENT = /^(?:[\w.-]|%[0-9a-f]{2})+$/i;
const MAX_DID_LENGTH = 2048;

export interface DidParts {
  prefix: 'tdw' | 'webvh';
  scid: string;
  /** The host, with its port if it has one, and the path: `example.org:8443/api/v1/did/1`. */
  location: string;
}

export function parseDid(did: string): DidParts {
  const match = did.length <= MAX_DID_LENGTH ? DID.exec(did) : null;
  if (!match) {
    throw new FormatError(
      `the DID ${quote(did)} is not of the form did:tdw:<scid>:<host>[:<path>] or did:webvh:<scid>:<host>[:<path>]`,
    );
  }
  const [, prefix, scid = '', authority = '', path = ''] = match;
  return { prefix: prefix as DidParts['prefix'], scid, location: locationOf(did, authority + path) };
}

// Each verification names the same few DIDs several times.
const locations = new LRUCache<string, string>({ max: 256 });

/** `address` is the end of a DID, from its host on. */
function locationOf(did: string, address: string): string {
  const location = locations.get(address) ?? readLocation(did, address);
  locations.set(address, location);
  return location;
}

function readLocation(did: string, address: string): string {
  const refuse = (reason: string): FormatError => new FormatError(`the DID ${quote(did)} ${reason}`);
  const [authority = '', ...segments] = address.split(':');
  const [, name, port] = HOST.exec(authority) ?? [];
  const origin = name && URL.parse(`https://${name}${port ? `:${port}` : ''}`);
  if (!origin) throw refuse('has no valid host; a port is written as %3A<port>');
  // The URL parser has turned every spelling of an IPv4 address into the dotted one.
  if (/^[\d.]+$/.test(origin.hostname))
    throw refuse('has an IP address for a host; use a name, such as localhost');
  if (!segments.every(isSafeSegment)) throw refuse('has a path segment that is empty or not allowed');
  return [origin.host, ...segments].join('/');
}

function isSafeSegment(segment: string): boolean {
  if (!SEGMENT.test(segment)) return false;
  try {
    const text = decodeURIComponent(segment);
    return text !== '.' && text !== '..' && text === text.trim() && !/[/\\\0]/.test(text);
  } catch {
    return false;
  }
}

export const isWebDid = (did: string): boolean => did.startsWith('did:web:') && did.length <= MAX_DID_LENGTH;

/** Where a DID's files are published. `plainLocalhost` lets a DID at localhost be read over http. */
export function didFileUrl(did: string, file: string, plainLocalhost = false): string {
  const location = isWebDid(did) ? locationOf(did, did.slice('did:web:'.length)) : parseDid(did).location;
  const scheme = plainLocalhost && /^localhost(?::|\/|$)/.test(location) ? 'http' : 'https';
  return `${scheme}://${location}${location.includes('/') ? '' : '/.well-known'}/${file}`;
}

/** The DID of a log that is published at `url`, which may or may not end in did.jsonl. */
export function didAt(url: string, prefix: DidParts['prefix'], scid: string): string {
  const parsed = URL.parse(url.trim());
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.search || parsed.hash || parsed.username) {
    throw new FormatError(`${quote(url)} is not an https URL without query, fragment or user`);
  }
  if (parsed.protocol === 'http:' && parsed.hostname !== 'localhost') {
    throw new FormatError(`${quote(url)} must be https; only the host localhost may use http`);
  }
  const path = parsed.pathname.replace(/\/+$/, '').replace(/(\/\.well-known)?\/did\.jsonl$/, '');
  const segments = path.split('/').map((segment) => segment.replaceAll(':', '%3A'));
  const did = `did:${prefix}:${scid}:${parsed.host.replace(':', '%3A')}${segments.join(':')}`;
  parseDid(did);
  return did;
}

/** Completes a `kid` that is only a fragment, with or without its `#`. */
export function absoluteKid(kid: string, did: string): string {
  if (kid.startsWith('did:')) return kid;
  return `${did}#${kid.replace(/^#/, '')}`;
}

/** The DID in front of an absolute `kid`. */
export function didOfKid(kid: unknown): string | undefined {
  return typeof kid === 'string' ? /^(did:[^#]+)#./.exec(kid)?.[1] : undefined;
}

/** Whether the DID's log is the one that is published at this URL. */
export function isDidAt(did: string, url: string): boolean {
  const { location, prefix, scid } = parseDid(did);
  return location === parseDid(didAt(url, prefix, scid)).location;
}

export const keyNameOf = (kid: string): string => kid.replace(/^.*#/, '');
