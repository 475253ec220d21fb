import type { Images } from '../images';

export const BUSINESS_SYSTEM = 'business-system';

/** The chart's NetworkPolicies admit such pods to the management APIs. */
export const CLIENT_LABELS = { 'svc-trust/client': 'true' };

const fromSecret = (name: string, key: string): object => ({
  name: key,
  valueFrom: { secretKeyRef: { name, key } },
});

/** It only waits. Programs are copied into it. */
export function businessSystemPod(
  images: Images,
  release: string,
  domain: string,
  hostAliases: object[],
): object {
  const container = {
    name: BUSINESS_SYSTEM,
    image: `${images.registry}/cli:${images.tag}`,
    imagePullPolicy: 'IfNotPresent',
    command: ['sleep', 'infinity'],
    env: [
      { name: 'DOMAIN', value: domain },
      { name: 'RELEASE', value: release },
      { name: 'NODE_EXTRA_CA_CERTS', value: '/ca/ca.crt' },
      ...['MANAGEMENT_API_KEYS', 'TRUST_LIST_API_KEYS', 'OPERATOR_TOKEN'].map((key) =>
        fromSecret('svc-trust', key),
      ),
      fromSecret(`${release}-issuer`, 'ISSUER_ID'),
      fromSecret(`${release}-trust-anchor`, 'TRUST_ANCHOR_DID'),
    ],
    volumeMounts: [{ name: 'ca', mountPath: '/ca' }],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  return {
    hostAliases,
    terminationGracePeriodSeconds: 0,
    automountServiceAccountToken: false,
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [container],
    volumes: [{ name: 'ca', configMap: { name: 'ca' } }],
  };
}
