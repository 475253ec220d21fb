import { randomUUID } from 'node:crypto';
import { randomToken, sha256 } from '@svc-trust/crypto';
import { findPage, notFound, pageOf, PAGING, pathId, route } from '@svc-trust/http';
import type { Request } from 'express';
import type * as z from 'zod';
import type { AuditedChange } from '../audit/audit-trail';
import { PARTNERS } from '../partners/routes';
import { partnerInPath } from '../partners/store';
import type { Registry } from '../registry';
import { mintTokens } from '../tokens/store';
import { applicationChange, applicationWithCredentials, newApplication, shownApplication } from './schemas';
import { APIS, type Application, type AuthoringApi, type Subscriptions } from './store';

const APPLICATIONS = `${PARTNERS}/:partner/applications`;
const APPLICATION = { description: 'The application', body: shownApplication };
const WITH_CREDENTIALS = {
  description: 'The application. Its credentials are shown once',
  body: applicationWithCredentials,
};

function showApplication({
  _id,
  partnerId,
  name,
  subscriptions,
  createdAt,
}: Application): z.output<typeof shownApplication> {
  return {
    id: _id,
    partner_id: partnerId,
    name,
    subscriptions: APIS.filter((api) => api in subscriptions),
    created_at: createdAt,
  };
}

function subscribe(wanted: readonly AuthoringApi[], held: Subscriptions = {}): Subscriptions {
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
): Promise<{ application: Application; shown: z.output<typeof applicationWithCredentials> }> {
  const secret = randomToken();
  const application = { ...base, customerKey: randomUUID(), customerSecretHash: sha256(secret) };
  const { accessToken, refreshToken } = await mintTokens(registry.tokens, application, registry.settings);
  const shown = {
    ...showApplication(application),
    customer_key: application.customerKey,
    customer_secret: secret,
    bootstrap_refresh_token: refreshToken,
    access_token: accessToken,
  };
  return { application, shown };
}

export const createApplication = route(
  {
    id: 'createApplication',
    method: 'post',
    path: APPLICATIONS,
    summary: 'Register an application of a partner',
    body: newApplication,
    answers: { 201: WITH_CREDENTIALS },
  },
  async (registry: Registry, { req, res, body, answer }) => {
    const partner = await partnerInPath(registry.partners, req);
    const { name, subscriptions } = await body();
    const { application, shown } = await withNewCredentials(registry, {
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
    return answer(201, shown);
  },
);

export const replaceCredentials = route(
  {
    id: 'replaceCredentials',
    method: 'post',
    path: `${APPLICATIONS}/:id/credentials`,
    summary: 'Make new credentials, which ends the former ones',
    answers: { 201: WITH_CREDENTIALS },
  },
  async (registry: Registry, { req, res, answer }) => {
    const { application, shown } = await withNewCredentials(registry, await applicationInPath(registry, req));
    const { _id, customerKey, customerSecretHash } = application;
    await registry.audit.record(res, audited('credentials_replaced', application), () =>
      registry.applications.updateOne({ _id }, { $set: { customerKey, customerSecretHash } }),
    );
    return answer(201, shown);
  },
);

export const listApplications = route(
  {
    id: 'listApplications',
    method: 'get',
    path: APPLICATIONS,
    summary: "List a partner's applications",
    query: PAGING,
    answers: { 200: pageOf(shownApplication) },
  },
  async ({ partners, applications }: Registry, { req, query, answer }) => {
    const partner = await partnerInPath(partners, req);
    return answer(
      200,
      await findPage(await query(), applications, { partnerId: partner._id }, showApplication),
    );
  },
);

export const getApplication = route(
  {
    id: 'getApplication',
    method: 'get',
    path: `${APPLICATIONS}/:id`,
    summary: 'Read an application',
    answers: { 200: APPLICATION },
  },
  async (registry: Registry, { req, answer }) =>
    answer(200, showApplication(await applicationInPath(registry, req))),
);

export const changeApplication = route(
  {
    id: 'changeApplication',
    method: 'patch',
    path: `${APPLICATIONS}/:id`,
    summary: "Change an application's name or subscriptions",
    body: applicationChange,
    answers: { 200: APPLICATION },
  },
  async (registry: Registry, { req, res, body, answer }) => {
    const { name, subscriptions } = await body();
    const before = await applicationInPath(registry, req);
    const change = {
      ...(name !== undefined && { name }),
      ...(subscriptions && { subscriptions: subscribe(subscriptions, before.subscriptions) }),
    };
    const after = { ...before, ...change };
    await registry.audit.record(res, audited('changed', after), () =>
      registry.applications.updateOne({ _id: before._id }, { $set: change }),
    );
    return answer(200, showApplication(after));
  },
);

export const deleteApplication = route(
  {
    id: 'deleteApplication',
    method: 'delete',
    path: `${APPLICATIONS}/:id`,
    summary: 'Delete an application, which ends its tokens',
    answers: { 204: { description: 'Deleted' } },
  },
  async (registry: Registry, { req, res, answer }) => {
    const application = await applicationInPath(registry, req);
    await registry.audit.record(res, audited('deleted', application), () =>
      registry.applications.deleteOne({ _id: application._id }),
    );
    return answer(204);
  },
);
