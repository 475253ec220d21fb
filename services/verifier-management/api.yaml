# `npm run generate` makes openapi.json and the client from this. CONTRIBUTING.md explains the shorthand.
info:
  title: Verifier management
  description: A business system asks for credentials here, and reads the results.
paths:
  /management/api/verifications:
    post:
      operationId: createVerification
      summary: Ask for credentials. Show the deeplink to the person, as a link or a QR code
      body: NewVerification
      responses:
        200: { description: The pending verification, body: Verification }
  /management/api/verifications/{id}:
    get:
      operationId: getVerification
      summary: Read a verification and its result
      parameters:
        - name: wait
          in: query
          description: Holds the answer for up to this many seconds while the verification is pending.
          schema: { type: number, minimum: 0, maximum: 30 }
        - { name: include, in: query, schema: { enum: [evidence] } }
        - name: response_code
          in: query
          description: The code that the browser brought back. With a redirect_uri, the claims are withheld without it.
          schema: { type: string }
      responses:
        200: { description: The verification, body: Verification }
    delete:
      operationId: deleteVerification
      summary: Erase a verification
      responses:
        204: { description: Erased }
schemas:
  NewVerification:
    type: object
    description: It needs accepted_issuer_dids or trust_anchors, and dcql_query or presentation_definition.
    examples:
      - profile: oid4vp-1.0
        accepted_issuer_dids: ['did:webvh:scid:registry.example.org:api:v1:did:id']
        dcql_query:
          credentials:
            - {
                id: id,
                format: dc+sd-jwt,
                meta: { vct_values: [demo-id-v1] },
                claims: [{ path: [birth_date] }],
              }
    properties:
      accepted_issuer_dids: { type: array, items: { type: string } }
      trust_anchors: { type: array, maxItems: 20, items: { $ref: TrustAnchor } }
      profile: { enum: [svc, oid4vp-1.0], description: Strict OpenID4VP 1.0 wallets need oid4vp-1.0. }
      jwt_secured_authorization_request: { type: boolean }
      response_mode: { enum: [direct_post, direct_post.jwt] }
      dcql_query: { $ref: DcqlQuery }
      presentation_definition: { $ref: PresentationDefinition }
      verification_purpose: { $ref: VerificationPurpose }
      redirect_uri:
        { type: string, description: 'Where the wallet sends the browser, with a response_code added.' }
      configuration_override:
        type: object
        properties:
          external_url: { type: string }
          verifier_did: { type: string }
          verification_method: { type: string }
          key_id: { type: string }
  TrustAnchor:
    type: object
    required: [did, trust_registry_uri]
    properties:
      did: { type: string }
      trust_registry_uri: { type: string }
      require: { enum: [issuance, identity], default: issuance }
  VerificationPurpose:
    type: object
    description: Names and descriptions are by language tag, and need a text under "default".
    properties:
      scope: { type: string }
      purpose_name: { type: object, additionalProperties: { type: string } }
      purpose_description: { type: object, additionalProperties: { type: string } }
  DcqlQuery:
    type: object
    description: OpenID4VP 1.0 section 6. Members that constrain nothing are kept as annotations.
    required: [credentials]
    properties:
      credentials: { type: array, minItems: 1, maxItems: 50, items: { $ref: CredentialQuery } }
      credential_sets:
        type: array
        items:
          type: object
          required: [options]
          properties:
            options: { type: array, items: { type: array, items: { type: string } } }
            required: { type: boolean, default: true }
  CredentialQuery:
    type: object
    required: [id, format, meta]
    properties:
      id: { type: string }
      format: { enum: [dc+sd-jwt, vc+sd-jwt] }
      multiple: { type: boolean, default: false }
      meta:
        type: object
        required: [vct_values]
        properties:
          vct_values: { type: array, minItems: 1, items: { type: string } }
      claims:
        type: array
        items:
          type: object
          required: [path]
          properties:
            id: { type: string }
            path: { type: array, minItems: 1, items: { type: [string, integer, 'null'] } }
            values: { type: array, items: { type: [string, integer, boolean] } }
      claim_sets: { type: array, items: { type: array, items: { type: string } } }
      require_cryptographic_holder_binding: { type: boolean, default: true }
      trusted_authorities:
        type: array
        items:
          type: object
          required: [type, values]
          properties:
            type: { enum: [did] }
            values: { type: array, items: { type: string } }
  PresentationDefinition:
    type: object
    description: Presentation Exchange 2. A constraint that the verifier would not enforce is refused.
    required: [input_descriptors]
    properties:
      id: { type: string }
      name: { type: string }
      purpose: { type: string }
      format: { $ref: JsonObject }
      input_descriptors: { type: array, minItems: 1, maxItems: 50, items: { $ref: InputDescriptor } }
  InputDescriptor:
    type: object
    required: [id, constraints]
    properties:
      id: { type: string }
      name: { type: string }
      purpose: { type: string }
      format: { $ref: JsonObject }
      constraints:
        type: object
        properties:
          id: { type: string }
          name: { type: string }
          purpose: { type: string }
          format: { $ref: JsonObject }
          limit_disclosure: { enum: [required, preferred] }
          fields:
            type: array
            items:
              type: object
              required: [path]
              properties:
                id: { type: string }
                name: { type: string }
                purpose: { type: string }
                path: { type: array, minItems: 1, items: { type: string } }
                optional: { type: boolean }
                filter: { $ref: JsonObject }
  Verification:
    type: object
    required: [id, request_nonce, state, wallet_response, verification_url, verification_deeplink]
    properties:
      id: { type: string, format: uuid }
      request_nonce: { type: string }
      state: { enum: [PENDING, SUCCESS, FAILED] }
      dcql_query: { $ref: DcqlQuery }
      presentation_definition: { $ref: PresentationDefinition }
      verification_purpose: { $ref: VerificationPurpose }
      wallet_response: { oneOf: [{ $ref: WalletResponse }, { type: 'null' }] }
      evidence:
        type: object
        description: The presentations as they were received, with include=evidence.
        required: [vp_token]
        properties: { vp_token: true, presentation_submission: true }
      verification_url: { type: string }
      verification_deeplink: { type: string }
      warnings: { $ref: Warnings }
  WalletResponse:
    type: object
    required: [error_code, error_description, credential_subject_data]
    properties:
      error_code: { type: [string, 'null'], examples: [credential_revoked] }
      error_description: { type: [string, 'null'] }
      credential_subject_data:
        type: [object, 'null']
        description: The disclosed claims, by the id of their credential query or input descriptor.
        additionalProperties: { type: array, items: { $ref: JsonObject } }
