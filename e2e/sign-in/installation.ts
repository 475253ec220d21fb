// A sign-in service with the demo's scopes and a few more, its verifier, and an issuer that it trusts.
import { demoSignInConfig, localUrl, shopClient } from '@svc-trust/stack';
import { ForeignCertificate, offerOf, scratchFile, TcpProxy } from '@svc-trust/testing';
import { collect, decline, present, readRequest } from '@svc-trust/wallet';

export const API_KEY = 'the-api-key-of-the-verifier';
export const HOSTILE_NAME = '<script>alert(1)</script> & "Sons"';

export async function install(stack, settings = {}) {
  const [issuer, verifier, secondRoot] = await Promise.all([
    stack.certifiedIssuer(),
    stack.verifier({ MANAGEMENT_AUTH: 'api-key', MANAGEMENT_API_KEYS: API_KEY }),
    ForeignCertificate.root({ name: 'Second CA' }),
  ]);
  const [port, shopPort] = [await stack.ports.take('sign-in'), await stack.ports.take('shop')];
  const shop = shopClient(shopPort, 'the-secret-of-the-demo-shop');
  const trusting = (...roots) => ({ trusted_certificates: roots.map(({ pem }) => ({ certificate: pem })) });
  const { clients, scopes } = demoSignInConfig(shop, trusting(issuer.root, secondRoot));
  // Its author forgot `values`, and it trusts fewer issuers than the others.
  scopes.careless = JSON.parse(JSON.stringify(scopes.age_over_18).replace(',"values":[true]', ''));
  Object.assign(scopes.careless.verification, trusting(issuer.root));
  scopes.broken = { verification: { ...scopes.profile.verification, profile: 'unknown' } };
  const all = { ...clients[0], scopes: Object.keys(scopes) };
  const config = {
    scopes,
    clients: [all, { ...all, id: 'strict', name: HOSTILE_NAME, qr_code: false, scopes: ['profile'] }],
  };
  const link = await TcpProxy.to(verifier.management.url);
  const own = {
    EXTERNAL_URL: localUrl(port),
    SIGN_IN_CONFIG_FILE: scratchFile(config),
    SIGN_IN_SUBJECT_KEY: 'k'.repeat(32),
    VERIFIER_URL: link.url,
    VERIFIER_API_KEY: API_KEY,
    ...settings,
  };
  return {
    signIn: await stack.start('wallet-sign-in', () => own, port),
    replica: (changes) => stack.start('wallet-sign-in', () => ({ ...own, ...changes })),
    issuer,
    secondRoot,
    link,
    shop,
    async credential(type, claims) {
      const offer = await offerOf(issuer, type, claims && { credential_subject_data: claims });
      return Object.assign(await collect(offer.deeplink), { offer });
    },
  };
}

/** Answers as a wallet does, or without credentials declines. Returns where the wallet would send the browser. */
export async function answer(deeplink, held) {
  const request = await readRequest(deeplink, { allowInsecureLoopback: true });
  const receipt = await (held ? present(request, held) : decline(request)).catch((error) => {
    if (error.status !== 400) throw error;
  });
  return receipt?.redirectUri;
}
