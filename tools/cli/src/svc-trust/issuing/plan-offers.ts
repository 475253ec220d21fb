// Turns the rows of a table into offers.
import type { NewOffer } from '@svc-trust/client';
import { canonicalJson, sha256 } from '@svc-trust/crypto';
import { FormatError, getMember, isObject, type JsonObject, quote, setMember } from '@svc-trust/encoding';
import { readTime } from '../spreadsheet/cell-dates';
import { type Conventions, readCell } from '../spreadsheet/cell-values';
import { columnLetter, type Row, type Table } from '../spreadsheet/read-table';
import { withoutTextMark } from '../spreadsheet/write-table';
import type { Column, Field } from './columns';
import type { Fault } from './faults';

export interface PlannedOffer {
  row: Row;
  body: NewOffer;
  /** Its Idempotency-Key. */
  key: string;
  /** The cells that could not be read. The body is without them. */
  faults: Fault[];
}

export interface Plan extends Conventions {
  /** What all offers have, unless their row says otherwise. */
  shared: NewOffer;
  batch?: string;
  /** The column that every row must fill. */
  reference?: string;
}

/** A credential that is valid until a day is valid on that day. */
export function readField(field: Field, text: string, conventions: Conventions): unknown {
  if (field === 'credential_valid_from') return readTime(text, conventions.dateOrder, '00:00:00');
  if (field === 'credential_valid_until') return readTime(text, conventions.dateOrder, '23:59:59');
  if (field !== 'tags') return readCell(text, 'text', conventions);
  return readCell(text.startsWith('[') ? text : text.replaceAll(',', ';'), { listOf: 'text' }, conventions);
}

function setClaim(claims: JsonObject, [name = '', ...rest]: string[], value: unknown): void {
  if (rest.length === 0) return setMember(claims, name, value);
  if (!isObject(getMember(claims, name))) setMember(claims, name, {});
  setClaim(getMember(claims, name) as JsonObject, rest, value);
}

/**
 * It follows from what the row says, and not from where it stands, so a file may be sorted or corrected between two
 * runs. The prefix makes the issuer store it as a keyed hash.
 */
function keyOf(body: NewOffer, batch: string | undefined): string {
  const { metadata_credential_supported_id: type, credential_subject_data: claims, reference, tags } = body;
  const content = [
    batch,
    type,
    claims,
    reference,
    tags,
    body.credential_valid_from,
    body.credential_valid_until,
    body.holder_subject,
  ];
  return `personal:${sha256(canonicalJson(content.map((part) => part ?? null)))}`;
}

function planOffer(row: Row, columns: readonly Column[], plan: Plan): PlannedOffer {
  const [claims, own, faults]: [JsonObject, JsonObject, Fault[]] = [{}, {}, []];
  for (const [index, cell] of row.cells.entries()) {
    const [text, { name = '', claim, fields = [] } = {}] = [withoutTextMark(cell), columns[index]];
    try {
      if (text === '') continue;
      if (name === '')
        throw new FormatError(
          `column ${columnLetter(index)} has ${quote(text)}, but no header; put a cell with a delimiter into quotes, or give --header-row`,
        );
      if (claim) setClaim(claims, claim.path, readCell(text, claim.kind, plan));
      for (const field of fields) own[field] = readField(field, text, plan);
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      faults.push({ row: row.number, column: name || undefined, message: error.message });
    }
  }
  const { name: column, index = 0 } = columns.find(({ fields }) => fields.includes('reference')) ?? {};
  if (plan.reference !== undefined && !row.cells[index])
    faults.push({
      row: row.number,
      column,
      message: 'it is empty, so the credential could not be found by it',
    });
  const tags = [
    ...new Set([...(plan.shared.tags ?? []), ...((own.tags as string[] | undefined) ?? [])]),
  ].sort();
  const body = {
    ...plan.shared,
    ...own,
    credential_subject_data: claims,
    tags: tags.length > 0 ? tags : undefined,
  };
  return { row, body, key: keyOf(body, plan.batch), faults };
}

const SUM = /^((grand |sub)?totals?|totale|sum|summe|gesamt|somme)\s*(:.*)?$/i;

/** A lenient schema would take such a row, and make an offer to nobody. */
function whyNoPerson(row: Row, { header, rows }: Table): string | undefined {
  if (header.cells.every((name, index) => name === (row.cells[index] ?? ''))) return 'it repeats the header';
  if (!/[\p{L}\p{N}]/u.test(row.cells.join(''))) return 'it has no letter or digit; remove it';
  if (row === rows.at(-1) && SUM.test(row.cells.find(Boolean) ?? ''))
    return 'it looks like a sum; remove it, or move it up if it is none';
  return undefined;
}

export function planOffers(table: Table, columns: readonly Column[], plan: Plan): PlannedOffer[] {
  const firstWith = new Map<string, number>();
  return table.rows.map((row) => {
    const offer = planOffer(row, columns, plan);
    const first = firstWith.get(offer.key) ?? row.number;
    firstWith.set(offer.key, first);
    const message = whyNoPerson(row, table);
    if (message) return { ...offer, faults: [{ row: row.number, message }] };
    if (first !== row.number && offer.faults.length === 0)
      offer.faults.push({
        row: row.number,
        message: `it would make the same offer as row ${first}; remove one, or give each its own reference`,
      });
    return offer;
  });
}
