import { IntlMessageFormat } from 'intl-messageformat';
import { currentLanguage, type Language } from './languages';

export type Translate<Key extends string> = (key: Key, values?: Record<string, string | number>) => string;

/** Messages are ICU MessageFormat, and give plain text. The compiler refuses a catalog that lacks one of the English keys. */
export function translator<Key extends string>(
  catalogs: { en: Record<Key, string> } & Record<Language, Record<NoInfer<Key>, string>>,
): Translate<Key> {
  const parsed = new Map<string, IntlMessageFormat>();
  return (key, values) => {
    const language = currentLanguage();
    const id = `${language} ${key}`;
    const message =
      parsed.get(id) ?? new IntlMessageFormat(catalogs[language][key], language, {}, { ignoreTag: true });
    parsed.set(id, message);
    return message.format(values) as string;
  };
}

/** An operator's text: one for all, or one by language tag with one under "default". */
export type LocalText = string | Record<string, string>;

export function inCurrentLanguage(text: LocalText): string {
  if (typeof text === 'string') return text;
  const language = currentLanguage();
  const regional = Object.keys(text).find((tag) => tag.toLowerCase().split('-')[0] === language);
  return text[language] ?? text[regional ?? 'default'] ?? '';
}
