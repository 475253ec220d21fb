// An offer keeps a type that was made by the API as it was, until that type is collected.
import type { Issuer } from '../issuer';
import type { OfferedTypes } from '../offers/claims';
import { isOpen, OPEN_PHASES } from '../offers/phases';
import { BY_TYPE, type Offer } from '../offers/store';

// By then, no replica takes offers of it any more.
const RETIRE_AFTER_MS = 10_000;

export function versionsOf(types: OfferedTypes['types']): Offer['typeVersions'] {
  const versions = [...types].flatMap(([id, { version }]) => (version ? { id, version } : []));
  return versions.length > 0 ? versions : undefined;
}

export async function withTypes({ types }: Issuer, offer: Offer): Promise<Offer> {
  const { typeVersions, phase, claimsKeptUntil } = offer;
  if (!typeVersions || !(isOpen(phase) || claimsKeptUntil)) return offer;
  const loading = typeVersions.map(async ({ id, version }) => [id, await types.ofVersion(version)] as const);
  return { ...offer, types: new Map(await Promise.all(loading)) };
}

export async function hasOpenOffers({ offers }: Issuer, id: string): Promise<boolean> {
  const projection = { _id: 1 };
  const found = await Promise.all([
    offers.findOne({ configurationIds: id, phase: { $in: OPEN_PHASES } }, { projection, hint: BY_TYPE }),
    offers.findOne(
      { configurationIds: id, claimsKeptUntil: { $gt: new Date() } },
      { projection, hint: { claimsKeptUntil: 1 } },
    ),
  ]);
  return found.some(Boolean);
}

/** Wallets look an offer's type up in the metadata, so a deleted one leaves that only after its last open offer. */
export async function retireDeletedTypes(issuer: Issuer): Promise<void> {
  for (const { _id, deletedAt } of issuer.types.byApi) {
    if (
      deletedAt &&
      Date.now() - deletedAt.getTime() > RETIRE_AFTER_MS &&
      !(await hasOpenOffers(issuer, _id))
    )
      await issuer.types.store.types.deleteOne({ _id, deletedAt });
  }
}
