// What the page and its server say to each other.

export interface ShownToken {
  kind: string;
  decoded: unknown;
}

export interface ShownCall {
  title: string;
  curl: string;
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

export interface Steps {
  offer(input: { claims: Record<string, unknown> }): Link;
  collect(input: { id: string; deeplink: string }): { claims: Record<string, unknown> };
  offerPhase(input: { id: string }): { phase: string };
  request(input: { claims: string[]; encrypted: boolean; profile: 'svc' | 'oid4vp-1.0' }): Link;
  /** Without `disclose`, the wallet declines. */
  answer(input: { credentialId: string; deeplink: string; disclose?: string[] }): null;
  result(input: { id: string }): {
    state: string;
    code: string | null;
    description: string | null;
    claims: Record<string, unknown>;
  };
  webhook(input: { subject: string }): { headers: Record<string, unknown>; body: string };
  changeStatus(input: { id: string; status: 'SUSPENDED' | 'ISSUED' | 'REVOKED' }): { phase: string };
}

export type StepAnswer<Result> = { calls: ShownCall[] } & ({ result: Result } | { error: string });
