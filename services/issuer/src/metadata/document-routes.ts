import { notFound, type Route, route } from '@svc-trust/http';
import { anyObject } from '@svc-trust/validation';
import type { Issuer } from '../issuer';
import type { DocumentKind } from './documents';

/** The very bytes that the integrity values cover. */
function documentRoute(id: string, kind: DocumentKind, what: string, summary: string): Route<Issuer> {
  return route(
    {
      id,
      method: 'get',
      path: `/oid4vci/${kind}/:name`,
      summary,
      answers: { 200: { description: 'The document', body: anyObject } },
    },
    async ({ types }: Issuer, { req, answerText }) => {
      const name = String(req.params.name);
      const text = await types.findDocument(kind, name);
      if (text === undefined) throw notFound(what, name);
      return answerText(200, 'application/json; charset=utf-8', text);
    },
  );
}

export const getTypeMetadata = documentRoute(
  'getTypeMetadata',
  'vct',
  'credential type',
  "Read a credential type's SD-JWT VC metadata",
);

export const getOcaBundle = documentRoute(
  'getOcaBundle',
  'oca',
  'OCA bundle',
  "Read the OCA bundle that says how a type's credentials look",
);

export const getCredentialSchema = documentRoute(
  'getCredentialSchema',
  'json-schema',
  'JSON Schema',
  "Read the JSON Schema of a type's credentials",
);
