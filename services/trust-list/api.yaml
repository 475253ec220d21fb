# `npm run generate` makes openapi.json and the client from this. CONTRIBUTING.md explains the shorthand.
info:
  title: Trust list
  description: A governing body says who is who, and what they may issue or verify. Anyone may read that.
paths:
  /api/v1/truststatements/{subject}:
    get:
      operationId: statementsAbout
      summary: Read the signed statements about a DID or another URI, newest first
      parameters:
        - { name: filter_active, in: query, schema: { type: boolean, default: true } }
        - { name: filter_format, in: query, schema: { $ref: StatementFormat } }
      responses:
        200: { description: The statements. An unknown subject has none, body: SignedStatements }
  /management/api/trust-statements:
    post:
      operationId: createStatement
      summary: Sign and publish a statement
      parameters: [idempotencyKey]
      body: NewStatement
      responses:
        201: { description: The statement, body: Statement }
    get:
      operationId: listStatements
      summary: List the statements
      parameters:
        - { name: subject, in: query, schema: { type: string } }
        - { name: type, in: query, schema: { type: string } }
        - { name: active, in: query, schema: { type: boolean } }
      page: Statement
  /management/api/trust-statements/{id}:
    get:
      operationId: getStatement
      summary: Read a statement
      responses:
        200: { description: The statement, body: Statement }
    delete:
      operationId: revokeStatement
      summary: Revoke a statement. It stays readable as inactive
      responses:
        200: { description: Stored and published, body: Statement }
        202: { description: Stored. Publishing goes on until it succeeds, body: Statement }
schemas:
  StatementFormat: { enum: [vc+sd-jwt, dc+sd-jwt, ldp_vc] }
  SignedStatement:
    description: An SD-JWT VC, or a W3C credential with a Data Integrity proof.
    oneOf: [{ type: string }, { $ref: JsonObject }]
  SignedStatements: { type: array, items: { $ref: SignedStatement } }
  NewStatement:
    type: object
    required: [type, subject, claims]
    examples:
      - type: TrustStatementIssuanceV1
        subject: 'did:tdw:scid:registry.example.org:api:v1:did:id'
        claims: { canIssue: demo-id-v1 }
    properties:
      type:
        type: string
        description: TrustStatementMetadataV1 (orgName), TrustStatementIssuanceV1 (canIssue), TrustStatementVerificationV1 (canVerify), or another of that pattern.
      subject: { type: string }
      claims: { $ref: JsonObject }
      format: { $ref: StatementFormat }
      valid_from: { type: string, format: date-time }
      valid_until: { type: string, format: date-time }
  Statement:
    type: object
    required: all
    properties:
      id: { type: string, format: uuid }
      statement: { $ref: SignedStatement }
      type: { type: string }
      subject: { type: string }
      format: { $ref: StatementFormat }
      claims: { $ref: JsonObject }
      active: { type: boolean }
      valid_from: { type: [string, 'null'], format: date-time }
      valid_until: { type: [string, 'null'], format: date-time }
      revoked_at: { type: [string, 'null'], format: date-time }
      created_at: { type: string, format: date-time }
