// Credo as a holder, with its own DID resolver. The tests send it commands as messages.
import { DidsModule, JwkDidRegistrar, JwkDidResolver, Kms } from '@credo-ts/core';
import { OpenId4VcModule } from '@credo-ts/openid4vc';
import { WebVhDidResolver } from '@credo-ts/webvh';
import { startAgent } from './credo-agent.js';

// The resolver knows only https. Given a registry without TLS, the wallet reads it over http; otherwise https is enforced.
const { PLAIN_REGISTRY } = process.env;
if (PLAIN_REGISTRY) {
  const { fetch } = globalThis;
  const secure = `${PLAIN_REGISTRY.replace('http:', 'https:')}/`;
  globalThis.fetch = (url, init) =>
    fetch(typeof url === 'string' ? url.replace(secure, `${PLAIN_REGISTRY}/`) : url, init);
}

const agent = await startAgent({
  allowInsecureHttpUrls: Boolean(PLAIN_REGISTRY),
  modules: {
    dids: new DidsModule({
      resolvers: [new WebVhDidResolver(), new JwkDidResolver()],
      registrars: [new JwkDidRegistrar()],
    }),
    openid4vc: new OpenId4VcModule(),
  },
});
const { holder } = agent.openid4vc;

/** @type {(binding: 'jwk' | 'did:jwk', count: number) => Promise<object>} */
async function newBinding(binding, count) {
  const keys = await Promise.all(
    Array.from({ length: count }, () => agent.kms.createKey({ type: { kty: 'EC', crv: 'P-256' } })),
  );
  if (binding === 'jwk')
    return { method: 'jwk', keys: keys.map(({ publicJwk }) => Kms.PublicJwk.fromPublicJwk(publicJwk)) };
  const created = await Promise.all(
    keys.map(({ keyId }) => agent.dids.create({ method: 'jwk', options: { keyId } })),
  );
  return { method: 'did', didUrls: created.map(({ didState }) => `${didState.did}#0`) };
}

const commands = {
  /** Collects every offered type, in place of what the wallet held, and says that it accepted them. */
  async collect({ deeplink, txCode, count = 1, binding = 'jwk' }) {
    const resolvedCredentialOffer = await holder.resolveCredentialOffer(deeplink);
    const token = await holder.requestToken({ resolvedCredentialOffer, txCode });
    const { credentials, dpop } = await holder.requestCredentials({
      resolvedCredentialOffer,
      ...token,
      credentialBindingResolver: () => newBinding(binding, count),
    });
    for (const { id } of await agent.sdJwtVc.getAll()) await agent.sdJwtVc.deleteById(id);
    for (const { record, notificationId } of credentials) {
      await agent.sdJwtVc.store({ record });
      await holder.sendNotification({
        metadata: resolvedCredentialOffer.metadata,
        accessToken: token.accessToken,
        dpop,
        notificationId,
        notificationEvent: 'credential_accepted',
      });
    }
    return credentials.flatMap(({ record }) =>
      record.credentialInstances.map(
        ({ compactSdJwtVc }) => agent.sdJwtVc.fromCompact(compactSdJwtVc).prettyClaims,
      ),
    );
  },

  async present({ deeplink }) {
    const { authorizationRequestPayload, dcql, presentationExchange } =
      await holder.resolveOpenId4VpAuthorizationRequest(deeplink);
    const { serverResponse, redirectUri } = await holder.acceptOpenId4VpAuthorizationRequest({
      authorizationRequestPayload,
      dcql: dcql && { credentials: holder.selectCredentialsForDcqlRequest(dcql.queryResult) },
      presentationExchange: presentationExchange && {
        credentials: holder.selectCredentialsForPresentationExchangeRequest(
          presentationExchange.credentialsForRequest,
        ),
      },
    });
    return { ...serverResponse, redirectUri };
  },
};

process.on('message', ({ command, input }) =>
  commands[command](input).then(
    (result) => process.send({ result }),
    (error) => process.send({ error: `${error.stack}\n${error.cause?.stack ?? ''}` }),
  ),
);
process.on('disconnect', () => process.exit());
process.send({ result: 'ready' });
