import { readFileSync } from 'node:fs';
import { isMap, isNode, type Pair, parseDocument, type Scalar, type YAMLMap } from 'yaml';

const INTRODUCTION = `# svc-trust

<!-- Written by \`npm run generate\`, from values.yaml. -->

Trust infrastructure for verifiable credentials: a registry, an issuer, a verifier, a trust list, webhooks, a partner
portal and a sign-in service. It needs Kubernetes 1.30 or later, MongoDB, and for some services Redis and RabbitMQ.

\`\`\`bash
helm install svc charts/svc-trust -f your-values.yaml --wait --wait-for-jobs
helm test svc --logs
\`\`\`

[Deploying](../../docs/deploy.md) has the steps before that, and [k8s/values](../../k8s/values) complete examples.`;

type Member = Pair<Scalar<string>>;

/** The parser gives the comment above a map's first member to the map. */
function commentOf({ key }: Member, map: YAMLMap): string {
  const comment = key.commentBefore ?? (map.items[0]?.key === key ? map.commentBefore : undefined);
  return comment?.replace(/^ /gm, '') ?? '';
}

const cell = (text: string): string => text.replace(/\s*\n\s*/g, ' ').replace(/[|<]/g, '\\$&');

const isSection = (value: unknown): value is YAMLMap => isMap(value) && !value.flow;

function rowsOf(member: Member, path: string, comment: string): string[] {
  const { value } = member;
  if (!isSection(value)) {
    const json = JSON.stringify(isNode(value) ? value.toJSON() : value);
    return [`| \`${path}\` | \`${json}\` | ${cell(comment)} |`];
  }
  const below = (value.items as Member[]).flatMap((each) =>
    rowsOf(each, `${path}.${each.key.value}`, commentOf(each, value)),
  );
  return comment ? [`| \`${path}\` | | ${cell(comment)} |`, ...below] : below;
}

/** A comment with indented lines is a table of its own. */
const paragraph = (comment: string): string =>
  comment
    .replace(
      /(?:^ {2}.*\n?)+/gm,
      (lines) => `\n\`\`\`text\n${lines.replace(/^ {2}/gm, '').trimEnd()}\n\`\`\`\n\n`,
    )
    .replace(/<(?=\w+>)/g, '\\<');

export function chartReadme(): string {
  const values = parseDocument(readFileSync('charts/svc-trust/values.yaml', 'utf8')).contents as YAMLMap;
  const sections = (values.items as Member[]).map((member) => {
    const { key, value } = member;
    const heading = `## ${key.value}\n\n${paragraph(commentOf(member, values))}`;
    if (!isSection(value))
      return `${heading}\n\nDefault: \`${JSON.stringify(isNode(value) ? value.toJSON() : value)}\``;
    return `${heading}\n\n| Value | Default | Meaning |\n|---|---|---|\n${rowsOf(member, key.value, '').join('\n')}`;
  });
  return [INTRODUCTION, ...sections].join('\n\n');
}
