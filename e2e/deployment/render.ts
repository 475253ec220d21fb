import { runProgram } from '@svc-trust/testing';
import { parseAllDocuments } from 'yaml';

export const objectsOf = (yaml) => parseAllDocuments(yaml).flatMap((document) => document.toJS() ?? []);

/** Renders the chart with one of the example files, and these values over it. */
export function render(example, values = {}, release = 'svc') {
  const args = [
    'template',
    release,
    'charts/svc-trust',
    '--namespace=trust',
    `--values=k8s/values/${example}.yaml`,
    '--values=-',
  ];
  const { status, stdout, stderr } = runProgram('helm', args, { input: JSON.stringify(values) });
  if (status !== 0) throw new Error(stderr);
  const objects = objectsOf(stdout);
  const all = (kind) => objects.filter((object) => object.kind === kind);
  const one = (kind, service) => all(kind).find(({ metadata }) => metadata.name === `${release}-${service}`);
  const pod = (service) => one('Deployment', service).spec.template;
  const env = (service) =>
    Object.fromEntries(
      pod(service).spec.containers[0].env.map(({ name, value, valueFrom }) => [
        name,
        value ?? valueFrom.secretKeyRef,
      ]),
    );
  return { objects, all, one, pod, env };
}
