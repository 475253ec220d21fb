# `npm run generate` makes openapi.json and the client from this. CONTRIBUTING.md explains the shorthand.
info:
  title: Issuer
  description: A business system offers credentials and changes their status. Wallets collect them over OpenID4VCI 1.0.
securitySchemes:
  wallet:
    {
      type: http,
      scheme: bearer,
      description: 'The access token. One that is bound to a key uses the scheme DPoP.',
    }
paths:
  /management/api/credentials:
    post:
      operationId: createOffer
      summary: Offer a credential. Show the deeplink to the person, as a link or a QR code
      parameters: [idempotencyKey]
      body: NewOffer
      responses:
        200: { description: The offer, body: Offer }
  /management/api/credentials/{id}:
    get:
      operationId: getCredential
      summary: Read what has become of an offer. It shows no claims and no codes
      responses:
        200: { description: The credential's record, body: CredentialRecord }
    patch:
      operationId: supplyClaims
      summary: Supply the claims of a deferred offer
      body: JsonObject
      responses:
        200: { description: Ready for the wallet, body: StatusChange }
  /management/api/credentials/{id}/status:
    get:
      operationId: getStatus
      summary: Read a credential's status
      responses:
        200: { description: The status, body: CredentialState }
    patch:
      operationId: changeStatus
      summary: Cancel an offer, or suspend, reinstate or revoke a credential
      parameters:
        - { name: credentialStatus, in: query, required: true, schema: { $ref: CredentialStatus } }
      responses:
        200: { description: Stored and published, body: StatusChange }
        202: { description: Stored. Publishing goes on until it succeeds, body: StatusChange }
  /management/api/status-list:
    post:
      operationId: createStatusList
      summary: Create a status list and publish it in the registry
      body: NewStatusList
      responses:
        200: { description: The list, body: StatusList }
    get:
      operationId: listStatusLists
      summary: List the status lists
      page: StatusList
  /management/api/status-list/{id}:
    get:
      operationId: getStatusList
      summary: Read a status list's counters
      responses:
        200: { description: The list, body: StatusList }
    patch:
      operationId: changeStatusListKey
      summary: Sign a list with another key of its DID
      body: StatusListKeyChange
      responses:
        202: { description: It is signed again in the background, body: StatusList }
  /.well-known/openid-credential-issuer:
    get:
      operationId: getIssuerMetadata
      summary: Read the issuer's metadata
      responses: &metadata
        200:
          description: The metadata, signed if Accept asks for a JWT
          content:
            application/json: { schema: { $ref: JsonObject } }
            application/jwt: { schema: { type: string } }
  /.well-known/oauth-authorization-server:
    get:
      operationId: getAuthorizationServer
      summary: Read the authorization server's metadata
      responses: *metadata
  /.well-known/openid-configuration:
    get:
      operationId: getOpenidConfiguration
      summary: Read the same under the name that older wallets use
      responses: *metadata
  /oid4vci/vct/{name}:
    get:
      operationId: getTypeMetadata
      summary: Read a credential type's SD-JWT VC metadata
      responses:
        200: { description: The type metadata, body: JsonObject }
  /oid4vci/api/credential_offer/{reference}:
    get:
      operationId: getOfferByReference
      summary: Read the offer behind a credential_offer_uri
      responses:
        200: { description: The credential offer, body: JsonObject }
  /oid4vci/api/token:
    post:
      operationId: grantToken
      summary: Trade the pre-authorized code for an access token, once
      parameters:
        - { name: DPoP, in: header, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [grant_type, pre-authorized_code]
              properties:
                grant_type: { enum: ['urn:ietf:params:oauth:grant-type:pre-authorized_code'] }
                pre-authorized_code: { type: string }
                tx_code: { type: string }
      responses:
        200: { description: The token, body: WalletToken }
  /oid4vci/api/nonce:
    post:
      operationId: grantNonce
      summary: Get a nonce for key proofs, and in the header DPoP-Nonce one for DPoP
      responses:
        200: { description: The nonce, body: Nonce }
  /oid4vci/api/credential:
    post:
      operationId: collectCredential
      summary: Collect the credential, or a batch with one for each key proof
      security: [wallet: []]
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: CredentialRequest } }
          application/jwt: &encrypted { schema: { type: string, description: A JWE of the JSON form. } }
      responses: &collected
        200:
          description: The credentials
          content:
            application/json: { schema: { $ref: CredentialResponse } }
            application/jwt: *encrypted
        202:
          description: Not ready yet
          content:
            application/json: { schema: { $ref: Deferral } }
            application/jwt: *encrypted
  /oid4vci/api/deferred_credential:
    post:
      operationId: collectDeferredCredential
      summary: Collect a credential that was not ready
      security: [wallet: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [transaction_id]
              properties:
                transaction_id: { type: string }
                credential_response_encryption: { $ref: JsonObject }
          application/jwt: *encrypted
      responses: *collected
  /oid4vci/api/notification:
    post:
      operationId: notify
      summary: Say what became of the credential
      security: [wallet: []]
      body: Notification
      responses:
        204: { description: Recorded }
schemas:
  CredentialStatus: { enum: [OFFERED, CANCELLED, READY, ISSUED, SUSPENDED, REVOKED] }
  CredentialPhase:
    description: Finer than the status. IN_PROGRESS and DEFERRED read as OFFERED, and EXPIRED as CANCELLED.
    enum: [OFFERED, IN_PROGRESS, DEFERRED, READY, ISSUED, SUSPENDED, REVOKED, CANCELLED, EXPIRED]
  WalletEvent: { enum: [credential_accepted, credential_failure, credential_deleted] }
  SigningOverride:
    type: object
    properties:
      issuer_did: { type: string }
      verification_method: { type: string }
      key_id: { type: string }
  NewOffer:
    type: object
    required: [metadata_credential_supported_id]
    examples:
      - metadata_credential_supported_id: [demo-id]
        credential_subject_data: { given_name: Sample, family_name: Holder, birth_date: '1990-04-12' }
    properties:
      metadata_credential_supported_id: { type: array, minItems: 1, maxItems: 50, items: { type: string } }
      credential_subject_data: { $ref: JsonObject }
      offer_validity_seconds: { type: integer, minimum: 0, description: 0 counts as not given. }
      deferred_offer_validity_seconds:
        type: integer
        minimum: 0
        description: How long a deferred offer lasts from the wallet's first request for it.
      credential_valid_from: { type: string, format: date-time }
      credential_valid_until: { type: string, format: date-time }
      status_lists:
        type: array
        description: The statusRegistryUrl of lists. The first with room is used. Without one, it cannot be revoked.
        items: { type: string }
      tx_code:
        type: object
        description: Asks for a code that the person gets by another way.
        properties:
          length: { type: integer, minimum: 4, maximum: 12, default: 6 }
          description: { type: string, maxLength: 300 }
      credential_metadata:
        type: object
        description: All but deferred go into the credential, in the clear.
        properties: &credentialMetadata
          deferred: { type: boolean }
          vct#integrity: { type: string }
          vct_metadata_uri: { type: string }
          vct_metadata_uri#integrity: { type: string }
      offer_by_reference: { type: boolean }
      configuration_override:
        type: object
        properties:
          issuer_did: { type: string }
          verification_method: { type: string }
          key_id: { type: string }
          key_pin: { type: string, description: It has no effect. }
  Offer:
    type: object
    required: [management_id, offer_deeplink]
    properties:
      management_id: { type: string, format: uuid }
      offer_deeplink: { type: string }
      tx_code: { type: string }
      warnings: { $ref: Warnings }
  CredentialState:
    type: object
    required: [status, phase]
    properties: { status: { $ref: CredentialStatus }, phase: { $ref: CredentialPhase } }
  StatusChange:
    type: object
    required: [id, status, phase]
    properties:
      id: { type: string, format: uuid }
      status: { $ref: CredentialStatus }
      phase: { $ref: CredentialPhase }
      warnings: { $ref: Warnings }
  Issuance:
    type: object
    required: all
    properties: &issuance
      at: { type: string, format: date-time }
      credential_configuration_id: { type: string }
      count: { type: integer }
  CredentialRecord:
    type: object
    required: all
    properties:
      id: { type: string, format: uuid }
      status: { $ref: CredentialStatus }
      phase: { $ref: CredentialPhase }
      metadata_credential_supported_id: { type: array, items: { type: string } }
      credential_metadata: { type: object, required: [deferred], properties: *credentialMetadata }
      issuer_did: { type: string }
      created_at: { type: string, format: date-time }
      offer_expires_at: { type: string, format: date-time }
      credential_valid_from: { type: [string, 'null'], format: date-time }
      credential_valid_until: { type: [string, 'null'], format: date-time }
      status_list:
        type: [object, 'null']
        required: all
        properties:
          uri: { type: string }
          indexes: { type: array, items: { type: integer } }
          published: { type: boolean, description: Whether the registry has the present status. }
      issued:
        type: [object, 'null']
        description: The first of the issuances.
        required: all
        properties: *issuance
      issuances:
        { type: array, description: One for each type that was collected., items: { $ref: Issuance } }
      notification:
        type: [object, 'null']
        required: all
        properties: { event: { $ref: WalletEvent }, at: { type: string, format: date-time } }
  NewStatusList:
    type: object
    description: maxLength × bits is at most 200,000. Suspension needs 2 bits.
    required: [maxLength, config]
    examples: [{ type: TOKEN_STATUS_LIST, maxLength: 100000, config: { bits: 2 } }]
    properties:
      type: { enum: [TOKEN_STATUS_LIST] }
      maxLength: { type: integer, minimum: 1 }
      config:
        type: object
        required: [bits]
        properties: { bits: { enum: [1, 2, 4, 8] }, purpose: { type: string, maxLength: 200 } }
      configuration_override: { $ref: SigningOverride }
  StatusListKeyChange:
    type: object
    required: all
    properties: { configuration_override: { $ref: SigningOverride } }
  StatusList:
    type: object
    required: all
    properties:
      id: { type: string }
      statusRegistryUrl: { type: string }
      type: { enum: [TOKEN_STATUS_LIST] }
      maxListEntries: { type: integer }
      remainingListEntries: { type: integer }
      nextFreeIndex: { type: integer, description: How many entries have been handed out. }
      version: { type: string }
      config:
        type: object
        required: all
        properties: { bits: { enum: [1, 2, 4, 8] }, purpose: { type: string } }
  WalletToken:
    type: object
    required: all
    properties:
      access_token: { type: string }
      token_type: { enum: [BEARER, DPoP] }
      expires_in: { type: integer }
  Nonce: { type: object, required: all, properties: { c_nonce: { type: string } } }
  CredentialRequest:
    type: object
    required: [credential_configuration_id, proofs]
    properties:
      credential_configuration_id: { type: string }
      proofs: { type: object, required: all, properties: { jwt: { type: array, items: { type: string } } } }
      credential_response_encryption: { $ref: JsonObject }
  CredentialResponse:
    type: object
    required: [credentials, notification_id]
    properties:
      credentials:
        type: array
        items: { type: object, required: all, properties: { credential: { type: string } } }
      notification_id: { type: string }
      c_nonce: &nextNonce { type: string, description: For the key proofs of the offer's next type. }
  Deferral:
    type: object
    required: [transaction_id, interval]
    properties: { transaction_id: { type: string }, interval: { type: integer }, c_nonce: *nextNonce }
  Notification:
    type: object
    required: all
    properties: { notification_id: { type: string }, event: { $ref: WalletEvent } }
