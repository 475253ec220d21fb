// The services that the tour runs against.
import { issuerSettings } from '@svc-trust/client';
import { attesterOf, ForeignCertificate, scratchFile } from '@svc-trust/testing';

/** The services may read from each other and from these servers, and from nowhere else. */
export async function startServices(stack, ...servers) {
  const only = (...urls) => ({
    LOG_LEVEL: 'debug',
    ACCEPTED_REGISTRY_HOSTS: urls.map(({ url }) => url).join(),
  });
  const registry = await stack.registry({ LOG_LEVEL: 'debug' });
  const trustList = await stack.trustList(only(registry));
  const settings = only(registry, trustList, ...servers);
  const [identity, provider] = [await stack.onboard(), await ForeignCertificate.root()];
  const attesters = scratchFile({ certificates: [provider.pem] });
  const attested = { key_attestations_required: {} };
  const licence = {
    format: 'mso_mdoc',
    doctype: 'org.iso.18013.5.1.mDL',
    issuance: { revocable: true, renewable: true },
    proof_types_supported: { jwt: attested },
  };
  const documents = {
    oca_bundle: { capture_bases: [{}], overlays: [] },
    credential_schema: { type: 'object' },
  };
  const card = { format: 'dc+sd-jwt', vct: 'card-v1', issuance: documents };
  const [issuer, verifier, dispatcher] = await Promise.all([
    stack.certifiedIssuer(
      (url) => ({
        ...settings,
        ...issuerSettings(identity, registry.url, url),
        WALLET_ATTESTERS_FILE: attesters,
        KEY_ATTESTERS_FILE: attesters,
      }),
      { licence, card },
    ),
    stack.verifier(settings),
    stack.dispatcher(settings),
  ]);
  return {
    'registry-authoring': registry,
    issuer: { ...issuer, identity, attester: attesterOf(await provider.issue()) },
    'trust-list': trustList,
    'verifier-management': verifier.management,
    'verifier-oid4vp': verifier.wallet,
    'webhook-dispatcher': dispatcher,
  };
}
