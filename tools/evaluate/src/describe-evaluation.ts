import { type Evaluation, RELEASE } from './evaluation';

const PUBLIC = ['registry', 'issuer', 'verifier', 'trust'];
const MANAGED = { issuer: 8411, 'verifier-management': 8413 };

export function describeEvaluation({ namespace, domain, ingress }: Evaluation): string {
  const kubectl = `kubectl --namespace ${namespace.name}`;
  const host = `issuer.${domain}`;
  const reach = ingress.service ? `--connect-to ${host}:443:127.0.0.1:8443 ` : '';
  return [
    `SVC Trust runs in the namespace ${namespace.name}, as the release ${RELEASE}.`,
    '',
    'Public addresses, for wallets:',
    ...PUBLIC.map((name) => `  https://${name}.${domain}`),
    'Their certificate is self-signed. To reach one from this machine:',
    ...(ingress.service ? [`  kubectl port-forward ${ingress.service} 8443:443 &`] : []),
    `  ${kubectl} get configmap ca -o 'jsonpath={.data.ca\\.crt}' >ca.crt`,
    `  curl --cacert ca.crt ${reach}https://${host}/.well-known/openid-credential-issuer`,
    '',
    'Management APIs, for business systems. Each has its API page at /docs:',
    ...Object.entries(MANAGED).map(
      ([name, port]) =>
        `  ${kubectl} port-forward service/${RELEASE}-${name} ${port}:80 &   # http://localhost:${port}/docs`,
    ),
    'Their key:',
    `  ${kubectl} get secret svc-trust -o 'jsonpath={.data.MANAGEMENT_API_KEYS}' | base64 -d`,
    '',
    '`npm run evaluate:remove` removes it all.',
  ].join('\n');
}
