import { randomUUID } from 'node:crypto';
import { randomToken, sha256 } from '@svc-trust/crypto';
import { findPage, notFound, pathId, readJson } from '@svc-trust/http';
import { displayText, fields } from '@svc-trust/validation';
import type { Request, RequestHandler } from 'express';
import * as z from 'zod';
import type { AuditedChange } from '../audit/audit-trail';
import { partnerInPath } from '../partners/store';
import type { Registry } from '../registry';
import { mintTokens } from '../tokens/store';
import { type Api, APIS, type Application, type Subscriptions } from './store';

const apis = z.array(z.enum(APIS));
const newApplication = fields({ name: displayText, subscriptions: apis.min(1) });
const applicationChange = fields({ name: displayText.optional(), subscriptions: apis.optional() });

function showApplication({ _id, partnerId, name, subscriptions, createdAt }: Application): object {
  return {
    id: _id,
    partner_id: partnerId,
    name,
    subscriptions: Object.keys(subscriptions),
    created_at: createdAt,
  };
}

function subscribe(wanted: readonly Api[], held: Subscriptions = {}): Subscriptions {
  return Object.fromEntries(
    APIS.filter((api) => wanted.includes(api)).map((api) => [api, held[api] ?? randomToken(9)]),
  );
}

function audited(action: string, { _id, partnerId, subscriptions }: Application): AuditedChange {
  return {
    action: `application.${action}`,
    partnerId,
    subjectId: _id,
    details: { subscriptions: Object.keys(subscriptions) },
  };
}

async function applicationInPath({ applications }: Registry, req: Request): Promise<Application> {
  const application = await applications.findOne({ _id: pathId(req), partnerId: pathId(req, 'partner') });
  if (!application) throw notFound('application', pathId(req));
  return application;
}

/** The tokens belong to the new customer key, so they work once the application is stored with it. */
async function withNewCredentials(
  registry: Registry,
  base: Omit<Application, 'customerKey' | 'customerSecretHash'>,
): Promise<{ application: Application; answer: object }> {
  const secret = randomToken();
  const application = { ...base, customerKey: randomUUID(), customerSecretHash: sha256(secret) };
  const { accessToken, refreshToken } = await mintTokens(registry.tokens, application, registry.settings);
  const answer = {
    ...showApplication(application),
    customer_key: application.customerKey,
    customer_secret: secret,
    bootstrap_refresh_token: refreshToken,
    access_token: accessToken,
  };
  return { application, answer };
}

export function createApplication(registry: Registry): RequestHandler {
  return async (req, res) => {
    const partner = await partnerInPath(registry.partners, req);
    const { name, subscriptions } = await readJson(req, newApplication);
    const { application, answer } = await withNewCredentials(registry, {
      _id: randomUUID(),
      formatVersion: 1,
      partnerId: partner._id,
      name,
      subscriptions: subscribe(subscriptions),
      createdAt: new Date(),
    });
    await registry.audit.record(res, audited('created', application), () =>
      registry.applications.insertOne(application),
    );
    res.status(201).json(answer);
  };
}

export function replaceCredentials(registry: Registry): RequestHandler {
  return async (req, res) => {
    const { application, answer } = await withNewCredentials(
      registry,
      await applicationInPath(registry, req),
    );
    const { _id, customerKey, customerSecretHash } = application;
    await registry.audit.record(res, audited('credentials_replaced', application), () =>
      registry.applications.updateOne({ _id }, { $set: { customerKey, customerSecretHash } }),
    );
    res.status(201).json(answer);
  };
}

export function listApplications({ partners, applications }: Registry): RequestHandler {
  return async (req, res) => {
    const partner = await partnerInPath(partners, req);
    res.json(await findPage(req, applications, { partnerId: partner._id }, showApplication));
  };
}

export function getApplication(registry: Registry): RequestHandler {
  return async (req, res) => {
    res.json(showApplication(await applicationInPath(registry, req)));
  };
}

export function changeApplication(registry: Registry): RequestHandler {
  return async (req, res) => {
    const { name, subscriptions } = await readJson(req, applicationChange);
    const before = await applicationInPath(registry, req);
    const change = {
      ...(name !== undefined && { name }),
      ...(subscriptions && { subscriptions: subscribe(subscriptions, before.subscriptions) }),
    };
    const after = { ...before, ...change };
    await registry.audit.record(res, audited('changed', after), () =>
      registry.applications.updateOne({ _id: before._id }, { $set: change }),
    );
    res.json(showApplication(after));
  };
}

export function deleteApplication(registry: Registry): RequestHandler {
  return async (req, res) => {
    const application = await applicationInPath(registry, req);
    await registry.audit.record(res, audited('deleted', application), () =>
      registry.applications.deleteOne({ _id: application._id }),
    );
    res.status(204).end();
  };
}
