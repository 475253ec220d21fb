import {
  addKeyBinding,
  browserTranscript,
  checkAnsweredQueries,
  type ClaimsPath,
  type DcqlQuery,
  isOnPath,
  joinSdJwt,
  matchCredentialQuery,
  matchFields,
  type PresentationDefinition,
  Refusal,
  type Authority,
  type Credential,
  type CredentialQuery,
  MDOC_FORMAT,
  presentMdoc,
  redirectTranscript,
  transactionClaims,
} from '@svc-trust/credentials';
import { createKeySigner, randomToken, readX5c } from '@svc-trust/crypto';
import { FormatError, type JsonObject, quote } from '@svc-trust/encoding';
import { type HeldCredential, isMdoc } from '../held-credential';
import { type AuthorizationRequest, wantsEncryption } from './read-request';
import { holdsAny, without } from './withhold';

/** A presentation that discloses the claims at these paths and nothing else. */
export function disclose(
  { credential, privateKey }: HeldCredential,
  paths: readonly ClaimsPath[],
  request: AuthorizationRequest,
  queryId = '',
): Promise<string> {
  const { client_id: clientId, nonce, response_uri: responseUri, browser } = request;
  const holder = createKeySigner(privateKey);
  const isAsked = ({ location }: Credential['disclosures'][number]): boolean =>
    paths.some((path) => isOnPath(location, path));
  if (isMdoc(credential)) {
    const encryptionKey = wantsEncryption(request) ? request.client_metadata?.jwks?.keys[0] : undefined;
    const transcript = browser
      ? browserTranscript({ origin: browser.origin, nonce, encryptionKey })
      : redirectTranscript({ clientId, nonce, responseUri, encryptionKey });
    return presentMdoc(credential, credential.disclosures.filter(isAsked), transcript, holder);
  }
  const chosen = credential.disclosures.filter(isAsked).map(({ encoded }) => encoded);
  const approvals = transactionClaims(request.transaction_data ?? [], queryId);
  return addKeyBinding(
    joinSdJwt(credential.sdJwt.issuerToken, chosen),
    { audience: browser ? `origin:${browser.origin}` : clientId, nonce },
    holder,
    new Date(),
    approvals,
  );
}

/** The fields of an answer to the request, with the first credential that fits each of its queries. */
export async function selectPresentations(
  request: AuthorizationRequest,
  held: readonly HeldCredential[],
): Promise<JsonObject> {
  const { withheld = [] } = request;
  try {
    return await answer(
      request,
      held.flatMap((one) => without(one, withheld)),
    );
  } catch (error) {
    const isNoMatch = error instanceof Refusal || error instanceof FormatError;
    if (!isNoMatch || !held.some((one) => holdsAny(one, withheld))) throw error;
    throw new FormatError(
      `${error.message}; the wallet withholds ${quote(withheld)}, because no statement that it trusts allows that to this verifier`,
    );
  }
}

function answer(request: AuthorizationRequest, held: readonly HeldCredential[]): Promise<JsonObject> {
  if (request.dcql_query) return answerDcql(request.dcql_query, request, held);
  if (request.presentation_definition)
    return answerDefinition(request.presentation_definition, request, held);
  throw new FormatError('the request has no query');
}

async function presentFirstMatch(
  request: AuthorizationRequest,
  held: readonly HeldCredential[],
  match: (credential: HeldCredential['credential']) => readonly ClaimsPath[],
  query?: CredentialQuery,
): Promise<string | undefined> {
  for (const candidate of held.filter(
    ({ credential }) => isMdoc(credential) === (query?.format === MDOC_FORMAT),
  )) {
    try {
      return await disclose(candidate, match(candidate.credential), request, query?.id);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return undefined;
}

/** This wallet reads no trusted list, so it leaves those to the verifier. */
function authoritiesOf(
  credential: HeldCredential['credential'],
  { trusted_authorities: named = [] }: CredentialQuery,
): Authority[] {
  const chain = isMdoc(credential)
    ? credential.signature.certificates()
    : readX5c(credential.sdJwt.jwt.header.x5c);
  return [
    { type: 'did', value: credential.issuer },
    ...chain.map(({ authorityKeyId = '' }) => ({ type: 'aki' as const, value: authorityKeyId })),
    ...named.flatMap(({ type, values: [value = ''] }) =>
      type === 'etsi_tl' && chain.length > 0 ? { type, value } : [],
    ),
  ];
}

async function answerDcql(
  query: DcqlQuery,
  request: AuthorizationRequest,
  held: readonly HeldCredential[],
): Promise<JsonObject> {
  const available = new Map<string, string[]>();
  for (const asked of query.credentials) {
    const token = await presentFirstMatch(
      request,
      held,
      (credential) =>
        matchCredentialQuery(asked, credential, authoritiesOf(credential, asked)).map(({ path }) => path),
      asked,
    );
    if (token) available.set(asked.id, [token]);
  }
  // One option of each set is enough, so no more is sent.
  const chosen = query.credential_sets?.flatMap(
    ({ options }) => options.find((ids) => ids.every((id) => available.has(id))) ?? [],
  );
  const answers = [...available].filter(([id]) => chosen?.includes(id) ?? true);
  try {
    checkAnsweredQueries(query, new Map(answers.map(([id]) => [id, 1])));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(error.code, `no credential in this wallet fits the request: ${error.message}`);
  }
  return { vp_token: Object.fromEntries(answers) };
}

async function answerDefinition(
  { id: definitionId, input_descriptors: descriptors }: PresentationDefinition,
  request: AuthorizationRequest,
  held: readonly HeldCredential[],
): Promise<JsonObject> {
  const tokens: string[] = [];
  for (const descriptor of descriptors) {
    const token = await presentFirstMatch(request, held, (credential) => matchFields(descriptor, credential));
    if (!token)
      throw new FormatError(`the wallet has no credential for the input descriptor ${quote(descriptor.id)}`);
    tokens.push(token);
  }
  const isSingle = tokens.length === 1;
  const map = descriptors.map(({ id }, index) => ({
    id,
    format: 'vc+sd-jwt',
    path: isSingle ? '$' : `$[${index}]`,
  }));
  return {
    vp_token: isSingle ? tokens[0] : tokens,
    presentation_submission: { id: randomToken(12), definition_id: definitionId, descriptor_map: map },
  };
}
