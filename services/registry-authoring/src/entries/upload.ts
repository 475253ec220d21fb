import { sha256 } from '@svc-trust/crypto';
import {
  ApiError,
  type BodyRules,
  type Exchange,
  readText,
  memoryBudgetOf,
  unavailable,
} from '@svc-trust/http';
import type { MemoryBudget } from '@svc-trust/stores';
import type { Request } from 'express';
import type { Document, Filter } from 'mongodb';
import * as z from 'zod';
import type { AuditedChange } from '../audit/audit-trail';
import type { Registry } from '../registry';
import type { Author } from '../tokens/authorize';
import {
  EMPTY_ETAG,
  type Entries,
  type Entry,
  entryInPath,
  entryWithFiles,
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
  entries: Entries<Stored>;
  field: FileField;
  action: string;
  body: BodyRules;
  /** Checks the text against the entry as it is now, and throws if it must not be published. */
  verify(
    text: string,
    entry: Stored,
    budget: MemoryBudget,
  ): VerifiedUpload<Stored> | Promise<VerifiedUpload<Stored>>;
}

export const IF_MATCH = { 'If-Match': z.string().describe('Another ETag gets 412.') };
export const PUBLISHED = {
  description: 'Published. The header ETag names this version',
  body: { 'text/plain': z.string() },
};

const MAX_ATTEMPTS = 10;
const OVERTAKEN = unavailable('other uploads to this entry keep overtaking this one');

/** An upload that another one overtakes is checked again against the winner, so none is judged on old facts. */
export async function publishUpload<Stored extends Entry>(
  registry: Registry,
  upload: Upload<Stored>,
  { req, res }: Exchange,
  author: Author,
): Promise<void> {
  const { entries, field, action } = upload;
  const { _id } = await entryInPath(entries, req, author);
  const text = await readText(req, upload.body);

  const publish = async (): Promise<PublishedFile> => {
    const entry = await entryWithFiles(entries, _id, req);
    const { partnerId, revision, [field]: stored } = entry;
    checkIfMatch(req, stored);
    const { content, fields, details } = await upload.verify(text, entry, memoryBudgetOf(req));
    if (content === stored?.content) return stored;
    const file = { content, etag: `"${revision + 1}-${sha256(content).slice(0, 16)}"` };
    const change = {
      action,
      partnerId,
      applicationId: author.applicationId,
      subjectId: _id,
      details: { ...details, etag: file.etag },
    };
    await registry.audit.record(res, change, async () => {
      const update: Document = {
        $set: { ...fields, [field]: file, revision: revision + 1, updatedAt: new Date() },
      };
      const { matchedCount } = await entries.collection.updateOne(
        { _id, revision } as Filter<Stored>,
        update,
      );
      if (matchedCount === 0) throw OVERTAKEN;
    });
    return file;
  };

  for (let attempt = 1; ; attempt++) {
    try {
      const { etag } = await publish();
      res.set('etag', etag);
      return;
    } catch (error) {
      if (error !== OVERTAKEN || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

function checkIfMatch({ headers }: Request, stored: PublishedFile | undefined): void {
  const expected = headers['if-match'];
  const etag = stored?.etag ?? EMPTY_ETAG;
  if (expected === undefined || listsEtag(expected, etag) || (expected === '*' && stored)) return;
  throw new ApiError(412, 'precondition_failed', `If-Match: the entry has changed; its ETag is now ${etag}`, {
    etag,
  });
}
