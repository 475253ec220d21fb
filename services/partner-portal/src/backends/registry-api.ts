import {
  type Application,
  type ApplicationWithCredentials,
  type CallOptions,
  type IdentifierEntry,
  type IdentifierEntryPage,
  listAll,
  type NewPartner,
  type OperatorClient,
  type Partner,
  type StatusListEntryPage,
  type Subscription,
} from '@svc-trust/client';
import { notFound } from '@svc-trust/http';
import { answerOf } from '@svc-trust/web';
import type { Person } from '../sign-in/sessions';

const answer = answerOf('the registry');

/** The registry's audit trail then says who it was. */
const actingFor = ({ subject }: Person): CallOptions => ({
  headers: { 'svc-acting-for': encodeURIComponent(subject) },
});

function checkedId(fromBrowser: string): string {
  if (!/^[0-9a-f-]{36}$/.test(fromBrowser)) throw notFound('record', fromBrowser);
  return fromBrowser;
}

/** A form's values are checked by the registry. */
const asSubscriptions = (values: string[]): Subscription[] => values as Subscription[];

export class RegistryApi {
  constructor(private readonly client: OperatorClient) {}

  createPartner(body: NewPartner, by: Person): Promise<Partner> {
    return answer(this.client.createPartner(body, actingFor(by)));
  }

  partner(id: string): Promise<Partner> {
    return answer(this.client.getPartner(id));
  }

  deletePartner(id: string, by: Person): Promise<void> {
    return answer(this.client.deletePartner(id, actingFor(by)));
  }

  applications(partnerId: string): Promise<Application[]> {
    return answer(listAll((page) => this.client.listApplications(partnerId, page)));
  }

  application(partnerId: string, id: string): Promise<Application> {
    return answer(this.client.getApplication(partnerId, checkedId(id)));
  }

  createApplication(
    partnerId: string,
    { name, subscriptions }: { name: string; subscriptions: string[] },
    by: Person,
  ): Promise<ApplicationWithCredentials> {
    const body = { name, subscriptions: asSubscriptions(subscriptions) };
    return answer(this.client.createApplication(partnerId, body, actingFor(by)));
  }

  subscribe(partnerId: string, id: string, subscriptions: string[], by: Person): Promise<Application> {
    const body = { subscriptions: asSubscriptions(subscriptions) };
    return answer(this.client.changeApplication(partnerId, checkedId(id), body, actingFor(by)));
  }

  replaceCredentials(partnerId: string, id: string, by: Person): Promise<ApplicationWithCredentials> {
    return answer(this.client.replaceCredentials(partnerId, checkedId(id), actingFor(by)));
  }

  deleteApplication(partnerId: string, id: string, by: Person): Promise<void> {
    return answer(this.client.deleteApplication(partnerId, checkedId(id), actingFor(by)));
  }

  identifiers(partnerId: string, page: number): Promise<IdentifierEntryPage> {
    return answer(this.client.listIdentifierEntriesOf(partnerId, { page }));
  }

  /** Returns the entry's id. */
  async reserveIdentifier(partnerId: string, by: Person): Promise<string> {
    return (await answer(this.client.createIdentifierEntryOf(partnerId, actingFor(by)))).id;
  }

  identifier(partnerId: string, id: string): Promise<IdentifierEntry> {
    return answer(this.client.getIdentifierEntryOf(partnerId, checkedId(id)));
  }

  async uploadLog(partnerId: string, id: string, log: string, by: Person): Promise<void> {
    await answer(this.client.uploadDidLogOf(partnerId, checkedId(id), log, actingFor(by)));
  }

  /** The DIDs and status lists that others may depend on. */
  async countPublished(partnerId: string): Promise<number> {
    const entries = await Promise.all([
      answer(listAll((page) => this.client.listIdentifierEntriesOf(partnerId, page))),
      answer(listAll((page) => this.client.listStatusListEntriesOf(partnerId, page))),
    ]);
    return entries.flat().filter(({ state }) => state === 'PUBLISHED').length;
  }

  statusLists(partnerId: string, page: number): Promise<StatusListEntryPage> {
    return answer(this.client.listStatusListEntriesOf(partnerId, { page }));
  }

  /** The partner's own DIDs that are uploaded, and so verified, and not deactivated. */
  async activeDids(partnerId: string): Promise<string[]> {
    const entries = await answer(listAll((page) => this.client.listIdentifierEntriesOf(partnerId, page)));
    return entries.flatMap(({ state, did }) => (state === 'PUBLISHED' && did ? did : []));
  }
}
