import { FormatError, type JsonObject, parseJsonObject } from '@svc-trust/encoding';
import type { Logger } from '@svc-trust/service';
import { LRUCache } from 'lru-cache';
import type { Config } from '../config';
import type { CredentialType } from '../metadata/credential-type';
import { documentKey, type DocumentKind, Documents } from '../metadata/documents';
import { type Metadata, publishedEntries, resolveMetadata } from '../metadata/metadata';
import type { StoredType, TypeStore } from './store';
import { readVersion, type TypeVersion } from './type-version';

export const MAX_TYPES = 200;
export const MAX_BYTES_OF_ALL = 4 * 1024 * 1024;

/** It has a `fault` instead of a type if the settings have changed so that it cannot be issued. */
export type LoadedVersion = { configuration: JsonObject; bytes: number } & (
  (TypeVersion & { fault?: undefined }) | { fault: string; type?: undefined; documents?: undefined }
);

export interface TypeByApi extends StoredType {
  loaded: LoadedVersion;
}

/** The metadata file together with the types that were made by the API, as this replica last read them. */
export class CredentialTypes {
  readonly file: Metadata;
  metadata: Metadata;
  /** Oldest first, with the deleted ones that are still listed. */
  byApi: readonly TypeByApi[] = [];
  private reading: Promise<void> = Promise.resolve();
  private nextReading: Promise<void> | undefined;
  private readonly versions = new LRUCache<string, LoadedVersion>({
    max: 2 * MAX_TYPES,
    maxSize: 2 * MAX_BYTES_OF_ALL,
    sizeCalculation: ({ bytes }) => bytes,
    ignoreFetchAbort: true,
    fetchMethod: (version) => this.load(version),
  });

  constructor(
    private readonly settings: Config,
    readonly store: TypeStore,
    private readonly log: Logger,
  ) {
    this.metadata = this.file = resolveMetadata(settings);
  }

  get inFile(): Config['METADATA_CONFIG_FILE']['credential_configurations_supported'] {
    return this.settings.METADATA_CONFIG_FILE.credential_configurations_supported;
  }

  read(id: string, configuration: JsonObject): TypeVersion {
    return readVersion(this.settings, this.file.documents, id, configuration);
  }

  /** Resolves after a reading that began after this call. Calls that arrive during one share the next. */
  refresh(): Promise<void> {
    this.nextReading ??= this.reading.then(() => {
      const reading = this.readAll();
      [this.reading, this.nextReading] = [reading.catch(() => undefined), undefined];
      return reading;
    });
    return this.nextReading;
  }

  /** A caller may offer a type at once after making it on another replica. */
  async refreshFor(ids: readonly string[]): Promise<void> {
    if (!ids.every((id) => this.metadata.types.has(id))) await this.refresh();
  }

  async ofVersion(version: string): Promise<CredentialType | undefined> {
    return (await this.versions.fetch(version))?.type;
  }

  /** Credentials point to the documents of their type, so those of a changed or deleted type are still served. */
  async findDocument(kind: DocumentKind, name: string): Promise<string | undefined> {
    const current = this.metadata.documents.find(kind, name);
    if (current !== undefined) return current;
    const latest = await this.store.versions.findOne(
      { documentKeys: documentKey(kind, name) },
      { sort: { currentSince: -1 }, projection: { _id: 1 } },
    );
    return latest ? (await this.versions.fetch(latest._id))?.documents?.find(kind, name) : undefined;
  }

  private async load(version: string): Promise<LoadedVersion | undefined> {
    const stored = await this.store.versions.findOne({ _id: version });
    if (!stored) return undefined;
    const configuration = parseJsonObject(stored.configuration, 'a stored type');
    const source = { configuration, bytes: stored.configuration.length };
    try {
      return { ...source, ...this.read(stored.typeId, configuration) };
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      this.log.warn('a stored type cannot be issued', { type: stored.typeId, error: error.message });
      return { ...source, fault: error.message };
    }
  }

  private async readAll(): Promise<void> {
    const stored = await this.store.types.find({}, { sort: { createdAt: 1, _id: 1 } }).toArray();
    // The file wins, if it has since got a type of the same id.
    const visible = stored.filter(({ _id }) => !Object.hasOwn(this.inFile, _id));
    const stateOf = (types: readonly StoredType[]): string =>
      JSON.stringify(types.map(({ version, deletedAt }) => [version, deletedAt]));
    if (stateOf(visible) === stateOf(this.byApi)) return;
    const byApi: TypeByApi[] = [];
    for (const type of visible) {
      const loaded = await this.versions.fetch(type.version);
      const fault = `its version ${type.version} is missing from the database`;
      byApi.push({ ...type, loaded: loaded ?? { configuration: {}, bytes: 0, fault } });
    }
    [this.byApi, this.metadata] = [byApi, this.withTypes(byApi)];
  }

  private withTypes(byApi: readonly TypeByApi[]): Metadata {
    const { file } = this;
    const [types, listed] = [new Map(file.types), new Map(file.types)];
    const documents = new Documents(this.settings.EXTERNAL_URL, file.documents);
    for (const { _id, deletedAt, loaded } of byApi) {
      if (!loaded.type) continue;
      listed.set(_id, loaded.type);
      if (deletedAt) continue;
      types.set(_id, loaded.type);
      documents.addAll(loaded.documents);
    }
    const document = { ...file.document, credential_configurations_supported: publishedEntries(listed) };
    return { ...file, document, types, listed, documents };
  }
}
