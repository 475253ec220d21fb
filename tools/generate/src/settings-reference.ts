import { SERVICES } from '@svc-trust/stack';
import type { DescribedSetting, ServiceSettings } from './ask-services';
import { escapeCell, GENERATED } from './markdown';

function rowOf(name: string, { help, required, secret, default: value }: DescribedSetting): string {
  const presence = required ? 'required' : value === undefined ? '' : `\`${value}\``;
  return `| \`${name}\`${secret ? ' (secret)' : ''} | ${presence} | ${escapeCell(help)} |`;
}

/** Each setting stands once, under the services that have it alike. */
export function settingsReference(settings: ServiceSettings): string {
  const servicesByRow = new Map<string, string[]>();
  for (const service of SERVICES) {
    for (const [name, setting] of Object.entries(settings[service])) {
      const row = rowOf(name, setting);
      servicesByRow.set(row, [...(servicesByRow.get(row) ?? []), service]);
    }
  }
  const sections = new Map<string, string[]>();
  const add = (title: string, row: string): unknown =>
    sections.set(title, [...(sections.get(title) ?? []), row]);
  for (const title of ['All services', ...SERVICES]) sections.set(title, []);
  for (const [row, services] of servicesByRow) {
    if (services.length === SERVICES.length) add('All services', row);
    else for (const service of services) add(service, row);
  }
  return [
    '# Settings',
    `${GENERATED} from the services' own schemas. A secret \`X\` can also be given as a file, with\n\`X_FILE\`. [Running a service](running.md#settings) says how settings are read.`,
    ...[...sections].map(
      ([title, rows]) => `## ${title}\n\n| Setting | Default | Meaning |\n|-|-|-|\n${rows.join('\n')}`,
    ),
  ].join('\n\n');
}
