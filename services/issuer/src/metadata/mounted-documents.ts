// Files that are served as they are, under the settings and at the URLs that swiyu 4.x has for them. Credentials that
// it issued hold those URLs and the files' hashes.
import {
  FormatError,
  isArray,
  isObject,
  messageOf,
  parseJsonObject,
  quote,
  unquote,
} from '@svc-trust/encoding';
import {
  type Environment,
  fillPlaceholders,
  parse,
  readTextFile,
  type SettingParser,
} from '@svc-trust/settings';
import { Warnings } from '@svc-trust/validation';
import type { Profile } from '../profiles';
import { type Document, DOCUMENT_KINDS, type DocumentKind, type Documents } from './documents';
import { type MetadataFile, metadataFile } from './metadata-file';

const PREFIXES: Record<DocumentKind, string> = {
  vct: 'APPLICATION_VCTMETADATAFILES_',
  oca: 'APPLICATION_OVERLAYSCAPTUREARCHITECTUREMETADATAFILES_',
  'json-schema': 'APPLICATION_JSONSCHEMAMETADATAFILES_',
};

export interface MountedDocument extends Document {
  setting: string;
}

function readMounted(environment: Environment, kind: DocumentKind): MountedDocument[] {
  return Object.entries(environment).flatMap(([setting, value = '']) => {
    const path = unquote(value);
    if (!setting.startsWith(PREFIXES[kind]) || path === '') return [];
    try {
      const text = fillPlaceholders(readTextFile(path), environment, []);
      parseJsonObject(text, `the file ${quote(path)}`);
      // As Spring turns a variable into the key of a map.
      const name = setting.slice(PREFIXES[kind].length).toLowerCase().replaceAll('_', '.');
      return { kind, name, text, setting };
    } catch (error) {
      throw error instanceof FormatError
        ? new FormatError(`beside it, ${setting}: ${messageOf(error)}`)
        : error;
    }
  });
}

export const metadataWithDocuments: SettingParser<MetadataFile & { mounted: MountedDocument[] }> = (
  path,
  environment,
  warn,
) => ({
  ...parse.jsonFile(metadataFile)(path, environment, warn),
  mounted: DOCUMENT_KINDS.flatMap((kind) => readMounted(environment, kind)),
});

export function reviewMounted(
  mounted: readonly MountedDocument[],
  documents: Documents,
  profile: Profile,
  all: string[],
): void {
  for (const { text, setting } of mounted.filter(({ kind }) => kind === 'vct')) {
    const warnings = new Warnings(all).at(setting);
    const { display, schema_uri: schema, 'schema_uri#integrity': integrity } = parseJsonObject(text, setting);
    documents.reviewLink('json-schema', ['schema_uri', schema, integrity], warnings);
    for (const [index, entry] of (isArray(display) ? display.filter(isObject) : []).entries()) {
      const here = warnings.at('display', index);
      if (profile.needsSwissMetadata && entry.lang === undefined)
        here.add('it has no lang, without which the Android wallet cannot read the file');
      const oca = isObject(entry.rendering) && isObject(entry.rendering.oca) ? entry.rendering.oca : {};
      documents.reviewLink('oca', ['uri', oca.uri, oca['uri#integrity']], here.at('rendering', 'oca'));
    }
  }
}
