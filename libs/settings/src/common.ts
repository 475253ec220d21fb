import { parseStorageKey } from '@svc-trust/crypto';
import { FormatError, messageOf, quote } from '@svc-trust/encoding';
import ipaddr from 'ipaddr.js';
import { MongoClient } from 'mongodb';
import { isLoopbackHost } from './hosts';
import * as parse from './parsers';
import {
  defaulted,
  optional,
  type Parser,
  required,
  type Rule,
  secret,
  type SettingParser,
  type ValuesOf,
} from './setting';

const mongodbUrl: Parser<string> = (value) => {
  try {
    new MongoClient(value);
    return value;
  } catch {
    throw new FormatError(
      'the value is not a MongoDB connection string; special characters in a password need %-escapes',
    );
  }
};

// A password may hold a comma too.
const redisUrls: Parser<string[]> = (value) =>
  value.split(/\s*,\s*(?=rediss?:\/\/)/).map(parse.url('redis', 'rediss'));

const proxyAddress: Parser<string> = (value) => {
  const named = ['loopback', 'linklocal', 'uniquelocal'].includes(value);
  if (named || ipaddr.isValid(value) || (ipaddr.isValidCIDR(value) && !value.endsWith('/0'))) return value;
  throw new FormatError(`${quote(value)} is not an address or a CIDR range`);
};

// "true" is one hop: trusting every hop would let a client pick its own address.
const trustProxy: Parser<number | string[]> = (value) => {
  if (/^(true|false)$/i.test(value)) return Number(parse.flag(value));
  return /^\d+$/.test(value) ? Number(value) : parse.list(proxyAddress)(value);
};

const origin: Parser<string> = (value) => (value === '*' ? value : new URL(parse.baseUrl(value)).origin);

// People write a proxy as host:port too. No error shows the value, which may hold a password.
const proxyUrl: Parser<string> = (value) => {
  const url = URL.parse(
    value.includes('://') ? value.replace(/^socks(5h)?:/i, 'socks5:') : `http://${value}`,
  );
  const isEscaped = url && !url.hash && !url.search && !/%(?![0-9a-f]{2})/i.test(url.username + url.password);
  if (isEscaped && url.host && ['http:', 'https:', 'socks5:'].includes(url.protocol)) return url.href;
  throw new FormatError(
    'the value is not an http, https or socks5 URL; special characters in a password need %-escapes',
  );
};

// Other programs read the same setting, so an entry that we do not understand is no fault.
const proxyExemptions: Parser<string[]> = (value) => value.toLowerCase().match(/[^\s,;]+/g) ?? [];

// A platform may set these for all its pods, so a value that we cannot use turns tracing off and stops no start.
const forTracing =
  <Value>(parser: Parser<Value>): SettingParser<Value | undefined> =>
  (text, _environment, warn) => {
    try {
      return parser(text);
    } catch (error) {
      warn?.(`${messageOf(error)}, so no spans are exported`);
      return undefined;
    }
  };

