// The keys are made on the partner's own machine. The portal reserves the address, and takes only the public log.
import type { IdentifierEntry } from '@svc-trust/client';
import { WEBVH } from '@svc-trust/did';
import { ApiError, html, pathId } from '@svc-trust/http';
import { copyable, facts, fileField, Form, PageRefusal, technicalDetail } from '@svc-trust/web';
import type { RequestHandler, Response } from 'express';
import { Membership } from '../members/membership';
import { t } from '../messages';
import { postForm } from '../pages/forms';
import { redirectTo } from '../pages/notices';
import type { Portal } from '../portal';
import { LogFault, PRIVATE_KEY, readLog } from './read-log';
import { entryBadge } from './show-entries';

// Without the flag, npx would fetch a stranger's package of that name wherever ours is missing.
const TOOLBOX = 'npx --no-install didtoolbox';

const quotedForShell = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** Each DID has keys of its own, under the same names. */
const folderOf = ({ id }: IdentifierEntry): string => `did-${id.slice(0, 8)}`;

function commandFor(entry: IdentifierEntry): string {
  const { did, version_id: version, identifier_registry_url: url } = entry;
  const keyName = `assert-key-${String(parseInt(version ?? '1') + 1).padStart(2, '0')}`;
  const [folder, create] = [folderOf(entry), did ? '' : `mkdir -p ${folderOf(entry)} && `];
  const step = did
    ? `update --did-log-file did.jsonl --add-assert ${keyName}`
    : `create --method-version ${WEBVH} --identifier-registry-url ${quotedForShell(url)}`;
  // A plain redirection would empty the log even if the toolbox refuses.
  return `(${create}cd ${folder} && log=$(${TOOLBOX} ${step}) && printf '%s\\n' "$log" > did.jsonl)`;
}

function sendEntryPage(
  res: Response,
  membership: Membership,
  entry: IdentifierEntry,
  fault?: LogFault,
): void {
  const { did, state, identifier_registry_url: url } = entry;
  const address = membership.path(`/entries/${entry.id}`);
  const form = new Form();
  if (fault) form.errors.set('log', t(fault.explanation));
  const upload = [
    fileField(form, {
      name: 'log',
      label: t('publish.file'),
      hint: t('publish.fileHint'),
      withhold: { pattern: PRIVATE_KEY, reason: t('publish.withheld') },
    }),
    fault?.detail && technicalDetail(fault.detail),
    html`<button>${t('publish.button')}</button>`,
  ];
  const steps = html`<h2>${t('publish.run')}</h2>
    <p>${t('publish.where')}</p>
    ${copyable('command', t('publish.command'), commandFor(entry))}
    <p class="after">${t(did ? 'publish.changeHint' : 'publish.keys', { folder: folderOf(entry) })}</p>
    <h2>${t('publish.upload')}</h2>
    ${postForm(res, address, upload, { hasFile: true })}`;
  const shown = facts([
    [t(did ? 'label.did' : 'publish.address'), html`<code>${did ?? url}</code>`],
    [t('label.state'), entryBadge(state)],
    ...(did ? [[t('entries.link'), html`<a href="${url}/did.jsonl">did.jsonl</a>`] as const] : []),
  ]);
  membership.sendPage('/entries', {
    title: t(did ? 'publish.change' : 'publish.title'),
    body: [shown, state !== 'DEACTIVATED' && steps],
    address,
  });
}

export function reserveAddress(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'developer');
    const id = await portal.registry
      .reserveIdentifier(membership.partnerId, membership.person)
      .catch((error: unknown) => {
        const isFull = error instanceof ApiError && error.code === 'quota_exceeded';
        throw isFull ? new PageRefusal(400, error.code, t('entries.quota')) : error;
      });
    redirectTo(res, membership.path(`/entries/${id}`), 'reserved');
  };
}

export function showEntry(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'developer');
    sendEntryPage(res, membership, await portal.registry.identifier(membership.partnerId, pathId(req)));
  };
}

function asLogFault(error: unknown): LogFault {
  if (error instanceof LogFault) return error;
  if (!(error instanceof ApiError) || ![400, 409].includes(error.status)) throw error;
  return new LogFault(error.status === 409 ? 'log.diverges' : 'log.refused', error.message);
}

export function uploadLog(portal: Portal): RequestHandler {
  const { registry, settings } = portal;
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'developer');
    const entry = await registry.identifier(membership.partnerId, pathId(req));
    const form = await Form.read(req, []);
    try {
      if (form.get('log') === '') throw new LogFault('log.missing');
      const notAfter = new Date(Date.now() + settings.CLOCK_SKEW_SEC * 1000);
      const log = readLog(
        Buffer.from(form.get('log.base64'), 'base64'),
        entry.identifier_registry_url,
        notAfter,
      );
      await registry.uploadLog(membership.partnerId, entry.id, log, membership.person);
    } catch (error) {
      const fault = asLogFault(error);
      sendEntryPage(res.status(400), membership, entry, fault);
      return;
    }
    redirectTo(res, membership.path('/entries'), 'published');
  };
}
