// How far a person has come. It is kept for the tab, so that a reload goes on where it was.
import type { Offer, Request, Result, ShownCall, Status, Steps } from '../src/messages';

export const SECTIONS = ['offer', 'collect', 'request', 'answer', 'result', 'shop', 'status'] as const;
export type Section = (typeof SECTIONS)[number];

export interface Note {
  tone: 'good' | 'bad' | 'waiting';
  text: string;
  /** Where the person goes next. */
  href?: string;
}

export interface Verification {
  request: Request;
  isAnswered?: boolean;
  result?: Result;
  webhook?: ReturnType<Steps['webhook']> | { error: string };
}

export interface Credential {
  offer: Offer;
  /** The wallet that has taken the offer, or `none` if it has ended unused. */
  holder?: 'built-in' | 'other' | 'none';
  /** There once a wallet holds it. */
  status?: Status;
  verification?: Verification;
  hasBeenVerified?: boolean;
}

export interface Walk {
  credential?: Credential;
  notes: Partial<Record<Section, Note>>;
  calls: Partial<Record<Section, ShownCall[]>>;
  /** What the forms of steps 1 and 3 hold. */
  forms: Partial<Record<Section, [string, string][]>>;
}

const KEY = 'svc-trust-playground';

export const walk: Walk = {
  notes: {},
  calls: {},
  forms: {},
  ...(JSON.parse(sessionStorage.getItem(KEY) ?? '{}') as Partial<Walk>),
};

export function saveWalk(): void {
  sessionStorage.setItem(KEY, JSON.stringify(walk));
}

/** Drops what these steps have shown. */
export function clear(...sections: Section[]): void {
  for (const section of sections) walk.notes[section] = walk.calls[section] = undefined;
}
