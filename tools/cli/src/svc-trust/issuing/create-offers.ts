import { type IssuerClient, type NewOffer, withRetries } from '@svc-trust/client';
import { FormatError, messageOf, quote } from '@svc-trust/encoding';
import { note, readFile } from '../../terminal';
import type { Conventions } from '../spreadsheet/cell-values';
import { decodeTable, readTable, type Table, type TableOptions } from '../spreadsheet/read-table';
import { callFor, type CheckedOffer, checkOffer } from './check-offers';
import { type ColumnOptions, describeColumns, isKnownColumn, mapColumns } from './columns';
import { type Connection, connectToIssuer } from './connect';
import { describeFaults, type Fault } from './faults';
import { planOffers, readField } from './plan-offers';
import { counted, forEach } from './progress';
import { type Claim, claimsOf } from './type-claims';
import { type MadeOffer, prepareOutput, writeOffers, writeQrCode } from './write-offers';

export interface Options extends Connection, TableOptions, ColumnOptions, Conventions {
  type: string;
  out?: string;
  qr?: string;
  tag?: string[];
  txCode?: boolean;
  validFrom?: string;
  validUntil?: string;
  offerDays?: number;
  statusList?: string[];
  batch?: string;
  dryRun?: boolean;
}

export interface Outcome {
  rows: number;
  created: number;
  /** Rows whose offer an earlier run has made. */
  existing: number;
  faults: Fault[];
  /** There is none after a fault or a dry run. */
  out?: string;
  /** For a dry run: what would be sent. */
  offers?: (NewOffer & { row: number })[];
}

const ENDED = ['CANCELLED', 'EXPIRED', 'REVOKED'];

function sharedBy(options: Options): NewOffer {
  const { type, tag, txCode, validFrom, validUntil, offerDays, statusList } = options;
  return {
    metadata_credential_supported_id: [type],
    tags: tag,
    tx_code: txCode ? {} : undefined,
    credential_valid_from: validFrom && (readField('credential_valid_from', validFrom, options) as string),
    credential_valid_until:
      validUntil && (readField('credential_valid_until', validUntil, options) as string),
    offer_validity_seconds: offerDays && offerDays * 86_400,
    status_lists: statusList,
  };
}

function openTable(path: string, claims: readonly Claim[], options: Options): Table {
  const read = (text: string): Table => {
    const table = readTable(text, options, (name) => isKnownColumn(name, claims, options));
    if (table.rows.length === 0)
      throw new FormatError(`it has no rows below its header in row ${table.header.number}`);
    return table;
  };
  const table = readFile(path, read, (bytes) => decodeTable(bytes, options.encoding));
  for (const { number, cells } of table.titles)
    note(`Row ${number} is above the header, and is passed over: ${quote(cells.filter(Boolean).join(' '))}`);
  return table;
}

async function makeOffer(
  issuer: IssuerClient,
  offer: CheckedOffer,
  qrFolder: string | undefined,
): Promise<MadeOffer> {
  const { row, body, earlier: { phase = 'OFFERED' } = {} } = offer;
  const made = await withRetries(() => issuer.createOffer(body, callFor(offer))).catch((error: unknown) => {
    throw new Error(
      `row ${row.number}: ${messageOf(error)}. Run the same command again to go on; it doubles no offer`,
    );
  });
  const { management_id, offer_deeplink, tx_code } = made;
  if (ENDED.includes(phase)) return { row, phase, management_id };
  const qr_file = qrFolder && (await writeQrCode(qrFolder, management_id, offer_deeplink));
  return { row, phase, management_id, offer_deeplink, tx_code, qr_file };
}

/** The issuer is the only record of what is done, so a run can be cut short anywhere and be started again. */
export async function createOffers(path: string, options: Options): Promise<Outcome> {
  const { out = `${path.replace(/\.(csv|tsv|txt)$/i, '')}-offers.csv`, qr, dryRun } = options;
  const [plan, issuer] = [{ ...options, shared: sharedBy(options) }, await connectToIssuer(options)];
  const claims = claimsOf(await issuer.getCredentialType(options.type));
  const table = openTable(path, claims, options);
  const { columns, faults } = mapColumns(table, claims, options);
  const nothingMade = { rows: table.rows.length, created: 0, existing: 0, faults };
  if (faults.length > 0) return nothingMade;
  note(describeColumns(columns));
  if (!dryRun) prepareOutput(path, out, qr);

  const offers = await forEach('Checking', planOffers(table, columns, plan), (offer) =>
    checkOffer(issuer, offer, columns),
  );
  const existing = offers.filter(({ earlier }) => earlier).length;
  const checked = { ...nothingMade, existing, faults: offers.flatMap((offer) => offer.faults) };
  if (checked.faults.length > 0) return checked;
  const warnings = offers.flatMap(({ row, warnings: found = [] }) =>
    found.map((message) => ({ row: row.number, message })),
  );
  for (const line of describeFaults(warnings)) note(`Warning: ${line}`);
  if (dryRun) return { ...checked, offers: offers.map(({ row, body }) => ({ row: row.number, ...body })) };

  const made = await forEach('Offering', offers, (offer) => makeOffer(issuer, offer, qr));
  writeOffers(out, table, made);
  const ended = made.filter(({ offer_deeplink: link }) => !link).length;
  if (ended > 0)
    note(
      `Warning: no link for ${counted(ended, 'row')}, whose earlier offer has ended. For new offers, put those rows into a file of their own, and give --batch <name>`,
    );
  return { ...checked, created: made.length - existing, out };
}
