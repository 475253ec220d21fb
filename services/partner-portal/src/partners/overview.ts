import { type Html, html } from '@svc-trust/http';
import {
  confirmation,
  copyable,
  date,
  facts,
  Form,
  ignoreStatus,
  PageRefusal,
  textField,
} from '@svc-trust/web';
import type { RequestHandler, Response } from 'express';
import { Membership } from '../members/membership';
import { t } from '../messages';
import { postForm } from '../pages/forms';
import { redirectTo } from '../pages/notices';
import type { ParticipationState } from '../participation/store';
import type { Portal } from '../portal';

const VOUCHED_FOR: ParticipationState[] = ['APPROVING', 'APPROVED', 'WITHDRAWING'];

const STEPS = [
  ['/entries', 'publish.title', 'overview.publish'],
  ['/trust', 'overview.trust.title', 'overview.trust'],
  ['/applications', 'overview.application.title', 'overview.application'],
] as const;

/** Once something is published, others may depend on it, so a click is not enough. */
function deletion(res: Response, membership: Membership, published: number, form: Form): Html {
  const name = { name: 'name', label: t('label.name'), hint: t('delete.published', { count: published }) };
  const fields = [
    published > 0 && textField(form, name),
    html`<button class="danger">${t('delete.button')}</button>`,
  ];
  const consequence = t('delete.consequence', { members: membership.team.members.length });
  return html`<h2>${t('delete.heading')}</h2>
    ${confirmation(t('delete.summary'), consequence, postForm(res, membership.path('/delete'), fields), !form.isValid)}`;
}

async function sendOverview(
  { registry }: Portal,
  res: Response,
  membership: Membership,
  form: Form,
): Promise<void> {
  const { partnerId } = membership;
  // The operator may have deleted it, or a deletion may have been cut short.
  const partner = await registry.partner(partnerId).catch(ignoreStatus(404));
  const steps = STEPS.map(
    ([path, title, text]) =>
      html`<li>
        <strong><a href="${membership.path(path)}">${t(title)}</a></strong
        >${t(text)}
      </li>`,
  );
  const overview = partner
    ? html`${facts([
          [t('label.partnerId'), copyable('partner-id', t('label.partnerId'), partnerId)],
          [t('label.contact'), partner.contact_email],
          [t('overview.registered'), date(partner.created_at)],
        ])}
        <h2>${t('overview.start')}</h2>
        <ol class="steps">
          ${steps}
        </ol>`
    : html`<p class="notice waiting">${t('overview.gone')}</p>`;
  membership.sendPage('', {
    body: [
      overview,
      membership.may('admin') && deletion(res, membership, await registry.countPublished(partnerId), form),
    ],
  });
}

export function showOverview(portal: Portal): RequestHandler {
  return async (req, res) =>
    sendOverview(portal, res, await Membership.require(portal, req, res, 'viewer'), new Form());
}

export function deletePartner(portal: Portal): RequestHandler {
  const { registry, teams, participations } = portal;
  const refuseIfTrusted = async (partnerId: string): Promise<void> => {
    if (await participations.findOne({ partnerId, state: { $in: VOUCHED_FOR } }))
      throw new PageRefusal(400, 'invalid_request', t('delete.trusted'));
  };
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'admin');
    const { partnerId, partnerName, person } = membership;
    await refuseIfTrusted(partnerId);
    const form = await Form.read(req, []);
    if (form.get('name').trim() !== partnerName && (await registry.countPublished(partnerId)) > 0) {
      form.errors.set('name', t('delete.wrongName'));
      return sendOverview(portal, res.status(400), membership, form);
    }
    // Requests that were decided stay, as the operator's record.
    await participations.deleteMany({ partnerId, state: 'PENDING' });
    // An approval may have come in between.
    await refuseIfTrusted(partnerId);
    await registry.deletePartner(partnerId, person).catch(ignoreStatus(404));
    // Last, so that an admin can finish a deletion that was cut short.
    await teams.deleteOne({ _id: partnerId });
    redirectTo(res, '/', 'partner-deleted');
  };
}
