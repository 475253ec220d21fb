import { expect, test } from '@jest/globals';
import { createStatusList, OPERATOR_TOKEN, useStack } from '@svc-trust/testing';

const stack = useStack();

test('every listing and its count use an index', async () => {
  const [registry, issuer, trustList, dispatcher] = await Promise.all([
    stack.registry(),
    stack.issuer(),
    stack.trustList(),
    stack.dispatcher(),
  ]);
  const portal = await stack.portal({ TRUST_LIST_URL: trustList.url });
  await createStatusList(issuer);
  const { partnerId, entryId, did, application } = issuer.identity;
  const listings = [
    [registry, '/management/api/audit', ['', `partner_id=${partnerId}`, `subject_id=${entryId}`]],
    [registry, '/management/api/partners'],
    [registry, `/management/api/partners/${partnerId}/applications`],
    [
      registry,
      `/api/v1/identifier/business-entities/${partnerId}/identifier-entries`,
      [''],
      application.access_token,
    ],
    [
      registry,
      `/api/v1/status/business-entities/${partnerId}/status-list-entries/`,
      [''],
      application.access_token,
    ],
    [issuer, '/management/api/status-list'],
    [issuer, '/management/api/credential-types'],
    [
      trustList,
      '/management/api/trust-statements',
      [
        '',
        'type=TrustStatementIdentityV1',
        `subject=${encodeURIComponent(did)}`,
        'active=true',
        'active=false',
      ],
    ],
    [trustList, `/api/v1/truststatements/${encodeURIComponent(did)}`, ['', 'filter_active=false']],
    [dispatcher, '/management/api/webhook-endpoints'],
    [
      dispatcher,
      '/management/api/webhook-deliveries',
      ['', 'state=failed', 'endpoint_id=settings', `event_id=${entryId}`],
    ],
    [portal, '/directory', ['', 'q=word']],
  ];

  await stack.db.command({ profile: 2 });
  for (const [{ api }, path, queries = [''], token = OPERATOR_TOKEN] of listings)
    for (const query of queries)
      await api.get(`${path}?${query}`).auth(token, { type: 'bearer' }).expect(200);
  await stack.db.command({ profile: 0 });

  // A listing sorts by age, and a count groups.
  const isListing = {
    $or: [
      { 'command.sort.createdAt': { $exists: true } },
      { 'command.pipeline.$group.n': { $exists: true } },
    ],
  };
  const reads = await stack.db.collection('system.profile').find(isListing).toArray();
  expect(reads.length).toBeGreaterThanOrEqual(40);
  const scans = reads.filter(({ planSummary }) => !/IXSCAN|COUNT_SCAN/.test(planSummary));
  expect(scans.map(({ command }) => command)).toEqual([]);
});
