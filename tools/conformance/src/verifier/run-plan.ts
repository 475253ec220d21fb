import type { NewVerification } from '@svc-trust/client';
import { mdoc } from '@svc-trust/credentials';
import { type Certificate, toPem } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { LEAVES, ROOTS } from '@svc-trust/pki';
import { announce, type Outcome } from '../outcome';
import type { Suite } from '../suite';
import { type Format, type Plan, PLANS } from './plans';
import { HOST, type VerifierUnderTest } from './verifier';

// The suite leaves an accepted presentation for a person to review. Here the verifier's own result stands in.
const AGREEING: Record<string, string> = { REVIEW: 'SUCCESS', PASSED: 'FAILED' };

function configOf({ pki }: VerifierUnderTest): JsonObject {
  const { certificate, key } = pki.certified(LEAVES.signer);
  const evidence = 'https://*/test/*/verification-evidence';
  return {
    description: 'SVC Trust',
    client: {
      client_id: HOST,
      request_object_trust_anchor_pem: toPem([pki.certified(ROOTS.reader).certificate]),
    },
    credential: {
      signing_jwk: {
        ...key.export({ format: 'jwk' }),
        alg: 'ES256',
        x5c: [certificate.der.toString('base64')],
      },
    },
    browser: [
      {
        match: evidence,
        tasks: [
          {
            task: 'Evidence',
            match: evidence,
            commands: [['wait', 'xpath', '//*', 10, '.*', 'update-image-placeholder']],
          },
        ],
      },
    ],
  };
}

export async function* runVerifierPlans(suite: Suite, verifier: VerifierUnderTest): AsyncGenerator<Outcome> {
  const trusted: Partial<Record<Format, Certificate>> = {
    sd_jwt_vc: verifier.pki.certified(ROOTS.signer).certificate,
  };
  for (const plan of PLANS) {
    const issuer = (trusted[plan.variant.credential_format] ??= await learnMdocSigner(suite, verifier, plan));
    announce(plan);
    yield* runPlan(suite, verifier, plan, issuer);
  }
}

async function* runPlan(
  suite: Suite,
  verifier: VerifierUnderTest,
  plan: Plan,
  trusted: Certificate,
): AsyncGenerator<Outcome> {
  const { id, modules } = await suite.createPlan(plan.name, plan.variant, configOf(verifier));
  for (const { testModule: module } of modules) {
    const verification: NewVerification = {
      ...plan.verification,
      // The suite's own certificate names a CRL that does not exist.
      trusted_certificates: [{ certificate: toPem([trusted]), check_revocation: false }],
      ...(module.endsWith('request-uri-method-post') &&
        plan.variant.request_method !== 'url_query' && { request_uri_method: 'post' }),
    };
    const created = await verifier.client.createVerification(verification);
    const { result, log } = await suite.runModule(id, { testModule: module }, async (exposed, turn) => {
      if (turn === 0)
        await suite.visit(
          String(exposed.authorization_endpoint) + new URL(created.verification_deeplink).search,
        );
    });
    const { state, wallet_response: response } = await verifier.client.getVerification(created.id);
    const ours = `the verifier has ${[state, response?.error_code].filter(Boolean).join(' ')}`;
    const verdict = AGREEING[result] === state ? 'passed' : 'failed';
    yield { module, result, ours, verdict, log };
  }
}

/** The suite signs mdocs with a key of its own. Its log shows the certificate, in an mdoc that we refuse. */
async function learnMdocSigner(suite: Suite, verifier: VerifierUnderTest, plan: Plan): Promise<Certificate> {
  for await (const { log } of runPlan(
    suite,
    verifier,
    plan,
    verifier.pki.certified(ROOTS.signer).certificate,
  )) {
    const text = log.find(({ src }) => src === 'CreateMdocCredential')?.mdoc_b64;
    const [signer] = typeof text === 'string' ? mdoc.read(text, ['ES256']).signature.certificates() : [];
    if (signer) return signer;
  }
  throw new Error("The suite's log shows no mdoc, so its signer is unknown.");
}
