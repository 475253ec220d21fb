import {
  localEcosystem,
  type PlaygroundStack,
  provideStatusList,
  Receiver,
  vouchForIssuer,
} from '@svc-trust/stack';
import { type Profile, PROFILES } from '@svc-trust/verifications';
import QRCode from 'qrcode';
import { builtInWallet } from './built-in-wallet';
import { DEMO_TYPES, personalClaims, profilesFor, QUERY_ID, queryFor } from './demo-types';
import { explainVerdict, PlainRefusal } from './explain';
import type { Link, Steps } from './messages';
import { claimsOf } from './person';
import { record } from './recorder';

export type StepHandlers = {
  [Name in keyof Steps]: (input: Parameters<Steps[Name]>[0]) => Promise<ReturnType<Steps[Name]>>;
};

async function linkTo(id: string, deeplink: string): Promise<Link> {
  const svg = await QRCode.toString(deeplink, { type: 'svg', errorCorrectionLevel: 'L', margin: 2 });
  return { id, deeplink, qrCode: `data:image/svg+xml,${encodeURIComponent(svg)}` };
}

/** Plays the business systems of the issuer and of the verifier, one step at a time. */
export function createSteps(stack: PlaygroundStack): { steps: StepHandlers; close: () => Promise<void> } {
  const ecosystem = localEcosystem(stack);
  const { issuer, verifier } = ecosystem.apis;

  // Registered at the first use, so that a stack whose playground is never opened has no endpoint of ours.
  let registration: Promise<Receiver> | undefined;
  const receiver = (): Promise<Receiver> =>
    (registration ??= record(undefined, () => Receiver.register(ecosystem, 'playground')).catch(
      (error: unknown) => {
        registration = undefined;
        throw error;
      },
    ));

  /** A type under a certificate has a status list of its own, and needs nobody to vouch for it. */
  const prepareDidIssuer = async (): Promise<string[]> => {
    await vouchForIssuer(ecosystem);
    return [await provideStatusList(ecosystem)];
  };

  const steps: StepHandlers = {
    ...builtInWallet(stack.publicUrl ?? stack.urls['verifier-oid4vp'], ecosystem),

    offer: async ({ type: id, person }) => {
      const type = DEMO_TYPES[id];
      const claims = claimsOf(type, person, new Date());
      const offer = await issuer.createOffer({
        metadata_credential_supported_id: [id],
        credential_subject_data: claims,
        status_lists: type.signedUnder === 'did' ? await record(undefined, prepareDidIssuer) : undefined,
      });
      return {
        ...(await linkTo(offer.management_id, offer.offer_deeplink)),
        type: id,
        claims,
        profiles: profilesFor(type),
        shopButton: stack.demoShopUrl && type.shopButton,
        canBeSuspended: type.namespace === undefined,
        // A stack in public takes https origins only, and this page has none.
        canUseBrowserApi: ecosystem.allowInsecureLoopback,
      };
    },

    offerPhase: ({ id }) => issuer.getStatus(id),

    request: async ({ type: id, question }) => {
      if (question.claims.length === 0) throw new PlainRefusal('Tick at least one claim to ask for.');
      await receiver();
      const type = DEMO_TYPES[id];
      const profile = question.profile as Profile;
      const created = await verifier.createVerification({
        profile,
        ...(type.signedUnder === 'did'
          ? { trust_anchors: [ecosystem.anchor] }
          : { trusted_certificates: [{ certificate: stack.issuerCa }] }),
        response_mode: question.isEncrypted ? 'direct_post.jwt' : 'direct_post',
        origin: question.origin,
        dcql_query: { credentials: [queryFor(type, question.claims)] },
        // Where signing is a choice, wallets such as Credo need it.
        ...(PROFILES[profile].signed.length > 1 && { jwt_secured_authorization_request: true }),
      });
      const link = await linkTo(created.id, created.verification_deeplink);
      return { ...link, question, browserApiUrl: created.digital_credentials_url };
    },

    result: async ({ type, id }) => {
      const { state, wallet_response: response } = await verifier.getVerification(id, { wait: 25 });
      return {
        state,
        reason: response?.error_code
          ? explainVerdict(response.error_code, response.error_description)
          : undefined,
        claims: personalClaims(DEMO_TYPES[type], response?.credential_subject_data?.[QUERY_ID]?.[0]),
      };
    },

    webhook: async ({ subject }) => {
      const { headers, body } = await (await receiver()).eventFor(subject);
      return {
        headers: Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('webhook-'))),
        body,
      };
    },

    changeStatus: async ({ id, status }) => {
      await issuer.changeStatus(id, { credentialStatus: status });
      return null;
    },
  };
  return { steps, close: async () => (await registration)?.close() };
}
