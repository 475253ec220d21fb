import { type BindingPolicy, browserTranscript, redirectTranscript } from '@svc-trust/credentials';
import { clientIdOf, isEncrypted, responseUriOf, type Verification } from '@svc-trust/verifications';

/** What a holder's proof must cover. It comes from the verification and the route, never from the answer. */
export type Channel = Required<Pick<BindingPolicy, 'audience' | 'nonce' | 'clientId' | 'sessionTranscript'>> &
  Pick<BindingPolicy, 'readerKey'>;

function sessionOf({
  request,
  decryptionKey,
}: Verification): Pick<Channel, 'clientId' | 'nonce' | 'readerKey'> {
  return {
    clientId: clientIdOf(request),
    nonce: request.nonce,
    readerKey: isEncrypted(request) ? decryptionKey : undefined,
  };
}

export function redirectChannel(verification: Verification): Channel {
  const session = sessionOf(verification);
  const responseUri = responseUriOf(verification.id, verification.request);
  return {
    ...session,
    audience: session.clientId,
    sessionTranscript: () =>
      redirectTranscript({ ...session, encryptionKey: session.readerKey, responseUri }),
  };
}

export function browserChannel(verification: Verification, origin: string): Channel {
  const session = sessionOf(verification);
  return {
    ...session,
    audience: `origin:${origin}`,
    sessionTranscript: () => browserTranscript({ ...session, encryptionKey: session.readerKey, origin }),
  };
}
