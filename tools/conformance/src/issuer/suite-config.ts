// How the suite plays the wallet, its provider, and the person in the browser.
import { generatePrivateKey, toPem, toX5c } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { ROOTS } from '@svc-trust/pki';
import { ATTESTER, type IssuerUnderTest } from './issuer';
import type { TypeId } from './types';

export const ACCOUNT = 'partner';

const SIGN_IN_PAGE = 'http://localhost:*/interaction/*';
const FAPI = 'fapi2-security-profile-final';

const click = (xpath: string): JsonObject => ({
  task: 'Sign in',
  optional: true,
  match: SIGN_IN_PAGE,
  commands: [['click', 'xpath', xpath]],
});
const keep = (match: string, text: string): JsonObject => ({
  task: 'Keep the page',
  optional: true,
  match,
  commands: [['wait', 'xpath', '//main', 10, text, 'update-image-placeholder-optional']],
});

export function configOf(suiteUrl: string, { url, pki }: IssuerUnderTest, type: TypeId): JsonObject {
  const { certificate, key } = pki.certified(ATTESTER);
  const attester = {
    keys: [
      {
        ...key.export({ format: 'jwk' }),
        alg: 'ES256',
        use: 'sig',
        kid: ATTESTER,
        x5c: toX5c([certificate]),
      },
    ],
  };
  const client = (id: string): JsonObject => ({
    client_id: id,
    jwks: {
      keys: [{ ...generatePrivateKey('ES256').export({ format: 'jwk' }), alg: 'ES256', use: 'sig', kid: id }],
    },
  });
  const root = toPem([pki.certified(ROOTS.signer).certificate]);
  const match = `${url}/oid4vci/api/authorize*`;
  const comeBack = {
    task: 'Come back',
    optional: true,
    match: `${suiteUrl}/test/*/callback*`,
    commands: [['wait', 'id', 'submission_complete', 60]],
  };
  const signIn = {
    match,
    tasks: [keep(match, 'cannot go on'), click(`//button[@value="${ACCOUNT}"]`), comeBack],
  };
  return {
    description: 'SVC Trust',
    vci: { credential_issuer_url: url, credential_configuration_id: type },
    client: client('first-wallet'),
    client2: client('second-wallet'),
    client_attestation: {
      issuer: 'https://wallet-provider.example',
      attester_jwks: attester,
      key_attestation_jwks: attester,
    },
    credential: { trust_anchor_pem: root, status_list_trust_anchor_pem: root },
    browser: [signIn],
    override: {
      [`${FAPI}-user-rejects-authentication`]: {
        browser: [{ match, tasks: [click('//button[@name="cancel"]'), comeBack] }],
      },
      [`${FAPI}-par-ensure-reused-request-uri-prior-to-auth-completion-succeeds`]: {
        browser: [{ match, 'match-limit': 1, tasks: [keep(SIGN_IN_PAGE, 'demo account')] }, signIn],
      },
    },
  };
}
