import { checkFound, type FetchAnswer } from '@svc-trust/did';
import { quote } from '@svc-trust/encoding';
import { objectIn } from '@svc-trust/http';
import { type DoctorContext, type Finding, runCheck } from './findings';

export const MAX_CHECKED_BYTES = 1024 * 1024;

export interface ExternalProbe {
  /** The service that must answer at EXTERNAL_URL, and the paths that it must get. */
  routing: string;
  url: string;
  /** Throws unless the answer is this installation's. */
  recognise(answer: FetchAnswer): void;
}

export function checkExternalUrl({ fetch }: DoctorContext, probe: ExternalProbe): Promise<Finding> {
  const { routing, url } = probe;
  const remedy = `Start the service, and check DNS, the certificate, and that the proxy sends ${routing} with no redirect.`;
  return runCheck('EXTERNAL_URL', remedy, async () => {
    probe.recognise(
      await fetch(url, { headers: { accept: 'application/json' }, maxBytes: MAX_CHECKED_BYTES }),
    );
    return url.startsWith('https:')
      ? 'it is https, and reaches this service'
      : 'it reaches this service, but only a wallet on this machine takes plain http';
  });
}

/** Recognises a public JSON document by one member. */
export function documentWith(
  url: string,
  name: string,
  expected: string,
  fits = (found: string): boolean => found === expected,
): Omit<ExternalProbe, 'routing'> {
  return {
    url,
    recognise: (answer) => {
      checkFound(answer, url);
      const found = objectIn(answer)[name];
      if (typeof found !== 'string' || !fits(found))
        throw new Error(
          `something else answers at ${url}: its ${name} is ${quote(found)}, not ${quote(expected)}`,
        );
    },
  };
}
