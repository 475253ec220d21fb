import { type Certificate, findPath, validatePath } from '@svc-trust/crypto';
import { FormatError, quote } from '@svc-trust/encoding';

export interface ListedService {
  /** Services of one party share it. */
  party: number;
  type?: string;
  status?: string;
  certificates: Certificate[];
  /** The types that the list itself allows it. */
  credentialTypes?: string[];
}

/** What a trusted list of any format says, once its signature has been checked. */
export interface ListContent {
  /** It never goes down. */
  sequence?: number;
  nextUpdate?: Date;
  services: ListedService[];
  /** Why a certificate was left out. One that we cannot read must not cost all the others their trust. */
  skipped: string[];
}

/** The certificates that are pinned for a list, and the time at which one of them must vouch for it. */
export interface ListSigners {
  pinned: readonly Certificate[];
  at: Date;
}

export type ListReader = (bytes: Buffer, signers: ListSigners) => Promise<ListContent>;

/**
 * Gives what `open` makes of the list under its signer's certificate. That is a pinned one, or the one that the list
 * shows if it leads to a pinned one. `open` returns nothing for a key that has not signed.
 */
export async function openSigned<Content>(
  { pinned, at }: ListSigners,
  shown: readonly Certificate[],
  open: (signer: Certificate) => Content | undefined | false,
): Promise<Content> {
  const paths = [
    ...pinned.map((anchor) => findPath(shown, anchor)),
    ...pinned.map((signer) => [signer] as const),
  ];
  const opened = new Map<string, Content | undefined | false>();
  let fault: FormatError | undefined;
  for (const path of paths) {
    if (!path) continue;
    const [signer] = path;
    if (!opened.has(signer.hash)) opened.set(signer.hash, open(signer));
    const content = opened.get(signer.hash);
    if (!content) continue;
    try {
      await validatePath(path, at);
      return content;
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      // A pinned certificate that has expired must not hide its successor.
      fault ??= error;
    }
  }
  if (fault) throw fault;
  const hint =
    shown[0] && !opened.has(shown[0].hash)
      ? `it shows the signer ${quote(shown[0].subject)}`
      : 'it may have been changed after signing';
  throw new FormatError(`its signature does not hold under the pinned certificate; ${hint}`);
}

export function readEach<Item>(
  items: readonly Item[],
  skipped: string[],
  read: (item: Item) => Certificate,
): Certificate[] {
  return items.flatMap((item) => {
    try {
      return read(item);
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      skipped.push(error.message);
      return [];
    }
  });
}

/** Both ETSI formats demand these. A list without a next update is one that has been closed. */
export function readSchedule(
  sequence: unknown,
  nextUpdate: unknown,
): Pick<ListContent, 'sequence' | 'nextUpdate'> {
  if (!/^\d{1,15}$/.test(String(sequence)))
    throw new FormatError('it is no complete list: it has no sequence number');
  const time = new Date(
    typeof nextUpdate === 'string' && /(Z|[+-]\d\d:\d\d)$/.test(nextUpdate) ? nextUpdate : NaN,
  );
  if (Number.isNaN(time.getTime()))
    throw new FormatError(`it is closed or incomplete: its next update is ${quote(nextUpdate)}`);
  return { sequence: Number(sequence), nextUpdate: time };
}
