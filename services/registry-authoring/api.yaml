# `npm run generate` makes openapi.json and the client from this. CONTRIBUTING.md explains the shorthand.
info:
  title: Registry
  description: The operator registers partners. Their applications publish DID logs and status lists. Anyone may read those.
securitySchemes:
  management: { type: http, scheme: bearer, description: The OPERATOR_TOKEN. }
  application: { type: http, scheme: bearer, description: An access token from /oauth/token. }
paths:
  /api/v1/did/{id}/did.jsonl:
    get:
      operationId: readDidLog
      summary: Read a DID log
      parameters: &ifNoneMatch
        - { name: If-None-Match, in: header, schema: { type: string } }
      responses:
        200: { description: The log, text: application/jsonl+json }
        304: &unchanged { description: It still has that ETag }
  /api/v1/did/{id}/did-witness.json:
    get:
      operationId: readWitnessFile
      summary: Read the witnesses' approvals of a did:webvh log
      parameters: *ifNoneMatch
      responses:
        200: { description: The approvals, body: WitnessFile }
        304: *unchanged
  /api/v1/statuslist/{id}.jwt:
    get:
      operationId: readStatusList
      summary: Read a status list token
      parameters: *ifNoneMatch
      responses:
        200: { description: The token, text: application/statuslist+jwt }
        304: *unchanged
  /oauth/token:
    post:
      operationId: grantTokens
      summary: Get an access token. The customer key and secret may also be sent with HTTP Basic
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded: { schema: { $ref: TokenRequest } }
      responses:
        200: { description: The tokens, body: Tokens }
  /api/v1/identifier/business-entities/{partner}/identifier-entries:
    post:
      operationId: createIdentifierEntry
      summary: Reserve the address of a DID
      security: &application [application: []]
      responses:
        201: { description: The entry, body: NewIdentifierEntry }
    get:
      operationId: listIdentifierEntries
      summary: List the partner's DIDs
      security: *application
      page: IdentifierEntry
  /api/v1/identifier/business-entities/{partner}/identifier-entries/{id}:
    get:
      operationId: getIdentifierEntry
      summary: Read an identifier entry, and its ETag
      security: *application
      responses:
        200: { description: The entry, body: IdentifierEntry }
    put:
      operationId: uploadDidLog
      summary: Publish a DID log. It must start with the entries that are published
      security: *application
      parameters: &ifMatch
        - { name: If-Match, in: header, description: Another ETag gets 412., schema: { type: string } }
      text: application/jsonl+json
      responses: &published
        200: { description: Published. The header ETag names this version, text: text/plain }
  /api/v1/identifier/business-entities/{partner}/identifier-entries/{id}/did-witness.json:
    put:
      operationId: uploadWitnessFile
      summary: Publish the witnesses' approvals, before the entries that they approve
      security: *application
      parameters: *ifMatch
      body: WitnessFile
      responses: *published
  /api/v1/status/business-entities/{partner}/status-list-entries:
    post:
      operationId: createStatusListEntry
      summary: Reserve the address of a status list
      security: *application
      responses:
        200: { description: The entry, body: NewStatusListEntry }
    get:
      operationId: listStatusListEntries
      summary: List the partner's status lists
      security: *application
      page: StatusListEntry
  /api/v1/status/business-entities/{partner}/status-list-entries/{id}:
    get:
      operationId: getStatusListEntry
      summary: Read a status list entry, and its ETag
      security: *application
      responses:
        200: { description: The entry, body: StatusListEntry }
    put:
      operationId: uploadStatusList
      summary: Publish a status list token. One with an older iat gets 409
      security: *application
      parameters: *ifMatch
      text: application/statuslist+jwt
      responses: *published
  /management/api/partners:
    post:
      operationId: createPartner
      summary: Register a partner
      body: NewPartner
      responses:
        201: { description: The partner, body: Partner }
    get:
      operationId: listPartners
      summary: List the partners
      page: Partner
  /management/api/partners/{partner}:
    get:
      operationId: getPartner
      summary: Read a partner
      responses:
        200: { description: The partner, body: Partner }
    patch:
      operationId: changePartner
      summary: Change a partner's contact. Its name never changes
      body: PartnerChange
      responses:
        200: { description: The partner, body: Partner }
    delete:
      operationId: deletePartner
      summary: Delete a partner and its applications. Its DID logs and status lists stay readable
      responses:
        204: { description: Deleted }
  /management/api/partners/{partner}/identifier-entries:
    get:
      operationId: listIdentifierEntriesOf
      summary: List a partner's DIDs
      page: IdentifierEntry
  /management/api/partners/{partner}/status-list-entries:
    get:
      operationId: listStatusListEntriesOf
      summary: List a partner's status lists
      page: StatusListEntry
  /management/api/partners/{partner}/applications:
    post:
      operationId: createApplication
      summary: Register an application of a partner
      body: NewApplication
      responses:
        201:
          { description: The application. Its credentials are shown once, body: ApplicationWithCredentials }
    get:
      operationId: listApplications
      summary: List a partner's applications
      page: Application
  /management/api/partners/{partner}/applications/{id}:
    get:
      operationId: getApplication
      summary: Read an application
      responses:
        200: { description: The application, body: Application }
    patch:
      operationId: changeApplication
      summary: Change an application's name or subscriptions
      body: ApplicationChange
      responses:
        200: { description: The application, body: Application }
    delete:
      operationId: deleteApplication
      summary: Delete an application, which ends its tokens
      responses:
        204: { description: Deleted }
  /management/api/partners/{partner}/applications/{id}/credentials:
    post:
      operationId: replaceCredentials
      summary: Make new credentials, which ends the former ones
      responses:
        201:
          { description: The application. Its credentials are shown once, body: ApplicationWithCredentials }
  /management/api/audit:
    get:
      operationId: listAuditRecords
      summary: List who changed what
      parameters:
        - { name: partner_id, in: query, schema: { type: string, format: uuid } }
        - { name: subject_id, in: query, schema: { type: string, format: uuid } }
      page: AuditRecord
