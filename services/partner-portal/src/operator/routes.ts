import { type Markup, findPage, html, notFound, PAGING, pathId, queryReader } from '@svc-trust/http';
import type { Request, RequestHandler, Response } from 'express';
import { date, emptyState, pager, table, tabs } from '../pages/components';
import { Form } from '../pages/forms';
import { sendPage } from '../pages/layout';
import { applicantPlace, nameOf, type Participation, type ParticipationState } from '../participation/store';
import { STATE_BADGES } from '../participation/views';
import type { Portal } from '../portal';
import { signedInOperator } from '../sign-in/guards';
import { sendRequestPage } from './request-page';

const readPaging = queryReader(PAGING);

interface View {
  key: string;
  label: string;
  states: ParticipationState[];
  empty: [heading: string, advice: string];
}

const QUEUE: View = {
  key: 'waiting',
  label: 'Waiting',
  states: ['PENDING', 'APPROVING', 'WITHDRAWING'],
  empty: ['Nothing is waiting', 'Requests appear here as partners send them, the oldest first.'],
};
const VIEWS: View[] = [
  QUEUE,
  {
    key: 'trusted',
    label: 'Trusted',
    states: ['APPROVED'],
    empty: ['No trusted participants yet', 'Those that you approve appear here.'],
  },
  {
    key: 'closed',
    label: 'Closed',
    states: ['REJECTED', 'WITHDRAWN'],
    empty: ['Nothing is closed', 'Rejected and withdrawn requests appear here.'],
  },
];

export function showQueue({ participations, cipher }: Portal): RequestHandler {
  const row = (request: Participation): Markup[] => [
    html`<a href="/operator/requests/${request._id}">${nameOf(request)}</a>`,
    cipher.decrypt(request.applicant, applicantPlace(request._id)).partnerName,
    STATE_BADGES[request.state],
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
      title: 'Requests to be trusted',
      body: [
        tabs(
          'Requests',
          VIEWS.map((each) => ({ href: hrefOf(each), label: each.label })),
          hrefOf(view),
        ),
        content.length > 0
          ? table(['Organisation', 'Business partner', 'State', 'Sent'], content)
          : emptyState(...view.empty),
        pager('Pages of requests', page, (number) => `${hrefOf(view)}&page=${number}`),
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
