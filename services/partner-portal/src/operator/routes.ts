import { type Markup, findPage, html, notFound, PAGING, pathId, queryReader } from '@svc-trust/http';
import { date, emptyState, Form, pager, table, tabs } from '@svc-trust/web';
import type { Request, RequestHandler, Response } from 'express';
import { t } from '../messages';
import { sendPage } from '../pages/layout';
import { applicantPlace, nameOf, type Participation, type ParticipationState } from '../participation/store';
import { stateBadge } from '../participation/views';
import type { Portal } from '../portal';
import { signedInOperator } from '../sign-in/guards';
import { sendRequestPage } from './request-page';

const readPaging = queryReader(PAGING);

interface View {
  key: 'waiting' | 'trusted' | 'closed';
  states: ParticipationState[];
}

const QUEUE: View = { key: 'waiting', states: ['PENDING', 'APPROVING', 'WITHDRAWING'] };
const VIEWS: View[] = [
  QUEUE,
  { key: 'trusted', states: ['APPROVED'] },
  { key: 'closed', states: ['REJECTED', 'WITHDRAWN'] },
];

export function showQueue({ participations, cipher }: Portal): RequestHandler {
  const row = (request: Participation): Markup[] => [
    html`<a href="/operator/requests/${request._id}">${nameOf(request)}</a>`,
    cipher.decrypt(request.applicant, applicantPlace(request._id)).partnerName,
    stateBadge(request.state),
    date(request.createdAt),
  ];
  const hrefOf = ({ key }: View): string => `/operator?view=${key}`;
  return async (req, res) => {
    signedInOperator(res);
    const view = VIEWS.find(({ key }) => key === req.query.view) ?? QUEUE;
    const direction = view === QUEUE ? 1 : -1;
    const sort = { createdAt: direction, _id: direction } as const;
    const { content, page } = await findPage(
      await readPaging(req),
      participations,
      { state: { $in: view.states } },
      row,
      {
        sort,
      },
    );
    sendPage(res, {
      title: t('queue.title'),
      body: [
        tabs(
          t('queue.title'),
          VIEWS.map((each) => ({ href: hrefOf(each), label: t(`queue.${each.key}`) })),
          hrefOf(view),
        ),
        content.length > 0
          ? table([t('label.organisation'), t('label.partner'), t('label.state'), t('label.sent')], content)
          : emptyState(t(`queue.${view.key}.empty`), t(`queue.${view.key}.advice`)),
        pager(t('queue.pages'), page, (number) => `${hrefOf(view)}&page=${number}`),
      ],
    });
  };
}

/** The request in the path, for an operator. */
export async function requestInPath(
  { participations }: Portal,
  req: Request,
  res: Response,
): Promise<Participation> {
  signedInOperator(res);
  const request = await participations.findOne({ _id: pathId(req) });
  if (!request) throw notFound('request', pathId(req));
  return request;
}

export function showRequest(portal: Portal): RequestHandler {
  return async (req, res) => sendRequestPage(portal, res, await requestInPath(portal, req, res), new Form());
}
