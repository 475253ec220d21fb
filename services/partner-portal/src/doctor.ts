import { checkFound } from '@svc-trust/did';
import { checkProvider } from '@svc-trust/openid';
import { checkExternalUrl, type DoctorContext, type Finding, runCheck } from '@svc-trust/service';
import { backendClients } from './backends/clients';
import type { Config } from './config';

export function checkPortal(context: DoctorContext<Config>): Promise<Finding[]> {
  const { settings, fetch } = context;
  const { EXTERNAL_URL: url, OIDC_ISSUER_URL: issuer } = settings;
  const { registry, trustList } = backendClients(settings, fetch);
  return Promise.all([
    checkExternalUrl(context, {
      routing: 'every path to this service',
      url,
      recognise: (answer) => {
        checkFound(answer, url);
        if (!/Partner\s+portal/.test(answer.body.toString()))
          throw new Error(`something else answers at ${url}`);
      },
    }),
    checkProvider(issuer, fetch),
    runCheck(
      'registry',
      'Check REGISTRY_URL, which must reach /management, and OPERATOR_TOKEN.',
      async () => {
        return `it takes the operator token, and has ${(await registry.listPartners({ size: 1 })).page.totalElements} partners`;
      },
    ),
    runCheck(
      'trust list',
      'Check TRUST_LIST_URL, which must reach /management, and TRUST_LIST_API_KEY.',
      async () => {
        return `it takes the call, and has ${(await trustList.listStatements({ size: 1 })).page.totalElements} statements`;
      },
    ),
  ]);
}