schemas:
  Subscription: { enum: [identifier, status] }
  WitnessFile: { type: array, items: { $ref: JsonObject } }
  TokenRequest:
    type: object
    required: [grant_type]
    properties:
      grant_type: { enum: [client_credentials, refresh_token] }
      client_id: { type: string, description: The customer key. }
      client_secret: { type: string, description: The customer secret. }
      refresh_token: { type: string }
  Tokens:
    type: object
    required: all
    properties:
      access_token: { type: string }
      token_type: { enum: [Bearer] }
      expires_in: { type: integer }
      refresh_token: { type: string }
      refresh_expires_in: { type: integer }
      scope: { type: string }
  NewIdentifierEntry:
    type: object
    required: all
    properties: &identifier
      id: { type: string, format: uuid }
      identifier_registry_url: { type: string }
  IdentifierEntry:
    type: object
    required: all
    properties:
      <<: *identifier
      state: { enum: [EMPTY, PUBLISHED, DEACTIVATED] }
      did: { type: [string, 'null'] }
      version_id: { type: [string, 'null'] }
      created_at: { type: string, format: date-time }
      updated_at: { type: string, format: date-time }
  NewStatusListEntry:
    type: object
    required: all
    properties: &statusList
      id: { type: string, format: uuid }
      statusRegistryUrl: { type: string }
  StatusListEntry:
    type: object
    required: all
    properties:
      <<: *statusList
      state: { enum: [EMPTY, PUBLISHED] }
      did: { type: [string, 'null'] }
      iat: { type: [number, 'null'] }
      created_at: { type: string, format: date-time }
      updated_at: { type: string, format: date-time }
  NewPartner:
    type: object
    required: all
    properties: &partner
      name: { type: string, maxLength: 200 }
      contact_email: { type: string, examples: [it@example.org] }
  PartnerChange: { type: object, properties: *partner }
  Partner:
    type: object
    required: all
    properties:
      id: { type: string, format: uuid }
      <<: *partner
      created_at: { type: string, format: date-time }
  NewApplication:
    type: object
    required: all
    properties: &newApplication
      name: { type: string, maxLength: 200 }
      subscriptions: { type: array, items: { $ref: Subscription } }
  ApplicationChange: { type: object, properties: *newApplication }
  Application:
    type: object
    required: all
    properties: &storedApplication
      id: { type: string, format: uuid }
      partner_id: { type: string, format: uuid }
      <<: *newApplication
      created_at: { type: string, format: date-time }
  ApplicationWithCredentials:
    type: object
    required: all
    properties:
      <<: *storedApplication
      customer_key: { type: string }
      customer_secret: { type: string }
      bootstrap_refresh_token: { type: string }
      access_token: { type: string }
  AuditRecord:
    type: object
    required: all
    properties:
      id: { type: string, format: uuid }
      time: { type: string, format: date-time }
      actor:
        type: object
        required: [type]
        properties:
          type: { enum: [operator, application] }
          id: { type: string }
          acting_for: { type: string, description: What the operator's client sent as SVC-Acting-For. }
      action: { type: string }
      partner_id: { type: string }
      subject_id: { type: string }
      details: { $ref: JsonObject }
      outcome: { enum: [done, unconfirmed] }
      request_id: { type: string }
