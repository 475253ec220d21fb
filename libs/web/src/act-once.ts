// A form that is sent twice acts once. The first request to arrive, on any replica, records that it has the form.
// Every other waits for its answer and sends the same, because a browser shows only the answer to its last click.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Encrypted, randomToken, sha256, StorageCipher } from '@svc-trust/crypto';
import { admissionOf, type Html, html } from '@svc-trust/http';
import { insertedUnlessPresent, openCollection, type StoredDocument } from '@svc-trust/stores';
import type { RequestHandler, Response } from 'express';
import type { Collection, Db } from 'mongodb';
import { t } from './messages';
import { PageRefusal } from './refusals';

const FORM_ID = 'form_id';
const REPEATED_HEADERS = ['location', 'content-type', 'content-language'];
// An answer may hold secrets that are shown once, so it is repeated only for as long as a slow line needs.
const REPEAT_MS = 120_000;
const MAX_WAIT_MS = 25_000;
const POLL_INTERVAL_MS = 100;

interface Answer {
  status: number;
  headers: Record<string, unknown>;
  body: string;
}

export interface SentForm extends StoredDocument {
  /** Encrypted under the form's own id, which is stored nowhere. */
  answer?: Encrypted<Answer>;
  sentAt: Date;
  expiresAt: Date;
}

export const openSentForms = (db: Db, name: string): Promise<Collection<SentForm>> =>
  openCollection(db, name, [{ key: { expiresAt: 1 }, expireAfterSeconds: 0 }]);

export const formIdField = (): Html =>
  html`<input type="hidden" name="${FORM_ID}" value="${randomToken()}" />`;

/** It comes after the checks of who has sent the form, and needs the fields in `req.body`. */
export function actOnce(forms: Collection<SentForm>, rememberSec: number): RequestHandler {
  return async (req, res, next): Promise<void> => {
    const fields = req.body as Record<string, string> | undefined;
    if (!fields?.[FORM_ID]) {
      next();
      return;
    }
    // Someone who goes back and changes a field means another act.
    const content = JSON.stringify([req.path, fields]);
    const _id = sha256(`id ${content}`);
    const cipher = new StorageCipher([Buffer.from(sha256(`key ${content}`), 'base64url')]);
    const times = { sentAt: new Date(), expiresAt: new Date(Date.now() + rememberSec * 1000) };
    if (await insertedUnlessPresent(forms.insertOne({ _id, formatVersion: 1, ...times }))) {
      beforeAnswering(res, (answer) =>
        forms.updateOne({ _id }, { $set: { answer: cipher.encrypt(answer, _id) } }),
      );
      next();
      return;
    }
    await admissionOf(req).whileIdle(req, async () => {
      const { status, headers, body } = cipher.decrypt(await firstAnswer(forms, _id), _id);
      res.status(status).set(headers).send(body);
    });
  };
}

/** It also works when the browser has hung up, as it does at the second click. */
function beforeAnswering(res: Response, store: (answer: Answer) => Promise<unknown>): void {
  const end: (body: string | Buffer) => unknown = res.end.bind(res);
  res.end = ((body: string | Buffer = '') => {
    const headers = Object.entries(res.getHeaders()).filter(([name]) => REPEATED_HEADERS.includes(name));
    void store({ status: res.statusCode, headers: Object.fromEntries(headers), body: body.toString() })
      // The act is done, so its answer goes out regardless. A repeat is told that the outcome is unknown.
      .catch(() => undefined)
      .then(() => end(body));
    return res;
  }) as Response['end'];
}

async function firstAnswer(forms: Collection<SentForm>, _id: string): Promise<Encrypted<Answer>> {
  const start = new Date();
  for (;;) {
    // The majority may not have the first request's record yet.
    const { answer, sentAt = start } = (await forms.findOne({ _id })) ?? {};
    const age = Date.now() - sentAt.getTime();
    if (answer && age < REPEAT_MS) return answer;
    if (answer) throw new PageRefusal(409, 'form_repeated', t('form.repeated'));
    if (age > MAX_WAIT_MS) throw new PageRefusal(409, 'form_unanswered', t('form.unanswered'));
    await sleep(POLL_INTERVAL_MS);
  }
}
