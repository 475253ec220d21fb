import type { CommonValues } from '@svc-trust/settings';
import { useTracer } from './spans';

/** Returns what sends the last spans. Without an endpoint, the SDK is not even loaded. */
export async function startTracing(
  service: string,
  { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: protocol }: CommonValues,
  onError: (error: unknown) => void,
): Promise<(() => Promise<void>) | undefined> {
  if (!endpoint || !protocol) return undefined;
  const { openTelemetry } = await import('./open-telemetry');
  const { tracer, shutDown } = openTelemetry({ service, url: `${endpoint}/v1/traces`, protocol, onError });
  useTracer(tracer);
  return () => {
    useTracer(undefined);
    return shutDown();
  };
}
