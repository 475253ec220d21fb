import { pathId } from '@svc-trust/http';
import { Form } from '@svc-trust/web';
import type { RequestHandler } from 'express';
import { Membership } from '../members/membership';
import { t } from '../messages';
import { requiredText } from '../pages/forms';
import { redirectTo } from '../pages/notices';
import type { Portal } from '../portal';
import { APIS, sendApplicationPage, sendApplicationsPage, sendCredentialsPage } from './pages';

const subscriptionsIn = (form: Form): string[] => APIS.filter((api) => form.get(api) === api);

export function listApplications(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'viewer');
    sendApplicationsPage(res, membership, await portal.registry.applications(membership.partnerId));
  };
}

export function createApplication(portal: Portal): RequestHandler {
  const { registry, settings } = portal;
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'developer');
    const form = await Form.read(req, [requiredText('name', 'applications.noName')]);
    const subscriptions = subscriptionsIn(form);
    if (subscriptions.length === 0) form.errors.set('subscriptions', t('applications.noApi'));
    if (!form.isValid) {
      sendApplicationsPage(
        res.status(400),
        membership,
        await registry.applications(membership.partnerId),
        form,
      );
      return;
    }
    const credentials = await registry.createApplication(
      membership.partnerId,
      { name: form.get('name'), subscriptions },
      membership.person,
    );
    sendCredentialsPage(membership, credentials, settings);
  };
}

export function showApplication(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'developer');
    sendApplicationPage(
      res,
      membership,
      await portal.registry.application(membership.partnerId, pathId(req)),
    );
  };
}

export function changeSubscriptions(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'developer');
    await portal.registry.subscribe(
      membership.partnerId,
      pathId(req),
      subscriptionsIn(await Form.read(req, [])),
      membership.person,
    );
    redirectTo(res, membership.path('/applications'), 'subscribed');
  };
}

export function replaceCredentials(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'developer');
    sendCredentialsPage(
      membership,
      await portal.registry.replaceCredentials(membership.partnerId, pathId(req), membership.person),
      portal.settings,
    );
  };
}

export function deleteApplication(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'developer');
    await portal.registry.deleteApplication(membership.partnerId, pathId(req), membership.person);
    redirectTo(res, membership.path('/applications'), 'application-deleted');
  };
}
