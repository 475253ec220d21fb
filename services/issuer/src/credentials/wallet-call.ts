import { admissionOf, ApiError, type Exchange, type Trace, traceOf } from '@svc-trust/http';

// A batch is made smaller if its claims would come to more than this.
const MAX_BATCH_BYTES = 16 * 1024 * 1024;

export const batchSizeFor = (claimsBytes: number, proofCount: number): number =>
  Math.max(1, Math.min(proofCount, Math.floor(MAX_BATCH_BYTES / (claimsBytes || 1))));

/** A wallet's request, while the wallet waits for the answer. */
export class WalletCall {
  readonly trace: Trace;

  constructor(private readonly exchange: Exchange) {
    this.trace = traceOf(exchange.res);
  }

  /** Waits until the process can hold that many credentials with claims of that size. */
  reserveMemory(claimsBytes: number, proofCount: number): Promise<void> {
    const { req } = this.exchange;
    return admissionOf(req).waitForRecords(req, claimsBytes * batchSizeFor(claimsBytes, proofCount));
  }

  /** For a step that waits for someone else's host, and has no effect. */
  dependingOn<Result>(party: string, step: () => Promise<Result>): Promise<Result> {
    const { req } = this.exchange;
    return admissionOf(req).dependingOn(req, party, step);
  }

  /** Before a write that uses something up, and whose result only this answer holds. */
  checkStillWaiting(): void {
    if (this.exchange.req.socket.destroyed)
      throw new ApiError(
        400,
        'invalid_request',
        'the connection closed before the answer, so nothing was recorded',
      );
  }
}
