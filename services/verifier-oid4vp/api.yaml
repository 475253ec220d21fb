# `npm run generate` makes openapi.json and the client from this. CONTRIBUTING.md explains the shorthand.
info:
  title: Verifier for wallets
  description: OpenID4VP. A wallet gets these URLs from a verification's deeplink.
paths:
  /oid4vp/api/openid-client-metadata.json:
    get:
      operationId: getClientMetadata
      summary: Read the verifier's name, logo and algorithms
      responses:
        200: { description: The client metadata, body: JsonObject }
  /oid4vp/api/request-object/{id}:
    get:
      operationId: getRequestObject
      summary: Read what a pending verification asks for
      responses:
        200:
          description: The request object, signed or plain
          content:
            application/oauth-authz-req+jwt: { schema: { type: string } }
            application/json: { schema: { $ref: RequestObject } }
  /oid4vp/api/request-object/{id}/response-data:
    post:
      operationId: submitResponse
      summary: Present credentials, or decline. Exactly one submission decides the result
      parameters:
        - name: SVC-API-Version
          in: header
          description: 1 is Presentation Exchange and 2 is DCQL. Without it, the fields decide.
          schema: { enum: ['1', '2'] }
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded: { schema: { $ref: Submission } }
      responses:
        200:
          description: Taken. In the profile svc there is no body unless the verification has a redirect_uri
          content:
            application/json:
              schema: { type: object, properties: { redirect_uri: { type: string } } }
schemas:
  RequestObject:
    type: object
    required: [client_id, response_type, response_mode, response_uri, nonce, state, version, client_metadata]
    properties:
      client_id: { type: string }
      client_id_scheme: { enum: [did] }
      response_type: { enum: [vp_token] }
      response_mode: { enum: [direct_post, direct_post.jwt] }
      response_uri: { type: string }
      nonce: { type: string }
      state: { type: string }
      version: { type: string }
      dcql_query: { $ref: JsonObject }
      presentation_definition: { $ref: JsonObject }
      verification_purpose: { $ref: JsonObject }
      client_metadata: { $ref: JsonObject }
  Submission:
    type: object
    properties:
      vp_token: { type: string, description: 'For DCQL, a JSON object of query id to presentations.' }
      presentation_submission: { type: string, description: The descriptor map of Presentation Exchange. }
      error: { type: string, examples: [access_denied] }
      error_description: { type: string }
      response: { type: string, description: 'For direct_post.jwt, a JWE of the other fields.' }
      state: { type: string }
