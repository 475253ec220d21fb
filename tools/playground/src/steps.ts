import { ApiRefusal } from '@svc-trust/client';
import { FormatError, type JsonObject } from '@svc-trust/encoding';
import { DEMO_VCT, type Ecosystem, provideStatusList, Receiver, vouchForIssuer } from '@svc-trust/stack';
import { collect, decline, disclose, type HeldCredential, readRequest, respond } from '@svc-trust/wallet';
import { LRUCache } from 'lru-cache';
import QRCode from 'qrcode';
import type { Link, Steps } from './messages';
import { record } from './recorder';

export type StepHandlers = {
  [Name in keyof Steps]: (input: Parameters<Steps[Name]>[0]) => Promise<ReturnType<Steps[Name]>>;
};

const PROTOCOL_CLAIMS = ['_sd', '_sd_alg', 'iss', 'vct', 'iat', 'nbf', 'exp', 'cnf', 'status'];

const subjectClaims = (claims: JsonObject = {}): JsonObject =>
  Object.fromEntries(
    Object.entries(claims)
      .filter(([name]) => !PROTOCOL_CLAIMS.includes(name))
      .sort(([a], [b]) => a.localeCompare(b)),
  );

async function linkTo(id: string, deeplink: string): Promise<Link> {
  const svg = await QRCode.toString(deeplink, { type: 'svg', errorCorrectionLevel: 'L', margin: 2 });
  return { id, deeplink, qrCode: `data:image/svg+xml,${encodeURIComponent(svg)}` };
}

/** Plays the business systems and the wallet, one step at a time. */
export function createSteps(ecosystem: Ecosystem): { steps: StepHandlers; close: () => Promise<void> } {
  const { issuer, verifier } = ecosystem.apis;
  const wallet = new LRUCache<string, HeldCredential>({ max: 1000 });

  // Registered at the first use, so that a stack whose playground is never opened has no endpoint of ours.
  let registration: Promise<Receiver> | undefined;
  const receiver = (): Promise<Receiver> =>
    (registration ??= record(undefined, () => Receiver.register(ecosystem, 'playground')).catch(
      (error: unknown) => {
        registration = undefined;
        throw error;
      },
    ));

  const steps: StepHandlers = {
    offer: async ({ claims }) => {
      await receiver();
      await record(undefined, () => vouchForIssuer(ecosystem));
      const offer = await issuer.createOffer({
        metadata_credential_supported_id: ['demo-id'],
        credential_subject_data: claims,
        status_lists: [await record(undefined, () => provideStatusList(ecosystem))],
      });
      return linkTo(offer.management_id, offer.offer_deeplink);
    },

    collect: async ({ id, deeplink }) => {
      const [held] = await collect(deeplink);
      wallet.set(id, held);
      return { claims: subjectClaims(held?.credential.claims) };
    },

    offerPhase: ({ id }) => issuer.getStatus(id),

    request: async ({ claims, encrypted, profile }) => {
      await receiver();
      const asked = claims.length > 0 ? claims.map((name) => ({ path: [name] })) : undefined;
      const { id, verification_deeplink: deeplink } = await verifier.createVerification({
        profile,
        trust_anchors: [ecosystem.anchor],
        jwt_secured_authorization_request: true,
        response_mode: encrypted ? 'direct_post.jwt' : 'direct_post',
        dcql_query: {
          credentials: [{ id: 'id', format: 'dc+sd-jwt', meta: { vct_values: [DEMO_VCT] }, claims: asked }],
        },
      });
      return linkTo(id, deeplink);
    },

    answer: async ({ credentialId, deeplink, disclose: names }) => {
      const held = wallet.get(credentialId);
      if (!held)
        throw new FormatError(
          'the built-in wallet does not hold this credential; answer with the wallet that does',
        );
      const request = await readRequest(deeplink, ecosystem);
      try {
        const token =
          names &&
          (await disclose(
            held,
            names.map((name) => [name]),
            request,
          ));
        await (token ? respond(request, { vp_token: { id: [token] } }) : decline(request));
      } catch (error) {
        // A refused presentation is a result, which the next step reads.
        if (!(error instanceof ApiRefusal && error.status === 400)) throw error;
      }
      return null;
    },

    result: async ({ id }) => {
      const { state, wallet_response: response } = await verifier.getVerification(id, { wait: 25 });
      const { error_code: code = null, error_description: description = null } = response ?? {};
      return { state, code, description, claims: subjectClaims(response?.credential_subject_data?.id?.[0]) };
    },

    webhook: async ({ subject }) => {
      const { headers, body } = await (await receiver()).eventFor(subject);
      return {
        headers: Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('webhook-'))),
        body,
      };
    },

    changeStatus: ({ id, status }) => issuer.changeStatus(id, { credentialStatus: status }),
  };
  return { steps, close: async () => (await registration)?.close() };
}
