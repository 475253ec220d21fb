import { route } from '@svc-trust/http';
import { closedField, listInPath, LISTS, setClosed, showList, shownList } from '@svc-trust/status-lists';
import { fields } from '@svc-trust/validation';
import type { TrustList } from './trust-list';

export const closeStatusList = route(
  {
    id: 'closeStatusList',
    method: 'patch',
    path: `${LISTS}/:id`,
    summary: 'Close a list, so that new statements get another',
    body: fields({ closed: closedField }).meta({ id: 'StatusListClosing' }),
    answers: { 200: { description: 'The list', body: shownList } },
  },
  async (trustList: TrustList, { req, body, answer }) => {
    const { closed } = await body();
    await setClosed(trustList, await listInPath(trustList, req), closed);
    return answer(200, showList(await listInPath(trustList, req)));
  },
);
