import { type KubernetesObject, listInCluster, Namespace, ownNamespaces } from './namespace';

export interface IngressController {
  className: string;
  /** As pods reach it. Undefined if it has no Service: the names must then resolve by themselves. */
  address: string | undefined;
  /** What `kubectl port-forward` takes to reach it. */
  service: string | undefined;
}

interface Service {
  metadata: { name: string; namespace: string };
  spec: { clusterIP: string; ports?: { port: number }[] };
}

// The chart's NetworkPolicies admit this namespace.
const traefik = new Namespace('traefik');

async function installTraefik(): Promise<void> {
  await traefik.claim();
  const chart = ['traefik', '--repo=https://traefik.github.io/charts'];
  // Helm's --wait would wait for a load balancer, which a local cluster does not have.
  await traefik.helm(['upgrade', '--install', 'traefik', ...chart]);
  await traefik.kubectl(['rollout', 'status', 'deployment/traefik', '--timeout=5m']);
}

async function findClass(): Promise<string | undefined> {
  const classes = await listInCluster('ingressclasses');
  const isDefault = ({ metadata }: KubernetesObject): boolean =>
    metadata.annotations?.['ingressclass.kubernetes.io/is-default-class'] === 'true';
  return (classes.find(isDefault) ?? classes[0])?.metadata.name;
}

/** The cluster's own, or else Traefik, which is then installed. */
export async function provideIngress(): Promise<IngressController> {
  const found = await findClass();
  if (!found) await installTraefik();
  const known = '--selector=app.kubernetes.io/name in (traefik,ingress-nginx)';
  const service = (await listInCluster<Service>('services', '--all-namespaces', known)).find(
    ({ metadata, spec }) =>
      !metadata.name.endsWith('-admission') && spec.ports?.some(({ port }) => port === 443),
  );
  return {
    className: found ?? 'traefik',
    address: process.env.CLUSTER_INGRESS_IP || service?.spec.clusterIP,
    service: service && `--namespace ${service.metadata.namespace} service/${service.metadata.name}`,
  };
}

/** Only one that an evaluation has installed, and only after the last of them. */
export async function removeIngress(): Promise<void> {
  if ((await ownNamespaces()).join() !== traefik.name) return;
  await traefik.helm(['uninstall', 'traefik', '--ignore-not-found']);
  await traefik.remove();
}
