import { optionalQuery, readParameters } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import type { TrustList } from '../trust-list';
import { FORMAT_NAMES, formatOf } from './formats';
import { activeAt } from './store';

const filters = [
  optionalQuery('filter_active').toLowerCase().isIn(['true', 'false']).withMessage('must be true or false'),
  optionalQuery('filter_format')
    // A "+" that is typed as it is arrives as a space.
    .customSanitizer((name: string) => name.replaceAll(' ', '+'))
    .isIn([...FORMAT_NAMES])
    .withMessage(`must be one of ${FORMAT_NAMES.join(', ')}`),
];

/** The public list of the statements about one subject, newest first. */
export function serveStatements({ statements }: TrustList): RequestHandler {
  return async (req, res) => {
    const given = await readParameters<{ filter_active?: string; filter_format?: string }>(req, filters);
    const filter = {
      subject: String(req.params.subject),
      ...(given.filter_active !== 'false' && activeAt(new Date())),
      ...(given.filter_format && { format: formatOf(given.filter_format) }),
    };
    const found = await statements
      .find(filter, { projection: { signed: 1 }, sort: { createdAt: -1, _id: 1 } })
      .toArray();
    res.type('json').send(`[${found.map(({ signed }) => signed).join(',')}]`);
  };
}
