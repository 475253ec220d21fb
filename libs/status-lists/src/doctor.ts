import { describeAnswer, objectIn, requestTokens } from '@svc-trust/http';
import { type DoctorContext, type Finding, MAX_CHECKED_BYTES, runCheck } from '@svc-trust/service';
import { credentialsIn, statusEntriesUrl, type StatusListValues } from './settings';

/** It uses client credentials, so the refresh token that the service holds stays unspent. */
export async function checkRegistryAccess({
  settings,
  fetch,
}: Pick<DoctorContext, 'fetch'> & { settings: StatusListValues }): Promise<Finding[]> {
  let token: unknown;
  const credentials = await runCheck(
    'registry credentials',
    'Check SVC_STATUS_REGISTRY_TOKEN_URL, _CUSTOMER_KEY and _CUSTOMER_SECRET. The portal makes new credentials.',
    async () => {
      const answer = await requestTokens(fetch, credentialsIn(settings), {
        grant_type: 'client_credentials',
      });
      token = objectIn(answer).access_token;
      if (typeof token !== 'string')
        throw new Error(`the token URL gives no token (${describeAnswer(answer)})`);
      return 'they get a token';
    },
  );
  if (!credentials.ok) return [credentials];
  const api = await runCheck(
    'status API',
    'Check SVC_STATUS_REGISTRY_API_URL and SVC_PARTNER_ID, and that the application is subscribed to the status API.',
    async () => {
      const answer = await fetch(`${statusEntriesUrl(settings)}?size=1`, {
        headers: { authorization: `Bearer ${String(token)}` },
        maxBytes: MAX_CHECKED_BYTES,
      });
      if (!objectIn(answer).content) throw new Error(`it lists no entries (${describeAnswer(answer)})`);
      return "it takes the token for this partner's lists";
    },
  );
  return [credentials, api];
}
