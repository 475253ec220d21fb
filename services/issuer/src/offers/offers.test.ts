import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  createOffer,
  createStatusList,
  eventually,
  expectRefusal,
  newSigner,
  offerBody,
  OFFERS,
  PERSON,
  publishedStatuses,
  times,
  useStack,
} from '@svc-trust/testing';
import { collect, IssuanceSession, readOffer } from '@svc-trust/wallet';

const stack = useStack();
let issuer, list;
beforeAll(async () => {
  issuer = await stack.issuer();
  list = (await createStatusList(issuer)).statusRegistryUrl;
});

const stored = ({ id }) => stack.db.collection('issuer_offers').findOne({ _id: id });
const read = async ({ id }) => (await issuer.api.get(`${OFFERS}/${id}`)).body;

/** Takes an offer to a phase through the public APIs. Only its expiry is hurried in the database. */
async function offerIn(phase, changes = { status_lists: [list] }) {
  const deferred = phase === 'DEFERRED' || phase === 'READY';
  const offer = await createOffer(issuer, { ...changes, credential_metadata: { deferred } });
  if (['ISSUED', 'SUSPENDED', 'REVOKED'].includes(phase)) await collect(offer.deeplink);
  if (deferred || phase === 'IN_PROGRESS') {
    const session = await IssuanceSession.start(await readOffer(offer.deeplink));
    const request = {
      credential_configuration_id: 'demo-id',
      proofs: { jwt: await session.proveKeys([newSigner()]) },
    };
    if (deferred) await session.request(session.offer.metadata.credential_endpoint, request);
  }
  if (['READY', 'SUSPENDED', 'REVOKED', 'CANCELLED'].includes(phase)) await offer.patch(phase).expect(200);
  if (phase === 'EXPIRED') await runOut(offer);
  expect(await offer.phase()).toBe(phase);
  return offer;
}

const runOut = ({ id }) =>
  stack.db.collection('issuer_offers').updateOne({ _id: id }, { $set: { expiresAt: new Date() } });

describe('the state table', () => {
  const COLUMNS = ['OFFERED', 'READY', 'ISSUED', 'SUSPENDED', 'REVOKED', 'CANCELLED'];
  // "=" repeats the present status, ">" moves, and "-" is refused.
  const TABLE = {
    OFFERED: '=--->>',
    IN_PROGRESS: '=--->>',
    DEFERRED: '=>-->>',
    READY: '-=-->>',
    ISSUED: '--=>>-',
    SUSPENDED: '-->=>-',
    REVOKED: '----=-',
    CANCELLED: '-----=',
    EXPIRED: '-----=',
  };

  test.each(
    Object.entries(TABLE).flatMap(([phase, row]) =>
      COLUMNS.map((status, column) => [phase, status, row[column]]),
    ),
  )('%s to %s: %s', async (phase, status, cell) => {
    const offer = await offerIn(phase);
    const answer = await offer.patch(status);
    const after = cell === '>' ? status : phase;
    const allowed = COLUMNS.filter((_, column) => TABLE[phase][column] === '>');
    if (cell === '-') {
      expectRefusal(answer, 400, 'invalid_transition');
      expect(answer.body.detail.split('allowed moves: ')[1].split(', ').sort()).toEqual(
        allowed.length > 0 ? allowed.sort() : ['none'],
      );
    } else expect(answer).toMatchObject({ status: 200, body: { id: offer.id, status, phase: after } });

    const { phase: present, issued, status_list } = await read(offer);
    expect(present).toBe(after);
    if (issued)
      expect(await publishedStatuses(list, status_list.indexes)).toEqual([
        { ISSUED: 0, REVOKED: 1, SUSPENDED: 2 }[after],
      ]);
  });

  test.each(['OFFERED', 'IN_PROGRESS', 'DEFERRED', 'READY'])(
    '%s expires unasked, which erases its subject data',
    async (phase) => {
      const offer = await offerIn(phase);
      expect(await stored(offer)).toHaveProperty('claims');
      await runOut(offer);
      await eventually(async () => expect(await stored(offer)).toMatchObject({ phase: 'EXPIRED' }));
      expect(await stored(offer)).not.toHaveProperty('claims');
      await issuer.api
        .get(`${OFFERS}/${offer.id}/status`)
        .expect(200, { status: 'CANCELLED', phase: 'EXPIRED' });
    },
  );

  test('suspension needs two bits, and revocation a status list', async () => {
    const oneBit = await offerIn('ISSUED', {
      status_lists: [(await createStatusList(issuer, 1)).statusRegistryUrl],
    });
    expectRefusal(
      await oneBit.patch('SUSPENDED'),
      400,
      'invalid_transition',
      /needs 2; allowed moves: REVOKED$/,
    );
    await oneBit.patch('revoked').expect(200);
    expectRefusal(
      await (await offerIn('ISSUED', {})).patch('REVOKED'),
      400,
      'invalid_transition',
      'without a status list',
    );
    expectRefusal(await oneBit.patch('EXPIRED'), 400, 'invalid_request', 'credentialStatus');
    expectRefusal(await issuer.api.get(`${OFFERS}/none/status`), 404, 'not_found');
  });

  test('a deferred offer without claims is ready once they are supplied', async () => {
    const offer = await offerIn('DEFERRED', { credential_subject_data: null });
    const supply = (claims, { id } = offer) => issuer.api.patch(`${OFFERS}/${id}`).send(claims);
    expectRefusal(await offer.patch('READY'), 400, 'invalid_transition', 'no claims yet');
    expectRefusal(await supply({ given_name: 'Sample' }), 400, 'invalid_request', 'family_name, birth_date');
    await supply(PERSON).expect(200, { id: offer.id, status: 'READY', phase: 'READY' });
    expectRefusal(await supply(PERSON, await offerIn('OFFERED')), 400, 'invalid_transition', 'OFFERED');
  });
});

