import { randomUUID } from 'node:crypto';
import type { StorageCipher } from '@svc-trust/crypto';
import { findPage, invalidRequest, readJson } from '@svc-trust/http';
import { displayText, fields } from '@svc-trust/validation';
import type { RequestHandler } from 'express';
import * as z from 'zod';
import type { Registry } from '../registry';
import { type Partner, partnerInPath } from './store';

const email = z
  .string()
  .trim()
  .max(254)
  .regex(/^[^\s@]+@[^\s@]+$/, 'must be an e-mail address');

const newPartner = fields({ name: displayText, contact_email: email });
const partnerChange = fields({ name: displayText.optional(), contact_email: email.optional() });

const placeOf = (id: string): string => `partner ${id} profile`;

function showPartner({ _id, profile, createdAt }: Partner, cipher: StorageCipher): object {
  return { id: _id, ...cipher.decrypt(profile, placeOf(_id)), created_at: createdAt };
}

export function createPartner({ partners, audit, cipher }: Registry): RequestHandler {
  return async (req, res) => {
    const profile = await readJson(req, newPartner);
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
    res.status(201).json(showPartner(partner, cipher));
  };
}

export function listPartners({ partners, cipher }: Registry): RequestHandler {
  return async (req, res) => {
    res.json(await findPage(req, partners, {}, (partner) => showPartner(partner, cipher)));
  };
}

export function getPartner({ partners, cipher }: Registry): RequestHandler {
  return async (req, res) => {
    res.json(showPartner(await partnerInPath(partners, req), cipher));
  };
}

export function changePartner({ partners, audit, cipher }: Registry): RequestHandler {
  return async (req, res) => {
    const partner = await partnerInPath(partners, req);
    const { _id } = partner;
    const before = cipher.decrypt(partner.profile, placeOf(_id));
    const after = { ...before, ...(await readJson(req, partnerChange)) };
    if (after.name !== before.name)
      throw invalidRequest("name: a partner's name never changes; register a new partner");
    const profile = cipher.encrypt(after, placeOf(_id));
    await audit.record(res, { action: 'partner.changed', partnerId: _id, subjectId: _id }, () =>
      partners.updateOne({ _id }, { $set: { profile } }),
    );
    res.json(showPartner({ ...partner, profile }, cipher));
  };
}

/** The partner's DID logs and status lists stay readable: credentials in wallets depend on them. */
export function deletePartner({ partners, applications, audit }: Registry): RequestHandler {
  return async (req, res) => {
    const { _id } = await partnerInPath(partners, req);
    await audit.record(res, { action: 'partner.deleted', partnerId: _id, subjectId: _id }, async () => {
      await applications.deleteMany({ partnerId: _id });
      await partners.deleteOne({ _id });
    });
    res.status(204).end();
  };
}
