import { parseJson, quote } from '@svc-trust/encoding';
import { validate } from '@svc-trust/validation';
import stripJsonComments from 'strip-json-comments';
import type * as z from 'zod';
import { readTextFile } from './files';
import { fillPlaceholders } from './placeholders';
import type { SettingParser } from './setting';

/** The setting is the path of a JSON file, which may have comments and placeholders. Every fault is reported with its place. */
export function jsonFile<Value>(
  schema: z.ZodType<Value>,
  filledLater: readonly string[] = [],
): SettingParser<Value> {
  return (path, environment, warn) => {
    const json = stripJsonComments(readTextFile(path), { trailingCommas: true });
    const filled = fillPlaceholders(json, environment, filledLater);
    const document = parseJson(filled, `the file ${quote(path)}`);
    for (const name of repeatedNames(filled))
      warn?.(`${quote(name)} stands twice in one object, and only the last counts`);
    return validate(schema, document, 'the file');
  };
}

/** JSON.parse drops the earlier member without a word, which may be a whole credential type. */
function repeatedNames(json: string): string[] {
  const objects: Set<string>[] = [];
  const repeated: string[] = [];
  for (const [token, text, colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === '{') objects.push(new Set());
    else if (token === '}') objects.pop();
    else if (text && colon) {
      const name = JSON.parse(text) as string;
      if (objects.at(-1)?.has(name)) repeated.push(name);
      objects.at(-1)?.add(name);
    }
  }
  return repeated;
}
