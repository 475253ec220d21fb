import { sha256 } from '@svc-trust/crypto';
import { ApiError, type BodyRules, readText, unavailable } from '@svc-trust/http';
import type { Request, RequestHandler } from 'express';
import type { Document, Filter } from 'mongodb';
import type { AuditedChange } from '../audit/audit-trail';
import type { Registry } from '../registry';
import { authorize } from '../tokens/authorize';
import {
  EMPTY_ETAG,
  type Entry,
  entryInPath,
  type EntryKind,
  type FileField,
  type PublishedFile,
} from './entry';
import { listsEtag } from './etags';

export interface VerifiedUpload<Stored> {
  content: string;
  /** What is stored beside the file. */
  fields?: Partial<Stored>;
  details?: AuditedChange['details'];
}

export interface Upload<Stored extends Entry> {
  kind: EntryKind<Stored>;
  field: FileField;
  action: string;
  body: BodyRules;
  /** Checks the text against the entry as it is now, and throws if it must not be published. */
  verify(text: string, entry: Stored): VerifiedUpload<Stored> | Promise<VerifiedUpload<Stored>>;
}

const MAX_ATTEMPTS = 10;
const OVERTAKEN = unavailable('other uploads to this entry keep overtaking this one');

/** An upload that another one overtakes is checked again against the winner, so none is judged on old facts. */
export function handleUpload<Stored extends Entry>(
  registry: Registry,
  upload: Upload<Stored>,
): RequestHandler {
  const { kind, field, action } = upload;
  return async (req, res) => {
    const application = await authorize(registry, req, kind.api);
    let entry = await entryInPath(kind, req, application);
    const text = await readText(req, upload.body);

    const publish = async (): Promise<PublishedFile> => {
      const { _id, partnerId, revision, [field]: stored } = entry;
      checkIfMatch(req, stored);
      const { content, fields, details } = await upload.verify(text, entry);
      if (content === stored?.content) return stored;
      const file = { content, etag: `"${revision + 1}-${sha256(content).slice(0, 16)}"` };
      const change = {
        action,
        partnerId,
        applicationId: application._id,
        subjectId: _id,
        details: { ...details, etag: file.etag },
      };
      await registry.audit.record(res, change, async () => {
        const update: Document = {
          $set: { ...fields, [field]: file, revision: revision + 1, updatedAt: new Date() },
        };
        const { matchedCount } = await kind.collection.updateOne({ _id, revision } as Filter<Stored>, update);
        if (matchedCount === 0) throw OVERTAKEN;
      });
      return file;
    };

    for (let attempt = 1; ; attempt++) {
      try {
        const { etag } = await publish();
        res.set('etag', etag).type('text/plain').end('OK');
        return;
      } catch (error) {
        if (error !== OVERTAKEN || attempt === MAX_ATTEMPTS) throw error;
        entry = await entryInPath(kind, req, application);
      }
    }
  };
}

function checkIfMatch({ headers }: Request, stored: PublishedFile | undefined): void {
  const expected = headers['if-match'];
  const etag = stored?.etag ?? EMPTY_ETAG;
  if (expected === undefined || listsEtag(expected, etag) || (expected === '*' && stored)) return;
  throw new ApiError(412, 'precondition_failed', `If-Match: the entry has changed; its ETag is now ${etag}`, {
    etag,
  });
}
