import { ApiClient } from '@svc-trust/client';
import { ISSUANCE_STATEMENT, METADATA_STATEMENT } from '@svc-trust/credentials';
import type { RunningServices } from '../services/start-services';

export const DEMO_VCT = 'demo-id-v1';

interface StatusList {
  statusRegistryUrl: string;
  remainingListEntries: number;
  config: { purpose: string };
}

/** Has the anchor say who the issuer is and what it may issue, unless it has said so in an earlier run. */
export async function vouchForIssuer({ urls, identities }: RunningServices): Promise<string[]> {
  const statements = new ApiClient(`${urls['trust-list']}/management/api/trust-statements`);
  const subject = identities.issuer.did;
  const wanted = [
    { type: METADATA_STATEMENT, claims: { orgName: { en: 'Demo Issuer' }, prefLang: 'en' } },
    { type: ISSUANCE_STATEMENT, claims: { canIssue: DEMO_VCT } },
  ];
  const query = new URLSearchParams({ subject, active: 'true', size: '200' }).toString();
  const { content } = await statements.json<{ content: typeof wanted }>('GET', `?${query}`);
  const describe = ({ type, claims }: (typeof wanted)[number]): string => `${type} ${JSON.stringify(claims)}`;
  for (const statement of wanted) {
    if (!content.map(describe).includes(describe(statement)))
      await statements.json('POST', '', { subject, ...statement });
  }
  return wanted.map(describe);
}

/** The URL of the demo's status list. */
export async function provideStatusList({ urls, identities }: RunningServices): Promise<string> {
  const lists = new ApiClient(`${urls.issuer}/management/api/status-list`);
  const purpose = `demo ${identities.issuer.partnerId}`;
  const { content } = await lists.json<{ content: StatusList[] }>('GET', '?size=200');
  const list =
    content.find(
      ({ config, remainingListEntries }) => config.purpose === purpose && remainingListEntries > 0,
    ) ??
    (await lists.json<StatusList>('POST', '', {
      type: 'TOKEN_STATUS_LIST',
      maxLength: 100_000,
      config: { bits: 2, purpose },
    }));
  return list.statusRegistryUrl;
}
