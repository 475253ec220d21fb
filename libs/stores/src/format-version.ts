/** The newest format of stored data that this release reads. */
export const FORMAT_VERSION = 1;

export class NewerFormatError extends Error {
  override readonly name = 'NewerFormatError';

  constructor(what: string, found: number, newest: number = FORMAT_VERSION) {
    super(`${what} has format version ${found}, which a newer release wrote; this one reads up to ${newest}`);
  }
}

/** Passes on what a query returned, unless a document in it would be misread. */
export function refuseNewerFormats<Result>(collection: string, result: Result): Result {
  for (const document of Array.isArray(result) ? (result as unknown[]) : [result]) {
    const { formatVersion } = (document ?? {}) as { formatVersion?: unknown };
    if (typeof formatVersion === 'number' && formatVersion > FORMAT_VERSION)
      throw new NewerFormatError(`a record in ${collection}`, formatVersion);
  }
  return result;
}
