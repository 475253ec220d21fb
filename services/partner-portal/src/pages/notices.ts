import type { Request, Response } from 'express';

// A URL picks a notice by its key, so no link can put words of its own on a page.
const NOTICES = {
  'signed-out': 'You are signed out of the portal.',
  registered: 'The business partner is registered, and you are its admin.',
  joined: 'You have joined this business partner.',
  left: 'You have left the business partner.',
  'role-changed': 'The role is changed.',
  'member-removed': 'The member is removed. If they knew the credentials of an application, make new ones.',
  'invitation-cancelled': 'The invitation is cancelled.',
  subscribed:
    'The subscriptions are saved. A new subscription works once the application has renewed its token.',
  'application-deleted': 'The application is deleted.',
  applied: 'Your request is sent. Its outcome will appear on this page.',
  approved: 'The request is approved, and the trust statements are issued.',
  rejected: 'The request is rejected.',
  withdrawn: 'The participant is withdrawn, with all its rights to issue.',
  granted: 'The right to issue is granted.',
  ungranted: 'The right to issue is withdrawn.',
  protected: 'The type is protected.',
  unprotected: 'The type is no longer protected.',
  flagged: 'The actor is flagged.',
  unflagged: 'The flag is removed.',
  publishing: 'The change is saved. The registry is slow to answer, so verifiers may see it only in a while.',
};

export function redirectTo(res: Response, path: string, notice: keyof typeof NOTICES): void {
  res.redirect(303, `${path}?done=${notice}`);
}

export function noticeIn({ query: { done } }: Request): string | undefined {
  return Object.entries(NOTICES).find(([key]) => key === done)?.[1];
}