/** The settings of every service. */
export const commonSettings = {
  PORT: defaulted(parse.integer(0, 65535), '8080', 'The port of the API.'),
  OPERATIONS_PORT: defaulted(
    parse.integer(0, 65535),
    '9090',
    'The port of /health/live, /health/ready and /metrics.',
  ),
  LISTEN_ADDRESS: defaulted(parse.text, '0.0.0.0', 'The address that both ports are bound to.'),
  LOG_LEVEL: defaulted(
    parse.oneOf(['error', 'warn', 'info', 'debug', 'silent']),
    'info',
    'One of error, warn, info, debug and silent. At info, each request writes a line.',
  ),
  DRAIN_DELAY_SEC: defaulted(
    parse.integer(0, 300),
    '0',
    'How long new requests are still served after SIGTERM, while load balancers notice.',
  ),
  MONGODB_URL: secret(required(mongodbUrl, 'The MongoDB connection string, such as mongodb://host:27017.')),
  MONGODB_DATABASE: optional(
    parse.matching(/^[\w-]{1,63}$/, 'a database name'),
    "The database. Without it, the one in MONGODB_URL, or else <STORE_NAMESPACE>-<the service's data owner>.",
  ),
  REDIS_URL: secret(
    optional(
      redisUrls,
      'The Redis URL, or those of several Sentinels or Cluster nodes, separated by commas. Without it, each replica counts rate limits by itself.',
    ),
  ),
  REDIS_SENTINEL_MASTER: optional(
    parse.text,
    'The name of the primary, if the Sentinels at REDIS_URL watch more than one.',
  ),
  REDIS_SENTINEL_PASSWORD: secret(
    optional(parse.text, "The Sentinels' own password, if it is not the one in REDIS_URL."),
  ),
  STORE_NAMESPACE: defaulted(
    parse.matching(/^[\w-]{1,40}$/, 'up to 40 letters, digits, "-" and "_"'),
    'svc-trust',
    'The prefix of databases, Redis keys and queues, so that installations can share stores.',
  ),
  DATA_ENCRYPTION_KEYS: secret(
    optional(
      parse.list(parseStorageKey),
      'Keys of 32 bytes, separated by commas, that encrypt personal data and secrets at rest. The first encrypts, and each can decrypt.',
    ),
  ),
  CLOCK_SKEW_SEC: defaulted(parse.integer(0, 3600), '60', 'Leeway for iat and nbf of tokens made by others.'),
  ACCEPTED_REGISTRY_HOSTS: optional(
    parse.list(parse.host),
    'The only hosts that DIDs, status lists and trust statements are read from. Without it, any public address.',
  ),
  ALLOW_INSECURE_LOOPBACK: defaulted(
    parse.flag,
    'false',
    'Admits plain http on loopback. For local work only.',
  ),
  HTTPS_PROXY: optional(proxyUrl, 'The forward proxy for outbound https, such as http://proxy.example:3128.'),
  HTTP_PROXY: optional(proxyUrl, 'The forward proxy for outbound plain http.'),
  NO_PROXY: optional(
    proxyExemptions,
    'What is reached without a proxy: domains, addresses and CIDR ranges, separated by commas.',
  ),
  https_proxy: optional(proxyUrl, 'Counts if HTTPS_PROXY is not set.'),
  http_proxy: optional(proxyUrl, 'Counts if HTTP_PROXY is not set.'),
  no_proxy: optional(proxyExemptions, 'Counts together with NO_PROXY.'),
  TRUST_PROXY: defaulted(
    trustProxy,
    '0',
    'The number of proxies in front, or their addresses or CIDR ranges. It decides which client address counts.',
  ),
  RATE_LIMIT_PER_MINUTE: defaulted(
    parse.integer(0),
    '6000',
    'Requests a minute for each client address on wallet, token, portal and sign-in routes, and each application on authoring routes. 0 is off.',
  ),
  PUBLIC_READ_RATE_LIMIT_PER_MINUTE: defaulted(
    parse.integer(0),
    '0',
    'Reads of DIDs, status lists and trust statements a minute for each client address. 0 is off.',
  ),
  OTEL_EXPORTER_OTLP_ENDPOINT: optional(
    forTracing(parse.baseUrl),
    'The OpenTelemetry collector that gets spans, such as http://collector:4318. Without it, tracing is off.',
  ),
  OTEL_EXPORTER_OTLP_PROTOCOL: defaulted(
    forTracing(parse.oneOf(['http/protobuf', 'http/json'])),
    'http/protobuf',
    'How spans are sent: http/protobuf or http/json.',
  ),
  CORS_ALLOWED_ORIGINS: defaulted(
    parse.list(origin),
    '*',
    'The origins whose pages may call wallet-facing routes.',
  ),
};

export type CommonValues = ValuesOf<typeof commonSettings>;

export function isSecureUrl(url: string, allowInsecureLoopback: boolean | undefined): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol === 'https:' || (allowInsecureLoopback === true && isLoopbackHost(hostname));
}

/** For a URL that wallets will use: they refuse plain http. */
export function mustBeHttps<Name extends string>(
  name: Name,
): Rule<CommonValues & Record<Name, string | undefined>> {
  return (values) => {
    const url: string | undefined = values[name];
    if (url === undefined || isSecureUrl(url, values.ALLOW_INSECURE_LOOPBACK)) return [];
    return [
      {
        detail: `${name}: ${quote(url)} is not https`,
        remedy: 'Use https, or for loopback set ALLOW_INSECURE_LOOPBACK=true.',
      },
    ];
  };
}

/** For the services that read other people's status lists. */
export const inflationSettings = {
  MAX_INFLATED_STATUS_LIST_BYTES: defaulted(
    parse.integer(1024, 16 * 1024 * 1024),
    '1048576',
    'The size limit of a status list once it is inflated. A million bytes hold eight million entries of one bit.',
  ),
};

/** For the services whose identity is recorded with their data. */
export const identitySettings = {
  REPLACES_IDENTITY: optional(
    parse.list(parse.text),
    'The recorded DID or registry host that this service may replace with its own, or any. Without it, a change stops the start.',
  ),
};
