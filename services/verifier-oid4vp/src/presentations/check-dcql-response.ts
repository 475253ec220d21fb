import { checkAnsweredQueries, matchCredentialQuery, passAll, typesAskedBy } from '@svc-trust/credentials';
import { type JsonObject, quote } from '@svc-trust/encoding';
import type { DcqlSubmission } from '../submissions/read-submission';
import { checkPresentation, type Expectation, type SubmissionContext } from './check-presentation';
import { checkResultSize } from './result-size';

/** Every presentation that is sent must pass, even one for an optional query. Returns the claims by query id. */
export async function checkDcqlResponse(
  { query, presentations }: DcqlSubmission,
  context: SubmissionContext,
): Promise<Record<string, JsonObject[]>> {
  const checkAnswer = async (id: string, tokens: unknown[]): Promise<[string, JsonObject[]][]> => {
    const asked = query.credentials.find((credential) => credential.id === id);
    const expectationFor = (index: number): Expectation => ({
      label: `credential ${quote(id)}${tokens.length > 1 ? `[${index}]` : ''}`,
      // An answer to no query is refused anyway, but a fault in it ranks higher.
      format: asked?.format ?? 'dc+sd-jwt',
      bindingRequired: asked?.require_cryptographic_holder_binding ?? true,
      askedTypes: (credential) => (asked ? typesAskedBy(asked, credential) : []),
      match: (credential) => asked && matchCredentialQuery(asked, credential),
    });
    const claims = await passAll(
      tokens.map((token, index) => () => checkPresentation(token, expectationFor(index), context)),
    );
    return [[id, claims]];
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
  checkResultSize(results.flat().flatMap(([, claims]) => claims));
  return Object.fromEntries(results.flat());
}
