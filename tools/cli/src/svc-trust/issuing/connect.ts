import {
  ApiUnreachable,
  type HttpAnswer,
  type IssuerClient,
  issuerClient,
  TIMEOUT_MS,
  type Transport,
} from '@svc-trust/client';
import { FormatError } from '@svc-trust/encoding';
import { defineSettings, loadSettings, optional, parse, secret } from '@svc-trust/settings';
import { Option } from 'commander';
import { Agent, request } from 'undici';
import { parsedBy } from '../../terminal';
import { loadLauncher } from '../stack';

export interface Connection {
  issuerUrl?: string;
}

const dispatcher = new Agent({ headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });

// Secrets come from the environment, because arguments show in the process list.
const access = defineSettings({
  ISSUER_API_KEY: secret(optional(parse.text, "One of the issuer's MANAGEMENT_API_KEYS.")),
  ISSUER_TOKEN_URL: optional(
    parse.url('https', 'http'),
    "The token endpoint of the issuer's OAuth provider.",
  ),
  ISSUER_CLIENT_ID: optional(parse.text, 'The id of a client there.'),
  ISSUER_CLIENT_SECRET: secret(optional(parse.text, "That client's secret.")),
});

export const ACCESS_HELP =
  '\nThe environment gives access: ISSUER_API_KEY, or ISSUER_TOKEN_URL, ISSUER_CLIENT_ID and ISSUER_CLIENT_SECRET.\n';

export const issuerUrlOption = (): Option =>
  new Option('--issuer-url <url>', "the base of the issuer's /management, if it is not the local stack's")
    .env('ISSUER_URL')
    .argParser(parsedBy(parse.url('https', 'http')));

/** Over thousands of calls, fetch takes twice the memory of this. */
const transport: Transport = async (url, call) => {
  try {
    const { statusCode, headers, body } = await request(url, { ...call, dispatcher });
    return { status: statusCode, headers: headers as HttpAnswer['headers'], text: await body.text() };
  } catch (error) {
    throw new ApiUnreachable(url, error);
  }
};

export async function connectToIssuer({ issuerUrl }: Connection): Promise<IssuerClient> {
  const {
    ISSUER_API_KEY: apiKey,
    ISSUER_TOKEN_URL: tokenUrl,
    ISSUER_CLIENT_ID: clientId,
    ISSUER_CLIENT_SECRET: clientSecret,
  } = loadSettings(access, process.env);
  const oauth = tokenUrl && clientId && clientSecret ? { tokenUrl, clientId, clientSecret } : undefined;
  if (!oauth && (tokenUrl ?? clientId ?? clientSecret))
    throw new FormatError('set all of ISSUER_TOKEN_URL, ISSUER_CLIENT_ID and ISSUER_CLIENT_SECRET, or none');
  const url = issuerUrl ?? (await loadLauncher().catch(() => undefined))?.runningIssuerUrl();
  if (!url) throw new FormatError('no local stack is running here; give --issuer-url, or set ISSUER_URL');
  return issuerClient({ url, apiKey, oauth, transport });
}
