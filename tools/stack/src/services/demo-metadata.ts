import { join } from 'node:path';
import { ROOT } from '../paths';

/** What the demo shows of itself. The launcher's environment may replace these. */
export const DEMO_METADATA = {
  METADATA_CONFIG_FILE: join(ROOT, 'tools', 'stack', 'demo', 'issuer-metadata.json'),
  OPENID_CLIENT_METADATA_FILE: join(ROOT, 'tools', 'stack', 'demo', 'client-metadata.json'),
};

export const EU_TYPES_FILE = join(ROOT, 'tools', 'stack', 'demo', 'eu-types.json');
