import {
  ApiRefusal,
  type CallOptions,
  type IssuerClient,
  type OfferCheck,
  withRetries,
} from '@svc-trust/client';
import type { Column } from './columns';
import type { Fault } from './faults';
import type { PlannedOffer } from './plan-offers';

export interface CheckedOffer extends PlannedOffer, Pick<OfferCheck, 'earlier' | 'warnings'> {}

export const callFor = ({ key }: PlannedOffer): CallOptions => ({ headers: { 'Idempotency-Key': key } });

const OTHER_OPTIONS =
  'an earlier run made its offer with other options; give those again, or --batch <name> for a second offer';

function columnOf(
  { claim: path, detail }: OfferCheck['faults'][number],
  columns: readonly Column[],
): Column | undefined {
  // A claim of an mdoc is named with its namespace, and an item of a list with its index.
  const named = path ? `.${path.join('.')}.` : `.${/the element (\S+)/.exec(detail)?.[1] ?? ''}.`;
  const withClaim = (test: (name: string) => boolean): Column | undefined =>
    columns.find(({ claim }) => claim && test(`.${claim.path.join('.')}.`));
  return (
    withClaim((name) => named.startsWith(name)) ??
    (path && !path[0]?.includes('.') ? undefined : withClaim((name) => named.endsWith(name))) ??
    columns.find(({ fields }) => fields.some((field) => detail.startsWith(field)))
  );
}

/** The issuer itself says what it would refuse, so that no rule is written twice. */
export async function checkOffer(
  issuer: IssuerClient,
  offer: PlannedOffer,
  columns: readonly Column[],
): Promise<CheckedOffer> {
  if (offer.faults.some(({ column }) => column === undefined)) return offer;
  const {
    faults: found,
    earlier,
    warnings,
  } = await withRetries(() => issuer.checkOffer(offer.body, callFor(offer))).catch(
    (error: unknown): OfferCheck => {
      if (!(error instanceof ApiRefusal && [400, 413].includes(error.status))) throw error;
      return { faults: [{ detail: error.detail ?? error.message }] };
    },
  );
  const faults = found
    .map((fault): Fault => ({
      row: offer.row.number,
      column: columnOf(fault, columns)?.name,
      message: fault.code === 'idempotency_key_reused' ? OTHER_OPTIONS : fault.detail,
    }))
    // A cell that could not be read is missing from the offer, which is no news.
    .filter(({ column }) => !offer.faults.some((known) => known.column === column));
  return { ...offer, faults: [...offer.faults, ...faults], earlier, warnings };
}
