import { notFound, type Page } from '@svc-trust/runtime';
import type { Person } from '../sign-in/sessions';
import type { Backend } from './backend';

export interface Partner {
  id: string;
  name: string;
  contact_email: string;
  created_at: string;
}

export interface Application {
  id: string;
  name: string;
  subscriptions: string[];
  created_at: string;
}

export type Credentials = Application &
  Record<'customer_key' | 'customer_secret' | 'bootstrap_refresh_token' | 'access_token', string>;

export interface Entry {
  id: string;
  state: 'EMPTY' | 'PUBLISHED' | 'DEACTIVATED';
  did: string | null;
  identifier_registry_url?: string;
  statusRegistryUrl?: string;
  updated_at: string;
}

/** The registry's audit trail then says who it was. */
const actingFor = ({ subject }: Person): Record<string, string> => ({
  'svc-acting-for': encodeURIComponent(subject),
});

/** The id comes from the browser, and the call carries the operator's token: it must not lead to another path. */
function applicationPath(partnerId: string, id: string): string {
  if (!/^[0-9a-f-]{36}$/.test(id)) throw notFound('application', id);
  return `/partners/${partnerId}/applications/${id}`;
}

export class RegistryApi {
  constructor(private readonly backend: Backend) {}

  createPartner(body: { name: string; contact_email: string }, by: Person): Promise<Partner> {
    return this.backend.call('POST', '/partners', { body, headers: actingFor(by) });
  }

  partner(id: string): Promise<Partner> {
    return this.backend.call('GET', `/partners/${id}`);
  }

  applications(partnerId: string): Promise<Application[]> {
    return this.backend.listAll(`/partners/${partnerId}/applications`);
  }

  application(partnerId: string, id: string): Promise<Application> {
    return this.backend.call('GET', applicationPath(partnerId, id));
  }

  createApplication(
    partnerId: string,
    body: { name: string; subscriptions: string[] },
    by: Person,
  ): Promise<Credentials> {
    return this.backend.call('POST', `/partners/${partnerId}/applications`, { body, headers: actingFor(by) });
  }

  subscribe(partnerId: string, id: string, subscriptions: string[], by: Person): Promise<Application> {
    return this.backend.call('PATCH', applicationPath(partnerId, id), {
      body: { subscriptions },
      headers: actingFor(by),
    });
  }

  replaceCredentials(partnerId: string, id: string, by: Person): Promise<Credentials> {
    return this.backend.call('POST', `${applicationPath(partnerId, id)}/credentials`, {
      headers: actingFor(by),
    });
  }

  deleteApplication(partnerId: string, id: string, by: Person): Promise<void> {
    return this.backend.call('DELETE', applicationPath(partnerId, id), { headers: actingFor(by) });
  }

  entries(partnerId: string, kind: 'identifier' | 'status-list', page: number): Promise<Page<Entry>> {
    return this.backend.call('GET', `/partners/${partnerId}/${kind}-entries?page=${page}`);
  }

  /** The partner's own DIDs that are uploaded, and so verified, and not deactivated. */
  async activeDids(partnerId: string): Promise<string[]> {
    const entries = await this.backend.listAll<Entry>(`/partners/${partnerId}/identifier-entries`);
    return entries.flatMap(({ state, did }) => (state === 'PUBLISHED' && did ? did : []));
  }
}
