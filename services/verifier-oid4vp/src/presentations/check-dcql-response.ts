import {
  checkAnsweredQueries,
  checkTransactionData,
  type FormatName,
  MDOC_FORMAT,
  matchCredentialQuery,
  passAll,
  typesAskedBy,
  withImpliedAges,
} from '@svc-trust/credentials';
import { type JsonObject, quote } from '@svc-trust/encoding';
import type { DcqlSubmission } from '../submissions/read-submission';
import {
  type Accepted,
  checkPresentation,
  type Expectation,
  type SubmissionContext,
} from './check-presentation';
import { checkResultSize } from './result-size';

/** Every presentation that is sent must pass, even one for an optional query. Returns the claims by query id. */
export async function checkDcqlResponse(
  { query, presentations }: DcqlSubmission,
  context: SubmissionContext,
): Promise<Record<string, JsonObject[]>> {
  const checkAnswer = async (id: string, tokens: unknown[]): Promise<[string, Accepted[]][]> => {
    const asked = query.credentials.find((credential) => credential.id === id);
    const expectationFor = (index: number): Expectation => ({
      label: `credential ${quote(id)}${tokens.length > 1 ? `[${index}]` : ''}`,
      // An answer to no query is refused anyway, but a fault in it ranks higher.
      format: asked?.format ?? guessFormat(tokens[index]),
      bindingRequired: asked?.require_cryptographic_holder_binding ?? true,
      askedTypes: (credential) => (asked ? typesAskedBy(asked, credential) : []),
      match: (credential, _binding, authorities) => {
        if (asked) matchCredentialQuery(asked, credential, authorities);
        return asked?.claims?.map(({ path }) => path) ?? [];
      },
      infer: asked && ((claims) => withImpliedAges(asked, claims)),
    });
    const accepted = await passAll(
      tokens.map((token, index) => () => checkPresentation(token, expectationFor(index), context)),
    );
    return [[id, accepted]];
  };
  const checkCompleteness = (): [] => {
    checkAnsweredQueries(query, new Map([...presentations].map(([id, { length }]) => [id, length])));
    return [];
  };
  const answered = [...presentations].filter(([, tokens]) => tokens.length > 0);
  const results = await passAll([
    checkCompleteness,
    ...answered.map(
      ([id, tokens]) =>
        () =>
          checkAnswer(id, tokens),
    ),
  ]);
  const { transactionData } = context.verification.request;
  const bindings = results.flat().flatMap(([id, all]) => all.map(({ binding }) => [id, binding] as const));
  if (transactionData) checkTransactionData(transactionData, bindings);
  const claimsById = results.flat().map(([id, all]) => [id, all.map(({ claims }) => claims)] as const);
  checkResultSize(
    claimsById.flatMap(([, claims]) => claims),
    context,
  );
  return Object.fromEntries(claimsById);
}

const guessFormat = (token: unknown): FormatName =>
  typeof token === 'string' && /^[\w-]{200,}$/.test(token) ? MDOC_FORMAT : 'dc+sd-jwt';
