import type { Statement } from '@svc-trust/client';
import { sha256 } from '@svc-trust/crypto';
import { ApiError } from '@svc-trust/http';
import { IDENTITY, ISSUANCE_STATEMENT, VERIFICATION_RIGHT } from '@svc-trust/trust';
import { Form, ignoreStatus, PageRefusal } from '@svc-trust/web';
import type { RequestHandler, Response } from 'express';
import { type MessageKey, t } from '../messages';
import { requiredText } from '../pages/forms';
import { redirectTo } from '../pages/notices';
import { decisionPlace, type Participation, type ParticipationState } from '../participation/store';
import { stateCounterpart } from '../participation/v2-statements';
import type { Portal } from '../portal';
import { signedInOperator } from '../sign-in/guards';
import { vctField } from './lists';
import { requestPath, sendRequestPage } from './request-page';
import { requestInPath } from './routes';

const reasonField = requiredText('reason', 'request.noReason', 1000);

const conflict = (reason: MessageKey): PageRefusal => new PageRefusal(409, 'conflict', t(reason));
const overtaken = (): PageRefusal => conflict('request.overtaken');

/** One conditional write. A request that is rejected or withdrawn frees its DID for a new one. */
async function move(
  { participations }: Portal,
  { _id }: Participation,
  from: ParticipationState[],
  set: Partial<Participation>,
): Promise<void> {
  const isClosed = set.state === 'REJECTED' || set.state === 'WITHDRAWN';
  const update = { $set: set, ...(isClosed && { $unset: { liveDid: true as const } }) };
  if ((await participations.updateOne({ _id, state: { $in: from } }, update)).matchedCount === 0)
    throw overtaken();
}

function decided(
  { cipher }: Portal,
  res: Response,
  { _id }: Participation,
  reason?: string,
): Partial<Participation> {
  const decision = { by: signedInOperator(res).subject, ...(reason && { reason }) };
  return { decision: cipher.encrypt(decision, decisionPlace(_id)), decidedAt: new Date() };
}

async function checkDidIsActive(
  { registry, teams }: Portal,
  { partnerId, did }: Participation,
): Promise<void> {
  if (!(await teams.findOne({ _id: partnerId }))) throw conflict('request.partnerDeleted');
  if (!(await registry.activeDids(partnerId)).includes(did)) throw conflict('request.deactivated');
}

const unrevokedIds = (statements: Statement[]): string[] =>
  statements.filter((statement) => statement.revoked_at === null).map(({ id }) => id);

export function approve(portal: Portal): RequestHandler {
  return async (req, res) => {
    const request = await requestInPath(portal, req, res);
    const { _id, did, names, preferredLanguage, state } = request;
    if (state === 'PENDING') await checkDidIsActive(portal, request);
    const isStateActor = (await Form.read(req, [])).get('state_actor') !== '';
    // A second click finds the request further on, and only repeats what is safe to repeat.
    await portal.participations.updateOne(
      { _id, state: 'PENDING' },
      { $set: { state: 'APPROVING', isStateActor, ...decided(portal, res, request) } },
    );
    const approving = await requestInPath(portal, req, res);
    if (!['APPROVING', 'APPROVED'].includes(approving.state)) throw overtaken();
    const statement = await portal.trustList
      .stateIdentity(did, { orgName: names, prefLang: preferredLanguage }, `participation ${_id}`)
      .catch(async (error: unknown) => {
        // A refusal is certain, so the request can be decided anew. After an outage the statement may exist.
        if (error instanceof ApiError && error.status === 400)
          await move(portal, request, ['APPROVING'], { state: 'PENDING' });
        throw error;
      });
    await stateCounterpart(portal, statement, approving);
    await move(portal, request, ['APPROVING', 'APPROVED'], { state: 'APPROVED', statementId: statement.id });
    redirectTo(res, requestPath(request), 'approved');
  };
}

export function reject(portal: Portal): RequestHandler {
  return async (req, res) => {
    const request = await requestInPath(portal, req, res);
    const form = await Form.read(req, [reasonField]);
    if (!form.isValid) return sendRequestPage(portal, res.status(400), request, form);
    await move(portal, request, ['PENDING'], {
      state: 'REJECTED',
      ...decided(portal, res, request, form.get('reason')),
    });
    redirectTo(res, requestPath(request), 'rejected');
  };
}

export function withdraw(portal: Portal): RequestHandler {
  const { trustList } = portal;
  return async (req, res) => {
    const request = await requestInPath(portal, req, res);
    const { did, statementId } = request;
    if (!statementId) throw overtaken();
    if (request.state !== 'WITHDRAWING') {
      const form = await Form.read(req, [reasonField]);
      if (!form.isValid) return sendRequestPage(portal, res.status(400), request, form);
      await move(portal, request, ['APPROVED'], {
        state: 'WITHDRAWING',
        ...decided(portal, res, request, form.get('reason')),
      });
    }
    // A grant that is still under way is completed here, so that it is revoked and cannot appear later.
    const { grantsUnderWay = [] } = await requestInPath(portal, req, res);
    for (const { vct, key } of grantsUnderWay) await trustList.grant(did, vct, key).catch(ignoreStatus(400));
    const others = [
      ...(await trustList.grants(did)),
      ...(await trustList.statements(did, IDENTITY, VERIFICATION_RIGHT)),
    ];
    await trustList.revoke([statementId, ...unrevokedIds(others)]);
    await move(portal, request, ['WITHDRAWING', 'WITHDRAWN'], { state: 'WITHDRAWN' });
    redirectTo(res, requestPath(request), 'withdrawn');
  };
}

export function grantType(portal: Portal): RequestHandler {
  const { trustList, participations } = portal;
  return async (req, res) => {
    const request = await requestInPath(portal, req, res);
    const form = await Form.read(req, [vctField]);
    if (!form.isValid) return sendRequestPage(portal, res.status(400), request, form);
    await checkDidIsActive(portal, request);

    const [{ _id, did }, vct] = [request, form.get('vct')];
    const withdrawals = (await trustList.grants(did)).filter(
      (grant) => grant.type === ISSUANCE_STATEMENT && grant.vct === vct && grant.revoked_at !== null,
    );
    // Repeated clicks have one key. Granting again after a withdrawal has another.
    const grant = { vct, key: `grant ${_id} ${sha256(vct)} ${withdrawals.length}` };
    const { matchedCount } = await participations.updateOne(
      { _id, state: 'APPROVED' },
      { $addToSet: { grantsUnderWay: grant } },
    );
    if (matchedCount === 0) throw overtaken();
    try {
      await stateCounterpart(portal, await trustList.grant(did, vct, grant.key), request);
    } catch (error) {
      await participations.updateOne({ _id }, { $set: { hasV2Statements: false } });
      throw error;
    }
    await participations.updateOne({ _id }, { $pull: { grantsUnderWay: grant } });
    redirectTo(res, requestPath(request), 'granted');
  };
}

export function withdrawType(portal: Portal): RequestHandler {
  const { trustList } = portal;
  return async (req, res) => {
    const request = await requestInPath(portal, req, res);
    // The rights of a closed request's DID may be those of a later request.
    if (request.state !== 'APPROVED') throw overtaken();
    const vct = (await Form.read(req, [])).get('vct');
    await trustList.revoke(
      unrevokedIds((await trustList.grants(request.did)).filter((grant) => grant.vct === vct)),
    );
    redirectTo(res, requestPath(request), 'ungranted');
  };
}
