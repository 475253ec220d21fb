import { isArray, isObject, type JsonObject } from '@svc-trust/encoding';
import { QUERY, readV2Statement, v2TypeOf } from '@svc-trust/trust';
import { type Inspection, judgeUrl, show } from './inspection';

/** A request with a `scope` has its query in a public statement. */
function publicQueryIn({ verifier_info: shown }: JsonObject): object | undefined {
  const tokens = isArray(shown) ? shown.filter(isObject).map(({ data }) => data) : [];
  const token = tokens.find((candidate) => v2TypeOf(candidate) === QUERY);
  return typeof token === 'string' ? readV2Statement(token, QUERY).claims.request.query : undefined;
}

/** Adds what a request object says, and what is wrong with it. */
export function explainRequest(inspection: Inspection, request: JsonObject): Inspection {
  const { dcql_query: dcql = publicQueryIn(request), presentation_definition: definition } = request;
  const queries =
    (isObject(dcql) && dcql.credentials) || (isObject(definition) && definition.input_descriptors);
  const describe = ({ id, meta, claims, constraints }: JsonObject): string => {
    const asked = isObject(constraints) ? constraints.fields : claims;
    const paths = isArray(asked)
      ? asked.filter(isObject).map(({ path }) =>
          [path]
            .flat()
            .map(show)
            .join(constraints ? ' or ' : '.'),
        )
      : [];
    return `${isObject(meta) ? [meta.doctype_value ?? meta.vct_values].flat().map(show).join(' or ') : show(id)} (${paths.join(', ')})`;
  };
  Object.assign(inspection.facts, {
    Verifier: show(request.client_id),
    'Asks for': isArray(queries) ? queries.filter(isObject).map(describe).join('; ') : 'nothing',
    'Answer goes to': `${show(request.expected_origins ?? request.response_uri)}, as ${show(request.response_mode)}`,
  });
  if (!show(request.response_mode).startsWith('dc_api'))
    judgeUrl(inspection, 'response_uri', request.response_uri);
  if (!isArray(queries)) inspection.problems.push('it has no query');
  return inspection;
}
