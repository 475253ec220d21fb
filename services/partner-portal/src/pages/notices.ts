import type { Request, Response } from 'express';
import { type MessageKey, t } from '../messages';
import en from '../messages/en.json' with { type: 'json' };

type NoticeIn<Key> = Key extends `notice.${infer Name}` ? Name : never;

export function redirectTo(res: Response, path: string, notice: NoticeIn<MessageKey>): void {
  res.redirect(303, `${path}?done=${notice}`);
}

/** A URL picks a notice by its key, so no link can put words of its own on a page. */
export function noticeIn({ query: { done } }: Request): string | undefined {
  const key = typeof done === 'string' ? `notice.${done}` : '';
  return Object.hasOwn(en, key) ? t(key as MessageKey) : undefined;
}
