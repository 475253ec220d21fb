import { trustedPolicy } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import { openSentForms, type SentForm } from '@svc-trust/web';
import type { Collection } from 'mongodb';
import { backendClients } from './backends/clients';
import { RegistryApi } from './backends/registry-api';
import { TrustListApi } from './backends/trust-list-api';
import type { Config } from './config';
import { openTeams, type Team } from './members/store';
import { openParticipations, type Participation } from './participation/store';
import { Sessions } from './sign-in/sessions';

/** What the handlers work with. */
export interface Portal extends ServiceContext<Config> {
  sessions: Sessions;
  sentForms: Collection<SentForm>;
  teams: Collection<Team>;
  participations: Collection<Participation>;
  registry: RegistryApi;
  trustList: TrustListApi;
}

export async function openPortal(context: ServiceContext<Config>): Promise<Portal> {
  const { settings } = context;
  const db = await context.openDatabase();
  const clients = backendClients(settings, context.outbound.fetchUnder(trustedPolicy));
  return {
    ...context,
    sessions: await Sessions.open(db, context),
    sentForms: await openSentForms(db, 'portal_sent_forms'),
    teams: await openTeams(db),
    participations: await openParticipations(db),
    registry: new RegistryApi(clients.registry),
    trustList: new TrustListApi(clients.trustList),
  };
}
