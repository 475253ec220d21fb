import {
  addKeyBinding,
  checkAnsweredQueries,
  type ClaimsPath,
  type DcqlQuery,
  isOnPath,
  joinSdJwt,
  matchCredentialQuery,
  matchFields,
  type PresentationDefinition,
  Refusal,
  type SdJwtVc,
} from '@svc-trust/credentials';
import { createKeySigner, randomToken } from '@svc-trust/crypto';
import { FormatError, type JsonObject, quote } from '@svc-trust/encoding';
import type { HeldCredential } from '../issuance/collect';
import type { AuthorizationRequest } from './read-request';

/** A presentation that discloses the claims at these paths and nothing else. */
export function disclose(
  { credential, privateKey }: HeldCredential,
  paths: readonly ClaimsPath[],
  request: AuthorizationRequest,
): Promise<string> {
  const chosen = credential.disclosures.filter(({ location }) =>
    paths.some((path) => isOnPath(location, path)),
  );
  const token = joinSdJwt(
    credential.sdJwt.issuerToken,
    chosen.map(({ encoded }) => encoded),
  );
  return addKeyBinding(
    token,
    { audience: request.client_id, nonce: request.nonce },
    createKeySigner(privateKey),
    new Date(),
  );
}

/** The fields of an answer to the request, with the first credential that fits each of its queries. */
export function selectPresentations(
  request: AuthorizationRequest,
  held: readonly HeldCredential[],
): Promise<JsonObject> {
  if (request.dcql_query) return answerDcql(request.dcql_query, request, held);
  if (request.presentation_definition)
    return answerDefinition(request.presentation_definition, request, held);
  throw new FormatError('the request has no query');
}

async function presentFirstMatch(
  request: AuthorizationRequest,
  held: readonly HeldCredential[],
  match: (credential: SdJwtVc) => readonly ClaimsPath[],
): Promise<string | undefined> {
  for (const candidate of held) {
    try {
      return await disclose(candidate, match(candidate.credential), request);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return undefined;
}

async function answerDcql(
  query: DcqlQuery,
  request: AuthorizationRequest,
  held: readonly HeldCredential[],
): Promise<JsonObject> {
  const available = new Map<string, string[]>();
  for (const asked of query.credentials) {
    const token = await presentFirstMatch(request, held, (credential) =>
      matchCredentialQuery(asked, credential).map(({ path }) => path),
    );
    if (token) available.set(asked.id, [token]);
  }
  // One option of each set is enough, so no more is sent.
  const chosen = query.credential_sets?.flatMap(
    ({ options }) => options.find((ids) => ids.every((id) => available.has(id))) ?? [],
  );
  const answers = [...available].filter(([id]) => chosen?.includes(id) ?? true);
  checkAnsweredQueries(query, new Map(answers.map(([id]) => [id, 1])));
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
