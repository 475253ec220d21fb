import { randomUUID } from 'node:crypto';
import { objectIn } from '@svc-trust/http';
import { checkExternalUrl, type DoctorContext, type Finding } from '@svc-trust/service';
import type { Config } from './config';
import { IDENTIFIERS } from './identifiers/store';

/** It asks for a log that this database holds. While there is none, any registry's 404 has to do. */
export async function checkRegistry(context: DoctorContext<Config>): Promise<Finding[]> {
  const { settings, db } = context;
  const entry = await db
    ?.collection<{ _id: string }>(IDENTIFIERS)
    .findOne({ did: { $exists: true } })
    .catch(() => null);
  const id = entry?._id ?? randomUUID();
  const url = `${settings.EXTERNAL_URL}/api/v1/did/${id}/did.jsonl`;
  const finding = await checkExternalUrl(context, {
    routing: '/api/v1/did and /api/v1/statuslist to this service',
    url,
    recognise: (answer) => {
      // Every service has a 404, but only a public route sets one of these for browsers.
      const isRouted =
        'access-control-allow-origin' in answer.headers || /\borigin\b/i.test(answer.headers.vary ?? '');
      const isOurs = entry
        ? answer.status === 200 && answer.body.includes(id)
        : objectIn(answer).error === 'not_found' && isRouted;
      if (!isOurs) throw new Error(`something else answers at ${url}, with HTTP ${answer.status}`);
    },
  });
  return [finding];
}
