// `npm run generate` writes this file from the OpenAPI documents.
/* eslint-disable @typescript-eslint/explicit-function-return-type -- the methods are the type */
import { type Call, type CallOptions, path, type Publication } from '../connection';
import type * as Types from './types';

export const verifierOperations = (call: Call) => ({
  /** Ask for credentials. Show the deeplink to the person, as a link or a QR code. */
  createVerification: (body: Types.NewVerification, options?: CallOptions): Promise<Types.Verification> =>
    call('POST', path`/management/api/verifications`, { body, options }),
  /** Find the verifications that have a reference. */
  listVerifications: (
    query: { reference: string; page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.VerificationPage> => call('GET', path`/management/api/verifications`, { query, options }),
  /** Read a verification and its result. */
  getVerification: (
    id: string,
    query?: { include?: 'evidence'; wait?: number; response_code?: string },
    options?: CallOptions,
  ): Promise<Types.Verification> =>
    call('GET', path`/management/api/verifications/${id}`, { query, options }),
  /** Erase a verification. */
  deleteVerification: (id: string, options?: CallOptions): Promise<void> =>
    call('DELETE', path`/management/api/verifications/${id}`, { answer: 'nothing', options }),
});

export const issuerOperations = (call: Call) => ({
  /** Offer a credential. Show the deeplink to the person, as a link or a QR code. */
  createOffer: (body: Types.NewOffer, options?: CallOptions): Promise<Types.Offer> =>
    call('POST', path`/management/api/credentials`, { body, options }),
  /** Find offers and credentials. */
  listCredentials: (
    query?: {
      reference?: string;
      tag?: string;
      type?: string;
      status?: Types.CredentialStatus;
      created_from?: string;
      created_until?: string;
      expires_before?: string;
      after?: string;
      page?: number;
      size?: number;
    },
    options?: CallOptions,
  ): Promise<Types.CredentialPage> => call('GET', path`/management/api/credentials`, { query, options }),
  /** Learn whether an offer would be refused, and make none. */
  checkOffer: (body: Types.NewOffer, options?: CallOptions): Promise<Types.OfferCheck> =>
    call('POST', path`/management/api/offer-checks`, { body, options }),
  /** Read what has become of an offer. It shows no claims and no codes. */
  getCredential: (id: string, options?: CallOptions): Promise<Types.CredentialRecord> =>
    call('GET', path`/management/api/credentials/${id}`, { options }),
  /** Erase the record of an offer that has ended, or of a credential that is revoked or expired. */
  eraseCredential: (id: string, options?: CallOptions): Promise<void> =>
    call('DELETE', path`/management/api/credentials/${id}`, { answer: 'nothing', options }),
  /** Supply the claims of a deferred offer. */
  supplyClaims: (id: string, body: Types.JsonObject, options?: CallOptions): Promise<Types.StatusChange> =>
    call('PATCH', path`/management/api/credentials/${id}`, { body, options }),
  /** Read a credential's status. */
  getStatus: (id: string, options?: CallOptions): Promise<Types.CredentialState> =>
    call('GET', path`/management/api/credentials/${id}/status`, { options }),
  /** Cancel an offer, or suspend, reinstate or revoke a credential. */
  changeStatus: (
    id: string,
    query: { credentialStatus: Types.CredentialStatus },
    options?: CallOptions,
  ): Promise<Types.StatusChange & Publication> =>
    call('PATCH', path`/management/api/credentials/${id}/status`, { query, publishes: true, options }),
  /** Read a credential's offer, as swiyu 4.x shows it. */
  getOffer: (id: string, offerId: string, options?: CallOptions): Promise<Types.OfferRecord> =>
    call('GET', path`/management/api/credentials/${id}/offers/${offerId}`, { options }),
  /** Read that offer's status, which is the credential's phase. */
  getOfferStatus: (id: string, offerId: string, options?: CallOptions): Promise<Types.OfferState> =>
    call('GET', path`/management/api/credentials/${id}/offers/${offerId}/status`, { options }),
  /** Suspend, reinstate, revoke or cancel many credentials. */
  changeStatuses: (body: Types.NewBulkChange, options?: CallOptions): Promise<Types.AcceptedBulkChange> =>
    call('POST', path`/management/api/credential-status-changes`, { body, options }),
  /** Read how far a change in bulk has got. */
  getStatusChange: (id: string, options?: CallOptions): Promise<Types.BulkChange> =>
    call('GET', path`/management/api/credential-status-changes/${id}`, { options }),
  /** List what a change in bulk has skipped, and why. */
  listSkipped: (
    id: string,
    query?: { page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.SkippedCredentialPage> =>
    call('GET', path`/management/api/credential-status-changes/${id}/skipped`, { query, options }),
  /** List the credential types. */
  listCredentialTypes: (
    query?: { page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.CredentialTypePage> =>
    call('GET', path`/management/api/credential-types`, { query, options }),
  /** Read a credential type. */
  getCredentialType: (id: string, options?: CallOptions): Promise<Types.CredentialType> =>
    call('GET', path`/management/api/credential-types/${id}`, { options }),
  /** Make or replace a credential type. Open offers keep it as it was. */
  putCredentialType: (
    id: string,
    body: Types.CredentialConfiguration,
    options?: CallOptions,
  ): Promise<Types.CredentialType> =>
    call('PUT', path`/management/api/credential-types/${id}`, { body, options }),
  /** Stop offering a type. Its open offers and its credentials go on working. */
  deleteCredentialType: (id: string, options?: CallOptions): Promise<void> =>
    call('DELETE', path`/management/api/credential-types/${id}`, { answer: 'nothing', options }),
  /** Create a status list and publish it, in the registry or at the issuer. */
  createStatusList: (body: Types.NewStatusList, options?: CallOptions): Promise<Types.StatusList> =>
    call('POST', path`/management/api/status-list`, { body, options }),
  /** List the status lists. */
  listStatusLists: (
    query?: { page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.StatusListPage> => call('GET', path`/management/api/status-list`, { query, options }),
  /** Read a status list's counters. */
  getStatusList: (id: string, options?: CallOptions): Promise<Types.StatusList> =>
    call('GET', path`/management/api/status-list/${id}`, { options }),
  /** Close a list, or sign it with another key of its DID. */
  changeStatusListKey: (
    id: string,
    body: Types.StatusListKeyChange,
    options?: CallOptions,
  ): Promise<Types.StatusList & Publication> =>
    call('PATCH', path`/management/api/status-list/${id}`, { body, publishes: true, options }),
  /** Sign and publish a list again now, perhaps with another key of its DID. */
  republishStatusList: (
    id: string,
    body: Types.StatusListRepublication,
    options?: CallOptions,
  ): Promise<Types.StatusList & Publication> =>
    call('POST', path`/management/api/status-list/${id}`, { body, publishes: true, options }),
  /** Revoke entries of a list, for credentials whose records are lost. */
  revokeEntries: (
    id: string,
    body: Types.Revocations,
    options?: CallOptions,
  ): Promise<Types.StatusList & Publication> =>
    call('POST', path`/management/api/status-list/${id}/revocations`, { body, publishes: true, options }),
  /** List the keys that something still depends on. Any other can leave the DID. */
  listSigningKeys: (options?: CallOptions): Promise<Types.KeyUses> =>
    call('GET', path`/management/api/signing-keys`, { options }),
});

export const trustListOperations = (call: Call) => ({
  /** Read the statements of protocol 1.0 about a DID or another URI, newest first. */
  statementsAbout: (
    subject: string,
    query?: { filter_active?: boolean; filter_format?: Types.StatementFormat },
    options?: CallOptions,
  ): Promise<Types.SignedStatements> =>
    call('GET', path`/api/v1/truststatements/${subject}`, { query, options }),
  /** Read which types only authorised issuers may issue. */
  getProtectedTypes: (options?: CallOptions): Promise<Types.StatementToken> =>
    call('GET', path`/api/v2/protected-issuance-trust-list`, { answer: 'text', options }),
  /** Read who is flagged as non-compliant. */
  getNonCompliantActors: (options?: CallOptions): Promise<Types.StatementToken> =>
    call('GET', path`/api/v2/non-compliance-trust-list`, { answer: 'text', options }),
  /** List the statements of a type of protocol 2.0. */
  listV2Statements: (
    type: string,
    query?: { sub?: string; filterActive?: boolean; page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.StatementTokenPage> => call('GET', path`/api/v2/${type}`, { query, options }),
  /** Read a statement by its jti, even an inactive one, or a DID's newest active identity statement. */
  getV2Statement: (type: string, key: string, options?: CallOptions): Promise<Types.StatementToken> =>
    call('GET', path`/api/v2/${type}/${key}`, { answer: 'text', options }),
  /** Publish a verifier's query and its purpose. The same again gives the same statement. */
  submitQuery: (body: Types.NewQuerySubmission, options?: CallOptions): Promise<Types.QuerySubmission> =>
    call('POST', path`/api/v1/trust/vqps-submissions`, { body, options }),
  /** Sign and publish a statement. A list replaces the current one of its type. */
  createStatement: (
    body: Types.NewStatement,
    options?: CallOptions,
  ): Promise<Types.Statement & Publication> =>
    call('POST', path`/management/api/trust-statements`, { body, publishes: true, options }),
  /** List the statements. The two lists of protocol 2.0 show only if type names them. */
  listStatements: (
    query?: { subject?: string; type?: string; active?: boolean; page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.StatementPage> => call('GET', path`/management/api/trust-statements`, { query, options }),
  /** Read a statement. */
  getStatement: (id: string, options?: CallOptions): Promise<Types.Statement> =>
    call('GET', path`/management/api/trust-statements/${id}`, { options }),
  /** Revoke a statement. It stays readable as inactive. */
  revokeStatement: (id: string, options?: CallOptions): Promise<Types.Statement & Publication> =>
    call('DELETE', path`/management/api/trust-statements/${id}`, { publishes: true, options }),
  /** List the keys that something still depends on. Any other can leave the DID. */
  listSigningKeys: (options?: CallOptions): Promise<Types.KeyUses> =>
    call('GET', path`/management/api/signing-keys`, { options }),
  /** List the status lists. */
  listStatusLists: (
    query?: { page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.StatusListPage> => call('GET', path`/management/api/status-list`, { query, options }),
  /** Close a list, so that new statements get another. */
  closeStatusList: (
    id: string,
    body: Types.StatusListClosing,
    options?: CallOptions,
  ): Promise<Types.StatusList> => call('PATCH', path`/management/api/status-list/${id}`, { body, options }),
  /** Revoke entries of a list, for credentials whose records are lost. */
  revokeEntries: (
    id: string,
    body: Types.Revocations,
    options?: CallOptions,
  ): Promise<Types.StatusList & Publication> =>
    call('POST', path`/management/api/status-list/${id}/revocations`, { body, publishes: true, options }),
});

export const webhooksOperations = (call: Call) => ({
  /** Register an endpoint. */
  createEndpoint: (body: Types.NewEndpoint, options?: CallOptions): Promise<Types.EndpointWithSecret> =>
    call('POST', path`/management/api/webhook-endpoints`, { body, options }),
  /** List the endpoints. */
  listEndpoints: (
    query?: { page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.EndpointPage> => call('GET', path`/management/api/webhook-endpoints`, { query, options }),
  /** Read an endpoint. */
  getEndpoint: (id: string, options?: CallOptions): Promise<Types.Endpoint> =>
    call('GET', path`/management/api/webhook-endpoints/${id}`, { options }),
  /** Switch an endpoint on or off, or change its event types. */
  changeEndpoint: (id: string, body: Types.EndpointChange, options?: CallOptions): Promise<Types.Endpoint> =>
    call('PATCH', path`/management/api/webhook-endpoints/${id}`, { body, options }),
  /** Delete an endpoint. */
  deleteEndpoint: (id: string, options?: CallOptions): Promise<void> =>
    call('DELETE', path`/management/api/webhook-endpoints/${id}`, { answer: 'nothing', options }),
  /** Make a new secret. For a while, deliveries are signed with both. */
  rotateSecret: (
    id: string,
    body: Types.SecretRotation,
    options?: CallOptions,
  ): Promise<Types.EndpointWithSecret> =>
    call('POST', path`/management/api/webhook-endpoints/${id}/rotate-secret`, { body, options }),
  /** Send all of an endpoint's failed and pending deliveries now. */
  replayFailed: (id: string, options?: CallOptions): Promise<Types.Replayed> =>
    call('POST', path`/management/api/webhook-endpoints/${id}/replay`, { options }),
  /** List the deliveries. */
  listDeliveries: (
    query?: {
      endpoint_id?: string;
      event_id?: string;
      state?: Types.DeliveryState;
      page?: number;
      size?: number;
    },
    options?: CallOptions,
  ): Promise<Types.DeliveryPage> => call('GET', path`/management/api/webhook-deliveries`, { query, options }),
  /** Read a delivery and its latest attempts. */
  getDelivery: (id: string, options?: CallOptions): Promise<Types.Delivery> =>
    call('GET', path`/management/api/webhook-deliveries/${id}`, { options }),
  /** Send a delivery again. */
  replayDelivery: (id: string, options?: CallOptions): Promise<Types.Delivery> =>
    call('POST', path`/management/api/webhook-deliveries/${id}/replay`, { options }),
});

export const operatorOperations = (call: Call) => ({
  /** Register a partner. */
  createPartner: (body: Types.NewPartner, options?: CallOptions): Promise<Types.Partner> =>
    call('POST', path`/management/api/partners`, { body, options }),
  /** List the partners. */
  listPartners: (
    query?: { page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.PartnerPage> => call('GET', path`/management/api/partners`, { query, options }),
  /** Read a partner. */
  getPartner: (partner: string, options?: CallOptions): Promise<Types.Partner> =>
    call('GET', path`/management/api/partners/${partner}`, { options }),
  /** Change a partner's contact. Its name never changes. */
  changePartner: (
    partner: string,
    body: Types.PartnerChange,
    options?: CallOptions,
  ): Promise<Types.Partner> => call('PATCH', path`/management/api/partners/${partner}`, { body, options }),
  /** Delete a partner and its applications. Its DID logs and status lists stay readable. */
  deletePartner: (partner: string, options?: CallOptions): Promise<void> =>
    call('DELETE', path`/management/api/partners/${partner}`, { answer: 'nothing', options }),
  /** List a partner's DIDs. */
  listIdentifierEntriesOf: (
    partner: string,
    query?: { page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.IdentifierEntryPage> =>
    call('GET', path`/management/api/partners/${partner}/identifier-entries`, { query, options }),
  /** Reserve the address of a DID for a partner. */
  createIdentifierEntryOf: (partner: string, options?: CallOptions): Promise<Types.NewIdentifierEntry> =>
    call('POST', path`/management/api/partners/${partner}/identifier-entries`, { options }),
  /** Read one of a partner's identifier entries. */
  getIdentifierEntryOf: (
    partner: string,
    id: string,
    options?: CallOptions,
  ): Promise<Types.IdentifierEntry> =>
    call('GET', path`/management/api/partners/${partner}/identifier-entries/${id}`, { options }),
  /** Publish a partner's DID log. It must start with the entries that are published. */
  uploadDidLogOf: (partner: string, id: string, body: string, options?: CallOptions): Promise<string> =>
    call('PUT', path`/management/api/partners/${partner}/identifier-entries/${id}`, {
      body,
      mediaType: 'application/jsonl+json',
      answer: 'text',
      options,
    }),
  /** List a partner's status lists. */
  listStatusListEntriesOf: (
    partner: string,
    query?: { page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.StatusListEntryPage> =>
    call('GET', path`/management/api/partners/${partner}/status-list-entries`, { query, options }),
  /** Register an application of a partner. */
  createApplication: (
    partner: string,
    body: Types.NewApplication,
    options?: CallOptions,
  ): Promise<Types.ApplicationWithCredentials> =>
    call('POST', path`/management/api/partners/${partner}/applications`, { body, options }),
  /** List a partner's applications. */
  listApplications: (
    partner: string,
    query?: { page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.ApplicationPage> =>
    call('GET', path`/management/api/partners/${partner}/applications`, { query, options }),
  /** Read an application. */
  getApplication: (partner: string, id: string, options?: CallOptions): Promise<Types.Application> =>
    call('GET', path`/management/api/partners/${partner}/applications/${id}`, { options }),
  /** Change an application's name or subscriptions. */
  changeApplication: (
    partner: string,
    id: string,
    body: Types.ApplicationChange,
    options?: CallOptions,
  ): Promise<Types.Application> =>
    call('PATCH', path`/management/api/partners/${partner}/applications/${id}`, { body, options }),
  /** Delete an application, which ends its tokens. */
  deleteApplication: (partner: string, id: string, options?: CallOptions): Promise<void> =>
    call('DELETE', path`/management/api/partners/${partner}/applications/${id}`, {
      answer: 'nothing',
      options,
    }),
  /** Make new credentials, which ends the former ones. */
  replaceCredentials: (
    partner: string,
    id: string,
    options?: CallOptions,
  ): Promise<Types.ApplicationWithCredentials> =>
    call('POST', path`/management/api/partners/${partner}/applications/${id}/credentials`, { options }),
  /** List who changed what. */
  listAuditRecords: (
    query?: { partner_id?: string; subject_id?: string; page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.AuditRecordPage> => call('GET', path`/management/api/audit`, { query, options }),
});

export const authoringOperations = (call: Call) => ({
  /** Reserve the address of a DID. */
  createIdentifierEntry: (partner: string, options?: CallOptions): Promise<Types.NewIdentifierEntry> =>
    call('POST', path`/api/v1/identifier/business-entities/${partner}/identifier-entries`, { options }),
  /** List the partner's DIDs. */
  listIdentifierEntries: (
    partner: string,
    query?: { page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.IdentifierEntryPage> =>
    call('GET', path`/api/v1/identifier/business-entities/${partner}/identifier-entries`, { query, options }),
  /** Read an identifier entry, and its ETag. */
  getIdentifierEntry: (partner: string, id: string, options?: CallOptions): Promise<Types.IdentifierEntry> =>
    call('GET', path`/api/v1/identifier/business-entities/${partner}/identifier-entries/${id}`, { options }),
  /** Publish a DID log. It must start with the entries that are published. */
  uploadDidLog: (partner: string, id: string, body: string, options?: CallOptions): Promise<string> =>
    call('PUT', path`/api/v1/identifier/business-entities/${partner}/identifier-entries/${id}`, {
      body,
      mediaType: 'application/jsonl+json',
      answer: 'text',
      options,
    }),
  /** Publish the witnesses' approvals, before the entries that they approve. */
  uploadWitnessFile: (
    partner: string,
    id: string,
    body: Types.WitnessFile,
    options?: CallOptions,
  ): Promise<string> =>
    call(
      'PUT',
      path`/api/v1/identifier/business-entities/${partner}/identifier-entries/${id}/did-witness.json`,
      { body, answer: 'text', options },
    ),
  /** Reserve the address of a status list. */
  createStatusListEntry: (partner: string, options?: CallOptions): Promise<Types.NewStatusListEntry> =>
    call('POST', path`/api/v1/status/business-entities/${partner}/status-list-entries`, { options }),
  /** List the partner's status lists. */
  listStatusListEntries: (
    partner: string,
    query?: { page?: number; size?: number },
    options?: CallOptions,
  ): Promise<Types.StatusListEntryPage> =>
    call('GET', path`/api/v1/status/business-entities/${partner}/status-list-entries`, { query, options }),
  /** Read a status list entry, and its ETag. */
  getStatusListEntry: (partner: string, id: string, options?: CallOptions): Promise<Types.StatusListEntry> =>
    call('GET', path`/api/v1/status/business-entities/${partner}/status-list-entries/${id}`, { options }),
  /** Publish a status list token. One with an older iat gets 409. */
  uploadStatusList: (partner: string, id: string, body: string, options?: CallOptions): Promise<string> =>
    call('PUT', path`/api/v1/status/business-entities/${partner}/status-list-entries/${id}`, {
      body,
      mediaType: 'application/statuslist+jwt',
      answer: 'text',
      options,
    }),
  /** The same, for a token of the Swiss profile only: it needs profile_version and exp. */
  uploadSwissStatusList: (
    partner: string,
    id: string,
    body: string,
    options?: CallOptions,
  ): Promise<string> =>
    call('PUT', path`/api/v2/status/business-entities/${partner}/status-list-entries/${id}`, {
      body,
      mediaType: 'application/statuslist+jwt',
      answer: 'text',
      options,
    }),
});
