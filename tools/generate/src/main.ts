// Writes the files that follow from others. With --check it writes nothing, and fails if one of them is stale.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { chartSchema } from './chart-schema';
import { readServiceSettings } from './service-settings';
import { settingsReference } from './settings-reference';

const settings = await readServiceSettings();
const files = {
  'charts/svc-trust/values.schema.json': JSON.stringify(chartSchema(settings)),
  'docs/settings.md': settingsReference(settings),
};

for (const [filepath, text] of Object.entries(files)) {
  const wanted = await format(text, { ...(await resolveConfig(filepath)), filepath });
  if (existsSync(filepath) && readFileSync(filepath, 'utf8') === wanted) continue;
  if (process.argv.includes('--check')) {
    console.error(`${filepath} is stale. Run \`npm run generate\`.`);
    process.exitCode = 1;
  } else {
    writeFileSync(filepath, wanted);
    console.log(`Wrote ${filepath}`);
  }
}
