// Builds the images, and puts them straight into each node's containerd, so that no image registry is needed.
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { listInCluster } from './namespace';
import { inTemporaryFolder, run } from './run';

export interface Images {
  registry: string;
  tag: string;
}

interface Node {
  metadata: { name: string };
  spec: { providerID?: string };
  status: { addresses: { address: string }[] };
}

const REGISTRY = 'localhost/svc-trust';

const builder = (): string => process.env.BUILDER || 'docker';

/** Those of CLUSTER_IMAGES, which the cluster can pull. */
export function givenImages(): Images | undefined {
  const { CLUSTER_IMAGES: registry, CLUSTER_IMAGE_TAG: tag } = process.env;
  if (registry && !tag) throw new Error('CLUSTER_IMAGES needs CLUSTER_IMAGE_TAG.');
  return registry && tag ? { registry, tag } : undefined;
}

/** The command that reaches a node's containerd. */
export function ctrOf({ metadata: { name }, spec: { providerID = '' }, status }: Node): string[] {
  const ctr = ['ctr', '--namespace=k8s.io'];
  const isK3s = providerID.startsWith('k3s://');
  // The nodes of kind and k3d are containers.
  const engine =
    /^kind:\/\/(docker|podman)\//.exec(providerID)?.[1] ?? (isK3s && name.startsWith('k3d-') && 'docker');
  if (engine) return [engine, 'exec', '--interactive', name, ...ctr];
  const here = Object.values(networkInterfaces()).flatMap((each = []) => each.map(({ address }) => address));
  if (status.addresses.some(({ address }) => here.includes(address))) return isK3s ? ['k3s', ...ctr] : ctr;
  throw new Error(
    `The node ${name} is not of kind or k3d, and not this machine, so no image can be loaded into it. ` +
      'Check `kubectl config current-context`, or push the images and set CLUSTER_IMAGES and CLUSTER_IMAGE_TAG.',
  );
}

const ctrOfEachNode = async (): Promise<string[][]> => (await listInCluster<Node>('nodes')).map(ctrOf);

/** One archive holds the base layers once. Loading each image by itself takes minutes. */
async function save(images: string[], folder: string): Promise<string> {
  const archive = join(folder, 'images.tar');
  if (builder() === 'buildah') {
    const layout = join(folder, 'layout');
    for (const image of images)
      await run('buildah', ['push', '--disable-compression', image, `oci:${layout}:${image}`]);
    await run('tar', ['-C', layout, '-cf', archive, '.']);
  } else {
    const options = builder() === 'podman' ? ['--multi-image-archive'] : [];
    await run(builder(), ['save', ...options, `--output=${archive}`, ...images]);
  }
  return archive;
}

/** Builds those of a checkout, which is this one unless another is named. */
export async function buildAndLoad(tag: string, checkout = '.'): Promise<Images> {
  const nodes = await ctrOfEachNode();
  await run(builder(), ['--version']);
  const images = (await run(`${checkout}/docker/build`, [REGISTRY, tag])).trim().split('\n');
  await inTemporaryFolder(async (folder) => {
    const archive = await save(images, folder);
    for (const ctr of nodes) await run('sh', ['-c', '"$@" images import - <"$0"', archive, ...ctr]);
  });
  return { registry: REGISTRY, tag };
}

/** From the nodes and from the builder, which keeps its cache of layers. */
export async function removeImages(tag: string): Promise<void> {
  const ours = (list: string): string[] =>
    list.split('\n').filter((name) => name.startsWith(`${REGISTRY}/`) && name.endsWith(`:${tag}`));
  for (const [command = '', ...ctr] of await ctrOfEachNode()) {
    const loaded = ours(await run(command, [...ctr, 'images', 'list', '--quiet']));
    if (loaded.length > 0) await run(command, [...ctr, 'images', 'remove', ...loaded]);
  }
  const name = builder() === 'buildah' ? '{{.Name}}' : '{{.Repository}}';
  const built = ours(await run(builder(), ['images', `--format=${name}:{{.Tag}}`]));
  const keepCache = builder() === 'buildah' ? [] : ['--no-prune'];
  if (built.length > 0) await run(builder(), ['rmi', ...keepCache, ...built]);
}
