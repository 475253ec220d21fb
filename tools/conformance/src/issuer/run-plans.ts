import type { JsonObject } from '@svc-trust/encoding';
import { announce, type Outcome } from '../outcome';
import type { Module, Step, Suite } from '../suite';
import type { IssuerUnderTest } from './issuer';
import { ACCOUNT, configOf } from './suite-config';
import { claimsOf, type TypeId } from './types';

interface Plan {
  name: string;
  variant: JsonObject;
  type: TypeId;
}

// Some modules wait for minutes, until a code or a request_uri has expired.
const MODULES_AT_ONCE = 4;

const plan = (name: string, type: TypeId, flow: string, variant: JsonObject = {}): Plan => ({
  name,
  type,
  variant: {
    credential_format: type === 'mdoc' ? type : 'sd_jwt_vc',
    vci_authorization_code_flow_variant: flow,
    ...variant,
  },
});

const final = (type: TypeId, flow: string, grant: string, requestType: string, encryption: string): Plan =>
  plan('oid4vci-1_0-issuer-test-plan', type, flow, {
    vci_grant_type: grant,
    authorization_request_type: requestType,
    vci_credential_encryption: encryption,
    fapi_profile: 'vci',
    client_auth_type: 'client_attestation',
    sender_constrain: 'dpop',
    fapi_request_method: 'unsigned',
    openid: 'plain_oauth',
    fapi_response_mode: 'plain_response',
  });

const PLANS = [
  plan('oid4vci-1_0-issuer-haip-test-plan', 'sd_jwt_vc', 'wallet_initiated'),
  plan('oid4vci-1_0-issuer-haip-test-plan', 'mdoc', 'issuer_initiated'),
  final('unattested', 'issuer_initiated', 'pre_authorization_code', 'simple', 'encrypted'),
  final('mdoc', 'wallet_initiated', 'authorization_code', 'rar', 'plain'),
];

/** These look for the refusal only at the PAR endpoint, which a pre-authorized code does not use. */
const needsPar = ({ testModule }: Module): boolean => /fail-.*client-attestation/.test(testModule);

/** A REVIEW asks a person to look at a page. The suite's browser has already found our refusal on it. */
const VERDICTS: Record<string, Outcome['verdict']> = {
  PASSED: 'passed',
  REVIEW: 'passed',
  WARNING: 'passed',
  SKIPPED: 'skipped',
};

/** Makes an offer each time that the suite says it waits for one. */
function offering(suite: Suite, { client }: IssuerUnderTest, { type, variant }: Plan): Step {
  let made = 0;
  return async ({ credential_offer_endpoint: endpoint }, _turn, readLog) => {
    if (typeof endpoint !== 'string') return;
    if ((await readLog()).filter(({ src }) => src === 'VCIWaitForCredentialOffer').length <= made) return;
    made++;
    const { offer_deeplink: deeplink, tx_code: txCode } = await client.createOffer({
      metadata_credential_supported_id: [type],
      credential_subject_data: claimsOf(type),
      ...(variant.vci_grant_type === 'pre_authorization_code'
        ? { tx_code: {} }
        : { holder_subject: ACCOUNT }),
    });
    await suite.visit(endpoint + new URL(deeplink).search);
    if (txCode) await suite.visit(new URL(`tx_code?code=${txCode}`, endpoint).href);
  };
}

/** `only` is a pattern for the modules' names. */
export async function* runIssuerPlans(
  suite: Suite,
  issuer: IssuerUnderTest,
  only: string,
): AsyncGenerator<Outcome> {
  for (const one of PLANS) {
    const { id, modules } = await suite.createPlan(
      one.name,
      one.variant,
      configOf(suite.url, issuer, one.type),
    );
    const run = async (module: Module): Promise<Outcome> => {
      if (needsPar(module) && one.variant.vci_grant_type === 'pre_authorization_code')
        return { module: module.testModule, result: 'NOT RUN', verdict: 'skipped', log: [] };
      const { result, log } = await suite.runModule(id, module, offering(suite, issuer, one));
      return { module: module.testModule, result, verdict: VERDICTS[result] ?? 'failed', log };
    };
    announce(one);
    const [queue, outcomes] = [
      modules.filter(({ testModule }) => new RegExp(only).test(testModule)),
      [] as Outcome[],
    ];
    const work = async (): Promise<void> => {
      for (let module = queue.shift(); module; module = queue.shift()) outcomes.push(await run(module));
    };
    await Promise.all(Array.from({ length: MODULES_AT_ONCE }, work));
    yield* outcomes;
  }
}
