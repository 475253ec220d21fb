import { type ServiceContext, trustedPolicy } from '@svc-trust/runtime';
import type { Collection } from 'mongodb';
import { Backend } from './backends/backend';
import { RegistryApi } from './backends/registry-api';
import { TrustListApi } from './backends/trust-list-api';
import type { Config } from './config';
import { openTeams, type Team } from './members/store';
import { openParticipations, type Participation } from './participation/store';
import { Sessions } from './sign-in/sessions';

/** What the handlers work with. */
export interface Portal extends ServiceContext<Config> {
  sessions: Sessions;
  teams: Collection<Team>;
  participations: Collection<Participation>;
  registry: RegistryApi;
  trustList: TrustListApi;
}

export async function openPortal(context: ServiceContext<Config>): Promise<Portal> {
  const { settings } = context;
  const db = await context.openDatabase();
  const fetch = context.outbound.fetchUnder(trustedPolicy);
  return {
    ...context,
    sessions: await Sessions.open(db, context),
    teams: await openTeams(db),
    participations: await openParticipations(db),
    registry: new RegistryApi(
      new Backend('the registry', settings.REGISTRY_URL, settings.OPERATOR_TOKEN[0], fetch),
    ),
    trustList: new TrustListApi(
      new Backend('the trust list', settings.TRUST_LIST_URL, settings.TRUST_LIST_API_KEY?.[0], fetch),
    ),
  };
}