test('subject data is encrypted at rest, never shown or logged, and erased when the offer ends', async () => {
  const [open, issued, cancelled] = [
    await offerIn('OFFERED'),
    await offerIn('ISSUED'),
    await offerIn('CANCELLED'),
  ];
  for (const secret of [PERSON.family_name, open.code]) {
    expect(JSON.stringify([await stored(open), await read(open)]) + issuer.log()).not.toContain(secret);
  }
  for (const offer of [issued, cancelled]) expect(await stored(offer)).not.toHaveProperty('claims');
});

test.each(
  [
    [{ metadata_credential_supported_id: ['constructor'] }, 'the type "constructor" is unknown'],
    [{ credential_subject_data: { ...PERSON, birth_date: null } }, 'mandatory claims birth_date'],
    [{ credential_subject_data: { ...PERSON, status: 'gold' } }, '"status" is reserved'],
    [{ credential_subject_data: { ...PERSON, address: { _sd: [] } } }, '"address._sd"'],
    [{ credential_subject_data: { ...PERSON, many: Array(997).fill(0) } }, 'limit of 1000 disclosures'],
    [
      { credential_subject_data: { ...PERSON, number: 2 ** 53 + 2 } },
      '"number" is too large for a JSON number',
    ],
    [
      { credential_subject_data: { ...PERSON, note: '\ud83d' } },
      '"note" has half of a UTF-16 surrogate pair',
    ],
    [
      { credential_valid_from: '2099-01-01T00:00:00.1Z', credential_valid_until: '2099-01-01T00:00:00.9Z' },
      'after credential_valid_from',
    ],
    [{ credential_valid_until: '9999-12-31T23:59:59-05:00' }, 'up to the year 9999'],
    [{ credential_subject_data: undefined }, 'credential_subject_data'],
    [
      { credential_valid_from: '2099-01-02T00:00:00Z', credential_valid_until: '2099-01-01T00:00:00Z' },
      'must be after',
    ],
    [{ credential_valid_until: '2020-01-01T00:00:00Z' }, 'in the past'],
    [{ credential_valid_from: '2099-01-02T00:00:00' }, 'ambiguous'],
    [{ status_lists: ['https://h.example/1.jwt'] }, 'status_lists[0]: "https://h.example/1.jwt" is unknown'],
    [{ statusLists: [] }, 'nearest known one is status_lists'],
    [{ offer_validity_seconds: -1 }, 'offer_validity_seconds'],
    [{ configuration_override: { key_id: 'none' } }, 'key_id'],
  ].map(([changes, cause]) => [cause, changes]),
)('an offer is refused: %s', async (cause, changes) => {
  expectRefusal(await issuer.api.post(OFFERS).send(offerBody(changes)), 400, 'invalid_request', cause);
});

