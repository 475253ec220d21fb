import { FormatError, isObject, type JsonObject, messageOf, parseJsonObject } from '@svc-trust/encoding';
import { jsonpatch, type JSONValue } from 'json-p3';

// A small patch can double a document, or make us hash a large one again. The budget keeps a log's cost linear.
const PATCH_BUDGET_BYTES = 8 * 1024 * 1024;
// One operation can shift a whole array.
const OPERATION_BYTES = 8 * 1024;

/** Applies an RFC 6902 patch to a copy. `spent` is what the log's earlier patches have produced. */
export function applyPatch(
  document: JsonObject,
  patch: unknown[],
  spent: number,
): { document: JsonObject; patchedBytes: number } {
  let patchedBytes = spent + patch.length * OPERATION_BYTES;
  const copyOf = (value: unknown): JsonObject => {
    const text = JSON.stringify(value);
    patchedBytes += text.length;
    if (patchedBytes > PATCH_BUDGET_BYTES) {
      throw new FormatError(
        "the log's patches exceed the limit of 8 MiB of documents, with 8 KiB an operation; write the whole document",
      );
    }
    return parseJsonObject(text, 'the patched document');
  };
  try {
    let patched: unknown = copyOf(document);
    // The operations are copied too: an added value must not alias the entry, whose hash covers it.
    for (const operation of JSON.parse(JSON.stringify(patch)) as unknown[]) {
      patched = jsonpatch.apply([operation as jsonpatch.OpObject], patched as JSONValue);
      if (isObject(operation) && operation.op === 'copy') patched = copyOf(patched);
    }
    return { document: copyOf(patched), patchedBytes };
  } catch (error) {
    throw new FormatError(`the patch cannot be applied: ${messageOf(error).slice(0, 200)}`);
  }
}
