import { ApiError } from '@svc-trust/runtime';
import type { RequestHandler, Response } from 'express';
import { Form, requiredText } from '../pages/forms';
import { redirectTo } from '../pages/notices';
import type { Participation, ParticipationState } from '../participation/store';
import type { Portal } from '../portal';
import { signedInOperator } from '../sign-in/guards';
import { requestPath, sendRequestPage } from './request-page';
import { requestInPath } from './routes';

const reasonField = requiredText('reason', 'Give the partner a reason.', 1000);
const vctField = requiredText('vct', 'Enter the credential type.', 500);

const overtaken = (): ApiError =>
  new ApiError(409, 'conflict', 'the request has been decided otherwise in the meantime; open it again');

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

const decision = (res: Response): Partial<Participation> => ({
  decidedBy: signedInOperator(res).subject,
  decidedAt: new Date(),
});

export function approve(portal: Portal): RequestHandler {
  return async (req, res) => {
    const request = await requestInPath(portal, req, res);
    const { _id, did, names, preferredLanguage, state } = request;
    if (state === 'PENDING' && !(await portal.registry.activeDids(request.partnerId)).includes(did)) {
      throw new ApiError(
        409,
        'conflict',
        'the DID has been deactivated since the request was sent; reject the request',
      );
    }
    // A second click finds the request further on, and has nothing to do.
    await portal.participations.updateOne(
      { _id, state: 'PENDING' },
      { $set: { state: 'APPROVING', ...decision(res) } },
    );
    if (!['APPROVING', 'APPROVED'].includes((await requestInPath(portal, req, res)).state)) throw overtaken();
    const statementId = await portal.trustList
      .stateIdentity(did, { orgName: names, prefLang: preferredLanguage }, `participation ${_id}`)
      .catch(async (error: unknown) => {
        // A refusal is certain, so the request can be decided anew. After an outage the statement may exist.
        if (error instanceof ApiError && error.status === 400)
          await move(portal, request, ['APPROVING'], { state: 'PENDING' });
        throw error;
      });
    await move(portal, request, ['APPROVING', 'APPROVED'], { state: 'APPROVED', statementId });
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
      reason: form.get('reason'),
      ...decision(res),
    });
    redirectTo(res, requestPath(request), 'rejected');
  };
}

export function withdraw(portal: Portal): RequestHandler {
  const { trustList } = portal;
  return async (req, res) => {
    const request = await requestInPath(portal, req, res);
    if (!request.statementId) throw overtaken();
    if (request.state !== 'WITHDRAWING') {
      const form = await Form.read(req, [reasonField]);
      if (!form.isValid) return sendRequestPage(portal, res.status(400), request, form);
      await move(portal, request, ['APPROVED'], {
        state: 'WITHDRAWING',
        reason: form.get('reason'),
        ...decision(res),
      });
    }
    await trustList.revoke([
      request.statementId,
      ...(await trustList.grants(request.did)).map(({ id }) => id),
    ]);
    await move(portal, request, ['WITHDRAWING', 'WITHDRAWN'], { state: 'WITHDRAWN' });
    redirectTo(res, requestPath(request), 'withdrawn');
  };
}

export function grantType(portal: Portal): RequestHandler {
  const { trustList } = portal;
  return async (req, res) => {
    const request = await requestInPath(portal, req, res);
    if (request.state !== 'APPROVED') throw overtaken();
    const form = await Form.read(req, [vctField]);
    if (!form.isValid) return sendRequestPage(portal, res.status(400), request, form);
    if (!(await trustList.grantedTypes(request.did)).includes(form.get('vct'))) {
      const { id } = await trustList.grant(request.did, form.get('vct'));
      // A withdrawal that began in the meantime may have missed this right.
      if ((await requestInPath(portal, req, res)).state !== 'APPROVED') {
        await trustList.revoke([id]);
        throw overtaken();
      }
    }
    redirectTo(res, requestPath(request), 'granted');
  };
}

export function withdrawType(portal: Portal): RequestHandler {
  const { trustList } = portal;
  return async (req, res) => {
    const request = await requestInPath(portal, req, res);
    const vct = (await Form.read(req, [])).get('vct');
    await trustList.revoke(
      (await trustList.grants(request.did))
        .filter(({ claims }) => claims.canIssue === vct)
        .map(({ id }) => id),
    );
    redirectTo(res, requestPath(request), 'ungranted');
  };
}
