import {
  context,
  type Context,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { setGlobalErrorHandler } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import type { Attributes, Span, Tracer } from './spans';

const KINDS = {
  server: SpanKind.SERVER,
  producer: SpanKind.PRODUCER,
  consumer: SpanKind.CONSUMER,
  internal: SpanKind.INTERNAL,
};

interface Options {
  service: string;
  url: string;
  protocol: 'http/protobuf' | 'http/json';
  onError: (error: unknown) => void;
}

/** The SDK reads the other OTEL_ variables by itself, such as those for sampling and for headers. */
export function openTelemetry({ service, url, protocol, onError }: Options): {
  tracer: Tracer;
  shutDown: () => Promise<void>;
} {
  const exporter = new (protocol === 'http/json' ? JsonExporter : ProtobufExporter)({ url });
  const provider = new NodeTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': service, 'service.namespace': 'svc-trust' }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  provider.register();
  setGlobalErrorHandler(onError);
  const spans = provider.getTracer('svc-trust');

  const start = (parent: Context, name: string, kind: SpanKind, attributes: Attributes): Span => {
    const span = spans.startSpan(name, { kind, attributes }, parent);
    const { traceId, spanId, traceFlags } = span.spanContext();
    return {
      traceparent: `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, '0')}`,
      run: (step) => context.with(trace.setSpan(ROOT_CONTEXT, span), step),
      end: ({ name: finalName = name, attributes: more, errorType } = {}) => {
        if (errorType !== undefined) span.setStatus({ code: SpanStatusCode.ERROR });
        span
          .updateName(finalName)
          .setAttributes({ ...more, 'error.type': errorType })
          .end();
      },
    };
  };
  const tracer: Tracer = {
    startUnder: (traceparent, name, kind, attributes) =>
      start(propagation.extract(ROOT_CONTEXT, { traceparent }), name, KINDS[kind], attributes),
    startChild: (name, attributes) =>
      trace.getActiveSpan()?.isRecording()
        ? start(context.active(), name, SpanKind.CLIENT, attributes)
        : undefined,
    outside: (step) => context.with(ROOT_CONTEXT, step),
  };
  return { tracer, shutDown: () => provider.shutdown() };
}
