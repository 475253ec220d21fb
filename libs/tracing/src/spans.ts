// Spans are made by hand, because bundles defeat automatic instrumentation. They get names, hosts and statuses, and
// never a URL's path, a query, a body or an error's message, which can hold claims, codes and tokens.

export type Attributes = Record<string, string | number | undefined>;

export interface Span {
  /** Names this span to the next service. */
  readonly traceparent: string;
  /** Makes the spans that the step starts its children. */
  run<Result>(step: () => Result): Result;
  end(outcome?: { name?: string; attributes?: Attributes; errorType?: string }): void;
}

export type SpanKind = 'server' | 'producer' | 'consumer' | 'internal';

export interface Tracer {
  /** Continues the trace of this header, or starts one if it names none. */
  startUnder(traceparent: unknown, name: string, kind: SpanKind, attributes: Attributes): Span;
  /** Undefined outside a span that is still open, so that background work starts no traces. */
  startChild(name: string, attributes: Attributes): Span | undefined;
  outside<Result>(step: () => Result): Result;
}

/** Undefined while tracing is off. Each function here then costs one comparison. */
export let tracer: Tracer | undefined;

export function useTracer(started: Tracer | undefined): void {
  tracer = started;
}

function endWith<Result>(
  span: Span,
  work: Promise<Result>,
  describe?: (result: Result) => Attributes,
): Promise<Result> {
  work.then(
    (result) => span.end({ attributes: describe?.(result) }),
    (error: unknown) => span.end({ errorType: error instanceof Error ? error.name : 'Error' }),
  );
  return work;
}

/** A span for a call to a store or a host, which has just begun. */
export function traceCall<Result>(
  call: Promise<Result>,
  about: () => [name: string, attributes: Attributes],
  describe?: (result: Result) => Attributes,
): Promise<Result> {
  const span = tracer?.startChild(...about());
  return span ? endWith(span, call, describe) : call;
}

/** For work that a request has caused and that happens later, perhaps elsewhere. The step gets the header to pass on. */
export function continueTrace<Result>(
  traceparent: string,
  about: () => [name: string, kind: SpanKind, attributes: Attributes],
  step: (traceparent: string) => Promise<Result>,
): Promise<Result> {
  const span = tracer?.startUnder(traceparent, ...about());
  return span
    ? endWith(
        span,
        span.run(() => step(span.traceparent)),
      )
    : step(traceparent);
}

/** For work that many requests share, which must not show in the trace of whichever came first. */
export const outsideTraces = <Result>(step: () => Result): Result => (tracer ? tracer.outside(step) : step());
