// Writes the files that follow from others. With --check it writes nothing, and fails if one of them is stale.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { alertReference } from './alert-reference';
import { apiReference } from './api-reference';
import { readOpenApiDocuments, readServiceSettings } from './ask-services';
import { chartReadme } from './chart-readme';
import { chartSchema } from './chart-schema';
import { clientOperations, clientTypes } from './client';
import { commandReference } from './command-reference';
import { settingsReference } from './settings-reference';

const settings = await readServiceSettings();
const documents = await readOpenApiDocuments();
const files = {
  ...Object.fromEntries(
    Object.entries(documents).map(([service, document]) => [
      `services/${service}/openapi.json`,
      JSON.stringify(document),
    ]),
  ),
  'libs/client/src/api/generated/types.ts': await clientTypes(documents),
  'libs/client/src/api/generated/operations.ts': clientOperations(documents),
  'charts/svc-trust/values.schema.json': JSON.stringify(chartSchema(settings)),
  'charts/svc-trust/README.md': chartReadme(),
  'docs/settings.md': settingsReference(settings),
  'docs/api.md': apiReference(documents),
  'docs/commands.md': commandReference(),
  'docs/alerts.md': alertReference(),
};

for (const [filepath, text] of Object.entries(files)) {
  const wanted = await format(text, { ...(await resolveConfig(filepath)), filepath });
  if (existsSync(filepath) && readFileSync(filepath, 'utf8') === wanted) continue;
  if (process.argv.includes('--check')) {
    console.error(`${filepath} is stale. Run \`npm run generate\`.`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(filepath), { recursive: true });
    writeFileSync(filepath, wanted);
    console.log(`Wrote ${filepath}`);
  }
}
