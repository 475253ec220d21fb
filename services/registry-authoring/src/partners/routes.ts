import { randomUUID } from 'node:crypto';
import type { StorageCipher } from '@svc-trust/crypto';
import { findPage, invalidRequest, pageOf, PAGING, route, time, uuid } from '@svc-trust/http';
import { displayText, fields } from '@svc-trust/validation';
import * as z from 'zod';
import type { Registry } from '../registry';
import { type Partner, partnerInPath, placeOf } from './store';

export const PARTNERS = '/management/api/partners';

const email = z
  .string()
  .trim()
  .max(254)
  .regex(/^[^\s@]+@[^\s@]+$/, 'must be an e-mail address')
  .meta({ examples: ['it@example.org'] });

const newPartner = fields({ name: displayText, contact_email: email }).meta({ id: 'NewPartner' });
const partnerChange = fields({ name: displayText.optional(), contact_email: email.optional() }).meta({
  id: 'PartnerChange',
});
const shownPartner = z
  .object({ id: uuid, name: displayText, contact_email: email, created_at: time })
  .meta({ id: 'Partner' });
const PARTNER = { description: 'The partner', body: shownPartner };

function showPartner(
  { _id, profile, createdAt }: Partner,
  cipher: StorageCipher,
): z.output<typeof shownPartner> {
  return { id: _id, ...cipher.decrypt(profile, placeOf(_id)), created_at: createdAt };
}

export const createPartner = route(
  {
    id: 'createPartner',
    method: 'post',
    path: PARTNERS,
    summary: 'Register a partner',
    body: newPartner,
    answers: { 201: PARTNER },
  },
  async ({ partners, audit, cipher }: Registry, { res, body, answer }) => {
    const profile = await body();
    const _id = randomUUID();
    const partner: Partner = {
      _id,
      formatVersion: 1,
      profile: cipher.encrypt(profile, placeOf(_id)),
      entryCounts: { identifier: 0, status: 0 },
      createdAt: new Date(),
    };
    await audit.record(res, { action: 'partner.created', partnerId: _id, subjectId: _id }, () =>
      partners.insertOne(partner),
    );
    return answer(201, showPartner(partner, cipher));
  },
);

export const listPartners = route(
  {
    id: 'listPartners',
    method: 'get',
    path: PARTNERS,
    summary: 'List the partners',
    query: PAGING,
    answers: { 200: pageOf(shownPartner) },
  },
  async ({ partners, cipher }: Registry, { query, answer }) =>
    answer(200, await findPage(await query(), partners, {}, (partner) => showPartner(partner, cipher))),
);

export const getPartner = route(
  {
    id: 'getPartner',
    method: 'get',
    path: `${PARTNERS}/:partner`,
    summary: 'Read a partner',
    answers: { 200: PARTNER },
  },
  async ({ partners, cipher }: Registry, { req, answer }) =>
    answer(200, showPartner(await partnerInPath(partners, req), cipher)),
);

export const changePartner = route(
  {
    id: 'changePartner',
    method: 'patch',
    path: `${PARTNERS}/:partner`,
    summary: "Change a partner's contact. Its name never changes",
    body: partnerChange,
    answers: { 200: PARTNER },
  },
  async ({ partners, audit, cipher }: Registry, { req, res, body, answer }) => {
    const partner = await partnerInPath(partners, req);
    const { _id } = partner;
    const before = cipher.decrypt(partner.profile, placeOf(_id));
    const after = { ...before, ...(await body()) };
    if (after.name !== before.name)
      throw invalidRequest("name: a partner's name never changes; register a new partner");
    const profile = cipher.encrypt(after, placeOf(_id));
    await audit.record(res, { action: 'partner.changed', partnerId: _id, subjectId: _id }, () =>
      partners.updateOne({ _id }, { $set: { profile } }),
    );
    return answer(200, showPartner({ ...partner, profile }, cipher));
  },
);

/** The partner's DID logs and status lists stay readable: credentials in wallets depend on them. */
export const deletePartner = route(
  {
    id: 'deletePartner',
    method: 'delete',
    path: `${PARTNERS}/:partner`,
    summary: 'Delete a partner and its applications. Its DID logs and status lists stay readable',
    answers: { 204: { description: 'Deleted' } },
  },
  async ({ partners, applications, audit }: Registry, { req, res, answer }) => {
    const { _id } = await partnerInPath(partners, req);
    await audit.record(res, { action: 'partner.deleted', partnerId: _id, subjectId: _id }, async () => {
      await applications.deleteMany({ partnerId: _id });
      await partners.deleteOne({ _id });
    });
    return answer(204);
  },
);
