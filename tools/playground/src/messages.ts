// What the page and its server say to each other.

export interface ShownToken {
  kind: string;
  decoded: unknown;
}

export interface ShownCall {
  title: string;
  /** A curl command if the call can be made again. Otherwise it is the request as plain text. */
  request: string;
  isRepeatable: boolean;
  status: number;
  answer: string;
  tokens: ShownToken[];
}

export interface Link {
  id: string;
  deeplink: string;
  /** A data URL. */
  qrCode: string;
}

export type Claims = Record<string, unknown>;
export type TypeId = 'demo-id' | 'demo-pid' | 'demo-mdl' | 'demo-age';
export type Status = 'ISSUED' | 'SUSPENDED' | 'REVOKED';

/** As a person typed it. */
export interface Person {
  givenName: string;
  familyName: string;
  birthDate: string;
  furtherClaims: string;
}

export interface Offer extends Link {
  type: TypeId;
  claims: Claims;
  /** The profiles that can ask for this type, and whether each leaves encryption to the verifier's choice. */
  profiles: Record<string, 'optional' | 'always' | 'never'>;
  /** The demo shop's button that takes this type. */
  shopButton?: string;
  canUseBrowserApi: boolean;
  canBeSuspended: boolean;
}

export interface Question {
  claims: string[];
  profile: string;
  isEncrypted: boolean;
  /** That of the page, if the request is to go through the browser. */
  origin?: string;
}

export interface Request extends Link {
  question: Question;
  browserApiUrl?: string;
}

export interface Result {
  state: 'PENDING' | 'SUCCESS' | 'FAILED';
  /** Why it has failed, in plain words. */
  reason?: string;
  claims: Claims;
}

export interface Steps {
  offer(input: { type: TypeId; person: Person }): Offer;
  collect(input: { id: string; deeplink: string }): null;
  offerPhase(input: { id: string }): { phase: string };
  request(input: { type: TypeId; question: Question }): Request;
  /** Without `disclose`, the wallet declines. */
  answer(input: { offer: Pick<Offer, 'id' | 'type'>; request: Request; disclose?: string[] }): null;
  result(input: { type: TypeId; id: string }): Result;
  webhook(input: { subject: string }): { headers: Record<string, unknown>; body: string };
  signIn(input: { id: string; code: string }): { redirectUri?: string };
  changeStatus(input: { id: string; status: Status }): null;
}

export type StepAnswer<Value> = { calls: ShownCall[] } & ({ result: Value } | { error: string });
