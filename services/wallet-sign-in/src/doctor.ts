import type { VerifierClient } from '@svc-trust/client';
import {
  checkExternalUrl,
  type DoctorContext,
  documentWith,
  type Finding,
  runCheck,
} from '@svc-trust/service';
import type { Config } from './config';
import type { Scope } from './config-file/scopes';
import { verificationFor } from './presentations/steps';
import { verifierOf } from './presentations/verifier';

/** Only the verifier can judge a create body, so it gets each one, which is erased at once. */
async function checkScope(scope: Scope, verifier: VerifierClient, origin: string): Promise<Finding> {
  let warnings: string[] = [];
  const finding = await runCheck(
    `scope ${scope.name}`,
    'Fix its verification in SIGN_IN_CONFIG_FILE.',
    async () => {
      const body = verificationFor([scope]);
      const created = await verifier.createVerification({
        ...body,
        redirect_uri: origin,
        origin: body.dcql_query && origin,
      });
      await verifier.deleteVerification(created.id);
      warnings = created.warnings ?? [];
      return ['the verifier takes it', ...warnings].join('; ');
    },
  );
  return warnings.length > 0 ? { ...finding, warning: true } : finding;
}

export async function checkSignIn(context: DoctorContext<Config>): Promise<Finding[]> {
  const { EXTERNAL_URL: url, SIGN_IN_CONFIG_FILE: config } = context.settings;
  const verifier = verifierOf(context.settings, context.fetch);
  const [address, access] = await Promise.all([
    checkExternalUrl(context, {
      routing: 'every path to this service',
      ...documentWith(`${url}/.well-known/openid-configuration`, 'issuer', url),
    }),
    runCheck(
      'verifier',
      'Check VERIFIER_URL, which must reach /management, and VERIFIER_API_KEY or VERIFIER_OAUTH_*.',
      () => verifier.listVerifications({ reference: 'none', size: 1 }).then(() => 'it takes the call'),
    ),
  ]);
  const scopes = access.ok
    ? await Promise.all(config.scopes.map((scope) => checkScope(scope, verifier, url)))
    : [];
  return [address, access, ...scopes];
}
