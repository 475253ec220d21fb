// The links and codes of the offers. Whoever has them can collect the credentials, so only the owner may read them.
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { CredentialPhase, Offer } from '@svc-trust/client';
import { FormatError, messageOf } from '@svc-trust/encoding';
import QRCode from 'qrcode';
import { note } from '../../terminal';
import type { Row, Table } from '../spreadsheet/read-table';
import { withoutTextMark, writeTable } from '../spreadsheet/write-table';

export interface MadeOffer extends Pick<Offer, 'management_id' | 'tx_code'> {
  row: Row;
  phase: CredentialPhase;
  /** An offer that has ended has none. */
  offer_deeplink?: string;
  qr_file?: string;
}

const OWN_COLUMNS = ['management_id', 'phase', 'offer_deeplink', 'tx_code', 'qr_file'] as const;
const PRIVATE = { mode: 0o600 };

/** Before any offer is made. */
export function prepareOutput(input: string, out: string, qrFolder: string | undefined): void {
  try {
    if (existsSync(out)) {
      const [first = ''] = readFileSync(out, 'utf8').split('\r\n', 1);
      if (statSync(out).ino === statSync(input).ino || (first !== '' && !first.includes('offer_deeplink')))
        throw new Error(`${out} is there, and is no earlier result; choose another --out`);
    }
    if (qrFolder !== undefined) mkdirSync(qrFolder, { recursive: true, mode: 0o700 });
    for (const folder of [dirname(out), qrFolder ?? []].flat()) accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new FormatError(`the result cannot be written: ${messageOf(error)}`);
  }
}

/** Named by the offer and not by the row, so that no image belongs to someone else after the file is sorted. */
export async function writeQrCode(folder: string, id: string, deeplink: string): Promise<string> {
  const path = join(folder, `${id}.png`);
  writeFileSync(path, await QRCode.toBuffer(deeplink), PRIVATE);
  return path;
}

/** The links of other people must not be lost because their file had the same name. */
function keepIfOthers(out: string, offers: readonly MadeOffer[]): void {
  if (!existsSync(out)) return;
  const [ids, earlier] = [new Set(offers.map((offer) => offer.management_id)), readFileSync(out, 'utf8')];
  if ([...earlier.matchAll(/([\da-f-]{36}).[A-Z_]{5,}/g)].every(([, id = '']) => ids.has(id))) return;
  const kept = `${out.replace(/\.csv$/i, '')}-${Date.now()}.csv`;
  renameSync(out, kept);
  note(`${out} had other offers, and is kept as ${kept}`);
}

/** With all columns of the input, so that it can serve for a mail merge. */
export function writeOffers(out: string, { header, delimiter }: Table, offers: readonly MadeOffer[]): void {
  const kept = [...header.cells.entries()].filter(
    ([, name]) => name && !OWN_COLUMNS.some((own) => own === name),
  );
  const rows = offers.map((offer) => [
    ...kept.map(([index]) => withoutTextMark(offer.row.cells[index] ?? '')),
    ...OWN_COLUMNS.map((name) => offer[name] ?? ''),
  ]);
  const draft = `${out}.${process.pid}.new`;
  writeFileSync(draft, writeTable([[...kept.map(([, name]) => name), ...OWN_COLUMNS], ...rows], delimiter), {
    ...PRIVATE,
    flag: 'wx',
  });
  keepIfOthers(out, offers);
  renameSync(draft, out);
}
