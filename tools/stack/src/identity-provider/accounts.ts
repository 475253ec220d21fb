export interface Account {
  name: string;
  email: string;
  roles: string[];
  birthdate: string;
}

/** By `sub`. The colleague is always 16, so that an age proof can say no. */
export const ACCOUNTS = new Map<string, Account>([
  ['partner', { name: 'Demo Partner', email: 'partner@example.org', roles: [], birthdate: '1990-04-12' }],
  [
    'colleague',
    {
      name: 'Demo Colleague',
      email: 'colleague@example.org',
      roles: [],
      birthdate: `${new Date().getUTCFullYear() - 16}-01-01`,
    },
  ],
  [
    'operator',
    { name: 'Demo Operator', email: 'operator@example.org', roles: ['operator'], birthdate: '1975-09-30' },
  ],
]);
