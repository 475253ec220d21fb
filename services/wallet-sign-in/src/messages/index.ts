import { translator } from '@svc-trust/web';
import de from './de.json';
import en from './en.json';
import fr from './fr.json';
import it from './it.json';

export const t = translator({ en, de, fr, it });
export type MessageKey = keyof typeof en;

export const isMessageKey = (key: string): key is MessageKey => Object.hasOwn(en, key);
