import { arrayParts, booleanQuery, choiceQuery, memoryBudgetOf, route } from '@svc-trust/http';
import { findInChunks } from '@svc-trust/stores';
import * as z from 'zod';
import type { TrustList } from '../trust-list';
import { formatOf } from './formats';
import { formatName, signedStatement } from './schemas';
import { activeAt, IS_V1 } from './store';

export const statementsAbout = route(
  {
    id: 'statementsAbout',
    method: 'get',
    path: '/api/v1/truststatements/:subject',
    summary: 'Read the statements of protocol 1.0 about a DID or another URI, newest first',
    query: {
      filter_active: booleanQuery({ default: true }),
      // A "+" that is typed as it is arrives as a space.
      filter_format: choiceQuery(formatName, (name) => name.replaceAll(' ', '+')),
    },
    answers: {
      200: {
        description: 'The statements. An unknown subject has none',
        body: z.array(signedStatement).meta({ id: 'SignedStatements' }),
      },
    },
  },
  async ({ statements }: TrustList, { req, query, answerInParts }) => {
    const { filter_active: onlyActive = true, filter_format: format } = await query();
    const filter = {
      subject: String(req.params.subject),
      ...(onlyActive && activeAt(new Date())),
      ...(format ? { format: formatOf(format) } : IS_V1),
    };
    const options = { projection: { signed: 1 }, sort: { createdAt: -1, _id: 1 } } as const;
    return answerInParts(
      200,
      arrayParts(findInChunks(statements, filter, options, memoryBudgetOf(req)), ({ signed }) => signed),
    );
  },
);
