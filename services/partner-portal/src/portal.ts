import { operatorClient, trustListClient } from '@svc-trust/client';
import { trustedPolicy } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import { openSentForms, type SentForm, transportOver } from '@svc-trust/web';
import type { Collection } from 'mongodb';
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
  const transport = transportOver(context.outbound.fetchUnder(trustedPolicy));
  return {
    ...context,
    sessions: await Sessions.open(db, context),
    sentForms: await openSentForms(db, 'portal_sent_forms'),
    teams: await openTeams(db),
    participations: await openParticipations(db),
    registry: new RegistryApi(
      operatorClient({ url: settings.REGISTRY_URL, apiKey: settings.OPERATOR_TOKEN[0], transport }),
    ),
    trustList: new TrustListApi(
      trustListClient({ url: settings.TRUST_LIST_URL, apiKey: settings.TRUST_LIST_API_KEY?.[0], transport }),
    ),
  };
}
