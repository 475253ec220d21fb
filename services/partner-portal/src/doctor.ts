import { operatorClient, trustListClient } from '@svc-trust/client';
import { checkFound } from '@svc-trust/did';
import { checkProvider } from '@svc-trust/openid';
import { checkExternalUrl, type DoctorContext, type Finding, runCheck } from '@svc-trust/service';
import { transportOver } from '@svc-trust/web';
import type { Config } from './config';

export function checkPortal(context: DoctorContext<Config>): Promise<Finding[]> {
  const { settings, fetch } = context;
  const { EXTERNAL_URL: url, OIDC_ISSUER_URL: issuer } = settings;
  const transport = transportOver(fetch);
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
        const registry = operatorClient({
          url: settings.REGISTRY_URL,
          apiKey: settings.OPERATOR_TOKEN[0],
          transport,
        });
        return `it takes the operator token, and has ${(await registry.listPartners({ size: 1 })).page.totalElements} partners`;
      },
    ),
    runCheck(
      'trust list',
      'Check TRUST_LIST_URL, which must reach /management, and TRUST_LIST_API_KEY.',
      async () => {
        const trustList = trustListClient({
          url: settings.TRUST_LIST_URL,
          apiKey: settings.TRUST_LIST_API_KEY?.[0],
          transport,
        });
        return `it takes the call, and has ${(await trustList.listStatements({ size: 1 })).page.totalElements} statements`;
      },
    ),
  ]);
}
