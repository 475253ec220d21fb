// Credo as a holder, with its own DID resolver. The tests send it commands as messages.
import {
  DidsModule,
  JwkDidRegistrar,
  JwkDidResolver,
  Kms,
  Mdoc,
  MdocRecord,
  SdJwtVcRecord,
  X509KeyUsage,
} from '@credo-ts/core';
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

/** @type {() => Promise<Kms.PublicJwk>} */
const newKey = async () => (await newBinding('jwk', 1)).keys[0];

/** @type {() => Promise<void>} */
const forgetCredentials = async () => {
  for (const { id } of await agent.sdJwtVc.getAll()) await agent.sdJwtVc.deleteById(id);
  for (const { id } of await agent.mdoc.getAll()) await agent.mdoc.deleteById(id);
};

const CLIENT_ID = 'credo';
/** The sign-in under way. */
let signIn;

const commands = {
  /** Credo is the authority, the issuer and the holder of a PID in both formats. Returns its root. */
  async issuePid({ claims }) {
    await forgetCredentials();
    const [authorityKey, subjectPublicKey, deviceKey, holderKey] = await Promise.all(
      Array.from({ length: 4 }, newKey),
    );
    const validity = {
      notBefore: new Date(Date.now() - 3_600_000),
      notAfter: new Date(Date.now() + 86_400_000),
    };
    const authority = { authorityKey, validity, issuer: { countryName: 'NL', commonName: 'Credo Root' } };
    const root = await agent.x509.createCertificate({
      ...authority,
      extensions: { basicConstraints: { ca: true }, keyUsage: { usages: [X509KeyUsage.KeyCertSign] } },
    });
    const signer = await agent.x509.createCertificate({
      ...authority,
      subjectPublicKey,
      subject: { countryName: 'NL', commonName: 'Credo Signer' },
      extensions: {
        keyUsage: { usages: [X509KeyUsage.DigitalSignature] },
        subjectAlternativeName: { name: [{ type: 'dns', value: 'issuer.example' }] },
      },
    });
    signer.keyId = subjectPublicKey.keyId;
    const docType = 'eu.europa.ec.eudi.pid.1';
    const mdoc = await agent.mdoc.sign({
      docType,
      namespaces: { [docType]: claims },
      holderKey: deviceKey,
      issuerCertificate: signer,
      validityInfo: { validUntil: validity.notAfter },
    });
    const { compact } = await agent.sdJwtVc.sign({
      payload: { vct: 'urn:eudi:pid:1', ...claims },
      disclosureFrame: { _sd: Object.keys(claims) },
      holder: { method: 'jwk', jwk: holderKey },
      issuer: { method: 'x5c', x5c: [signer], issuer: 'https://issuer.example' },
    });
    await agent.mdoc.store({
      record: new MdocRecord({
        credentialInstances: [{ issuerSignedBase64Url: mdoc.base64Url, kmsKeyId: deviceKey.keyId }],
      }),
    });
    await agent.sdJwtVc.store({
      record: new SdJwtVcRecord({
        credentialInstances: [{ compactSdJwtVc: compact, kmsKeyId: holderKey.keyId }],
      }),
    });
    return root.toString('pem');
  },

  /** Collects every offered type, in place of what the wallet held, and says that it accepted them. */
  async collect({ deeplink, txCode, count = 1, binding = 'jwk', code, trustedCertificates }) {
    agent.x509.config.setTrustedCertificates(trustedCertificates);
    const resolvedCredentialOffer = await holder.resolveCredentialOffer(deeplink);
    const token = await holder.requestToken({
      resolvedCredentialOffer,
      ...(code ? { code, ...signIn } : { txCode }),
    });
    const { credentials, dpop } = await holder.requestCredentials({
      resolvedCredentialOffer,
      ...token,
      credentialBindingResolver: () => newBinding(binding, count),
    });
    await forgetCredentials();
    for (const { record, notificationId } of credentials) {
      await (record instanceof MdocRecord ? agent.mdoc : agent.sdJwtVc).store({ record });
      await holder.sendNotification({
        metadata: resolvedCredentialOffer.metadata,
        accessToken: token.accessToken,
        dpop,
        notificationId,
        notificationEvent: 'credential_accepted',
      });
    }
    return credentials.flatMap(({ record }) =>
      record.credentialInstances.map(({ compactSdJwtVc, issuerSignedBase64Url }) =>
        compactSdJwtVc
          ? agent.sdJwtVc.fromCompact(compactSdJwtVc).prettyClaims
          : Mdoc.fromBase64Url(issuerSignedBase64Url).issuerSignedNamespaces,
      ),
    );
  },

  /** Where the person must sign in for an offer. */
  async startSignIn({ deeplink, redirectUri }) {
    const { authorizationRequestUrl, codeVerifier, dpop } =
      await holder.resolveOpenId4VciAuthorizationRequest(await holder.resolveCredentialOffer(deeplink), {
        clientId: CLIENT_ID,
        redirectUri,
      });
    signIn = { clientId: CLIENT_ID, redirectUri, codeVerifier, dpop };
    return authorizationRequestUrl;
  },

  async present({ deeplink, trustedCertificates }) {
    const { authorizationRequestPayload, dcql, presentationExchange } =
      await holder.resolveOpenId4VpAuthorizationRequest(deeplink, { trustedCertificates });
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
