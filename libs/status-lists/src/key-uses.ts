import type { Collection, Filter } from 'mongodb';
import * as z from 'zod';
import type { ListContent, WithStatus } from './store';

const keyUse = z
  .object({
    verification_method: z
      .string()
      .nullable()
      .describe('Null for what was signed before keys were recorded.'),
    status_lists: z.int(),
    in_force: z
      .int()
      .describe(
        'The credentials or statements that are neither revoked nor past their end, and the open offers that name the key.',
      ),
  })
  .meta({ id: 'KeyUse' });
export type KeyUse = z.output<typeof keyUse>;

/** The route's declaration, but for its name. */
export const KEY_USES = {
  method: 'get',
  path: '/management/api/signing-keys',
  summary: 'List the keys that something still depends on. Any other can leave the DID',
  answers: {
    200: {
      description: 'The keys in use',
      body: z.object({ keys: z.array(keyUse) }).meta({ id: 'KeyUses' }),
    },
  },
} as const;

export async function findKeyUses(
  contents: Collection<ListContent>,
  records: Collection<WithStatus>,
  inForce: Filter<WithStatus>,
): Promise<KeyUse[]> {
  const countBy = (key: string): object => ({ $group: { _id: key, count: { $sum: 1 } } });
  type Count = { _id: string | null; count: number };
  const [lists, signed] = await Promise.all([
    contents.aggregate<Count>([countBy('$published.kid')]).toArray(),
    records
      .aggregate<Count>([
        { $match: inForce },
        { $project: { kids: { $ifNull: ['$signedWith', ['$signing.kid']] } } },
        { $unwind: '$kids' },
        countBy('$kids'),
      ])
      .toArray(),
  ]);
  const countIn = (counts: Count[], kid: string | null): number =>
    counts.find(({ _id }) => _id === kid)?.count ?? 0;
  return [...new Set([...lists, ...signed].map(({ _id }) => _id))].sort().map((kid) => ({
    verification_method: kid,
    status_lists: countIn(lists, kid),
    in_force: countIn(signed, kid),
  }));
}
