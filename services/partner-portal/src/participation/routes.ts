import { randomUUID } from 'node:crypto';
import { insertedUnlessPresent } from '@svc-trust/stores';
import { Form } from '@svc-trust/web';
import type { RequestHandler } from 'express';
import { Membership } from '../members/membership';
import { t } from '../messages';
import { emailAddress, oneOf, optionalText } from '../pages/forms';
import { redirectTo } from '../pages/notices';
import type { Portal } from '../portal';
import { applicantPlace, type Language, LANGUAGES, nameOf, searchable } from './store';
import { sendTrustPage } from './trust-page';
import { languageName } from './views';

const requestFields = [
  emailAddress('contact_email'),
  oneOf('language', LANGUAGES, 'trust.chooseLanguage'),
  ...LANGUAGES.map((tag) => optionalText(`name_${tag}`)),
];

export function showTrust(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'viewer');
    await sendTrustPage(portal, res, membership, new Form({ contact_email: membership.person.email }));
  };
}

export function applyForTrust(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'admin');
    const form = await Form.read(req, requestFields);
    if (!(await portal.registry.activeDids(membership.partnerId)).includes(form.get('did'))) {
      form.errors.set('did', t('trust.chooseDid'));
    }
    const preferred = LANGUAGES.find((tag) => tag === form.get('language'));
    if (preferred && form.get(`name_${preferred}`) === '') {
      form.errors.set(`name_${preferred}`, t('trust.noName', { language: languageName(preferred) }));
    }
    if (form.isValid) await storeRequest(portal, membership, form);
    if (form.isValid) redirectTo(res, membership.path('/trust'), 'applied');
    else await sendTrustPage(portal, res.status(400), membership, form);
  };
}

/** If the DID has a live request, that becomes an error of the form. */
async function storeRequest(
  { participations, cipher }: Portal,
  { partnerId, partnerName }: Membership,
  form: Form,
): Promise<void> {
  const [_id, did] = [randomUUID(), form.get('did')];
  const names = Object.fromEntries(
    LANGUAGES.map((tag) => [tag, form.get(`name_${tag}`)] as const).filter(([, name]) => name),
  );
  const naming = { names, preferredLanguage: form.get('language') as Language };
  const insert = participations.insertOne({
    _id,
    formatVersion: 1,
    partnerId,
    did,
    liveDid: did,
    ...naming,
    // The preferred name comes first, because the directory is sorted by this text.
    searchText: searchable([nameOf(naming), ...Object.values(names), did].join(' ')),
    applicant: cipher.encrypt({ partnerName, contactEmail: form.get('contact_email') }, applicantPlace(_id)),
    state: 'PENDING',
    createdAt: new Date(),
  });
  if (!(await insertedUnlessPresent(insert))) form.errors.set('did', t('trust.taken'));
}