test('an offer lasts as long as it says', async () => {
  const { created_at, offer_expires_at } = await read(
    await createOffer(issuer, { offer_validity_seconds: 77 }),
  );
  expect(Date.parse(offer_expires_at) - Date.parse(created_at)).toBe(77_000);
});

test('an Idempotency-Key makes retries, even concurrent ones, one offer', async () => {
  const { id, statusRegistryUrl } = await createStatusList(issuer);
  const post = (changes) =>
    issuer.api
      .post(OFFERS)
      .set('idempotency-key', 'order-1')
      .send(
        offerBody({
          tx_code: {},
          status_lists: [statusRegistryUrl],
          credential_valid_until: '2099-01-01T00:00:00Z',
          ...changes,
        }),
      );
  const answers = [...(await times(8, () => post())), await post()];
  expect(new Set(answers.map(({ status, text }) => `${status} ${text}`))).toEqual(
    new Set([`200 ${answers[0].text}`]),
  );
  expectRefusal(
    await post({ credential_valid_until: '2098-01-01T00:00:00Z' }),
    422,
    'idempotency_key_reused',
  );
  expect(await stack.db.collection('issuer_offers').countDocuments({ idempotency: { $exists: true } })).toBe(
    1,
  );
  expect((await issuer.api.get(`/management/api/status-list/${id}`)).body.nextFreeIndex).toBe(1);
});

describe('status lists', () => {
  test('a new list is published empty, and counts the entries handed out', async () => {
    const created = await createStatusList(issuer, 2, 100_000);
    expect(created).toEqual({
      id: expect.any(String),
      statusRegistryUrl: expect.stringMatching(/\.jwt$/),
      type: 'TOKEN_STATUS_LIST',
      closed: false,
      maxListEntries: 100_000,
      remainingListEntries: 100_000,
      nextFreeIndex: 0,
      version: '1.0',
      config: { purpose: 'revocation', bits: 2 },
    });
    expect(await publishedStatuses(created.statusRegistryUrl, [0, 99_999])).toEqual([0, 0]);
    await createOffer(issuer, { status_lists: [created.statusRegistryUrl] });
    await issuer.api
      .get(`/management/api/status-list/${created.id}`)
      .expect(200, { ...created, nextFreeIndex: 1, remainingListEntries: 99_999 });
    expect(await issuer.metric(`svc_status_list_entries_left{list="${created.id}"`)).toBe(99_999);
  });

  test.each([
    [100_001, 2, 'limit of 200000'],
    [200_001, 1, 'limit of 200000'],
    [10, 3, 'config.bits'],
    [0, 1, 'maxLength'],
  ])('%d entries of %d bits are refused', async (maxLength, bits, cause) => {
    expectRefusal(
      await issuer.api.post('/management/api/status-list').send({ maxLength, config: { bits } }),
      400,
      'invalid_request',
      cause,
    );
  });

  test('lists are tried in order, a batch shrinks to what is left, and a full list is refused', async () => {
    const [first, second] = [await createStatusList(issuer, 1, 1), await createStatusList(issuer, 8, 3)].map(
      ({ statusRegistryUrl }) => statusRegistryUrl,
    );
    const both = { status_lists: [first, second] };
    expect((await read(await createOffer(issuer, both))).status_list).toMatchObject({
      uri: first,
      indexes: [0],
    });
    const offer = await createOffer(issuer, both);
    expect(await collect(offer.deeplink, { count: 5 })).toHaveLength(3);
    expect((await read(offer)).status_list).toMatchObject({
      uri: second,
      indexes: expect.arrayContaining([0, 1, 2]),
    });
    expectRefusal(await issuer.api.post(OFFERS).send(offerBody(both)), 400, 'invalid_request', 'full');
  });

  test('the last entry of the largest list takes the same one operation as the first', async () => {
    const { id, statusRegistryUrl } = await createStatusList(issuer, 1, 200_000);
    await stack.db.command({ profile: 2 });
    await createOffer(issuer, { status_lists: [statusRegistryUrl] });
    await stack.db.collection('issuer_status_lists').updateOne({ _id: id }, { $set: { allocated: 199_999 } });
    await createOffer(issuer, { status_lists: [statusRegistryUrl] });
    await stack.db.command({ profile: 0 });
    const operations = await stack.db
      .collection('system.profile')
      .find({ appName: 'issuer', ns: /issuer_status_lists$/ })
      .toArray();
    expect(operations).toMatchObject([{ docsExamined: 1 }, { docsExamined: 1 }]);
  });
});
