// The language of the request that is being answered. Views read it from here, so that none has to pass it on.
import { AsyncLocalStorage } from 'node:async_hooks';
import { parse as parseCookies } from 'cookie';
import type { RequestHandler } from 'express';

/** Each in its own words. */
export const LANGUAGE_NAMES = { en: 'English', de: 'Deutsch', fr: 'Français', it: 'Italiano' };
export type Language = keyof typeof LANGUAGE_NAMES;
export const LANGUAGES = Object.keys(LANGUAGE_NAMES) as Language[];

/** The query parameter of the switch. */
export const LANGUAGE_SWITCH = 'lang';

const COOKIE = 'svc-language';
const REQUESTED_COOKIE = 'svc-ui-locale';
const REMEMBERED_MS = 365 * 86_400_000;

const current = new AsyncLocalStorage<{ chosen?: Language; requested?: Language; preferred?: Language }>();

/** The person's own choice, then the site's `ui_locales`, then the browser's preference. */
export function currentLanguage(): Language {
  const { chosen, requested, preferred } = current.getStore() ?? {};
  return chosen ?? requested ?? preferred ?? 'en';
}

/** The first of these tags, separated by spaces, whose language we speak. */
function firstSpoken(tags: unknown): Language | undefined {
  const primaries =
    typeof tags === 'string'
      ? tags
          .toLowerCase()
          .replace(/[-_]\S*/g, '')
          .split(' ')
      : [];
  return primaries.find((tag): tag is Language => Object.hasOwn(LANGUAGE_NAMES, tag));
}

/** For `ui_locales` that came with an earlier request. */
export function requestLanguage(uiLocales: unknown): void {
  const languages = current.getStore();
  if (languages) languages.requested = firstSpoken(uiLocales);
}

export interface LanguageOptions {
  secure: boolean;
  /** Whether `ui_locales` holds for the later pages too. */
  remembersRequested: boolean;
}

export function chooseLanguage({ secure, remembersRequested }: LanguageOptions): RequestHandler {
  return (req, res, next) => {
    const [cookies, options] = [
      parseCookies(req.headers.cookie ?? ''),
      { httpOnly: true, sameSite: 'lax', secure } as const,
    ];
    const [switched, named] = [firstSpoken(req.query[LANGUAGE_SWITCH]), firstSpoken(req.query.ui_locales)];
    if (switched) res.cookie(COOKIE, switched, { ...options, maxAge: REMEMBERED_MS });
    if (named && remembersRequested) res.cookie(REQUESTED_COOKIE, named, options);
    const chosen = switched ?? firstSpoken(cookies[COOKIE]);
    const requested = named ?? (remembersRequested ? firstSpoken(cookies[REQUESTED_COOKIE]) : undefined);
    current.run({ chosen, requested, preferred: firstSpoken(req.acceptsLanguages().join(' ')) }, next);
  };
}
