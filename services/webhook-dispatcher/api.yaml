# `npm run generate` makes openapi.json and the client from this. CONTRIBUTING.md explains the shorthand.
info:
  title: Webhooks
  description: Endpoints get each event at least once, in no order, signed as Standard Webhooks says.
paths:
  /management/api/webhook-endpoints:
    post:
      operationId: createEndpoint
      summary: Register an endpoint
      body: NewEndpoint
      responses:
        201: { description: The endpoint. Its secret is shown once, body: EndpointWithSecret }
    get:
      operationId: listEndpoints
      summary: List the endpoints
      page: Endpoint
  /management/api/webhook-endpoints/{id}:
    parameters: &endpointId
      - name: id
        in: path
        required: true
        description: A UUID, or "settings" for the endpoint of WEBHOOK_CALLBACK_URI.
        schema: { type: string }
    get:
      operationId: getEndpoint
      summary: Read an endpoint
      responses:
        200: { description: The endpoint, body: Endpoint }
    patch:
      operationId: changeEndpoint
      summary: Switch an endpoint on or off, or change its event types
      body: EndpointChange
      responses:
        200: { description: The endpoint, body: Endpoint }
    delete:
      operationId: deleteEndpoint
      summary: Delete an endpoint
      responses:
        204: { description: Deleted }
  /management/api/webhook-endpoints/{id}/rotate-secret:
    post:
      operationId: rotateSecret
      summary: Make a new secret. For a while, deliveries are signed with both
      body: SecretRotation
      responses:
        200: { description: The endpoint. Its secret is shown once, body: EndpointWithSecret }
  /management/api/webhook-endpoints/{id}/replay:
    parameters: *endpointId
    post:
      operationId: replayFailed
      summary: Send all of an endpoint's failed deliveries again
      responses:
        202: { description: Queued, body: Replayed }
  /management/api/webhook-deliveries:
    get:
      operationId: listDeliveries
      summary: List the deliveries
      parameters:
        - { name: endpoint_id, in: query, schema: { type: string } }
        - { name: event_id, in: query, schema: { type: string } }
        - { name: state, in: query, schema: { $ref: DeliveryState } }
      page: Delivery
  /management/api/webhook-deliveries/{id}:
    get:
      operationId: getDelivery
      summary: Read a delivery and its latest attempts
      responses:
        200: { description: The delivery, body: Delivery }
  /management/api/webhook-deliveries/{id}/replay:
    post:
      operationId: replayDelivery
      summary: Send a delivery again
      responses:
        202: { description: Queued, body: Delivery }
webhooks:
  event:
    post:
      summary: What an endpoint gets. It holds no personal data
      requestBody:
        content:
          application/json: { schema: { $ref: WebhookEvent } }
      responses:
        2XX: { description: Delivered }
        410: { description: Disables the endpoint }
        default: { description: Tried again later }
schemas:
  EventType: { enum: [verification.completed, credential.status_changed] }
  DeliveryState: { enum: [pending, delivered, failed] }
  WebhookEvent:
    oneOf:
      - type: object
        required: all
        properties:
          type: { enum: [verification.completed] }
          timestamp: { type: string, format: date-time }
          verification_id: { type: string, format: uuid }
          state: { enum: [SUCCESS, FAILED] }
      - type: object
        required: all
        properties:
          type: { enum: [credential.status_changed] }
          timestamp: { type: string, format: date-time }
          management_id: { type: string, format: uuid }
          status: { enum: [OFFERED, CANCELLED, READY, ISSUED, SUSPENDED, REVOKED] }
          phase: { enum: [IN_PROGRESS, DEFERRED, READY, ISSUED, SUSPENDED, REVOKED, CANCELLED, EXPIRED] }
  NewEndpoint:
    type: object
    required: [url]
    properties:
      url: { type: string, examples: ['https://shop.example.org/webhooks'] }
      event_types: { type: array, minItems: 1, items: { $ref: EventType } }
  EndpointChange:
    type: object
    properties:
      enabled: { type: boolean }
      event_types: { type: array, minItems: 1, items: { $ref: EventType } }
  SecretRotation:
    type: object
    properties:
      overlap_seconds: { type: integer, minimum: 0, maximum: 2592000, default: 86400 }
  Endpoint:
    type: object
    required: all
    properties: &endpoint
      id: { type: string }
      url: { type: [string, 'null'] }
      event_types: { type: [array, 'null'], description: Null is every type., items: { $ref: EventType } }
      enabled: { type: boolean }
      created_at: { type: string, format: date-time }
  EndpointWithSecret:
    type: object
    required: [id, url, event_types, enabled, created_at, secret]
    properties:
      <<: *endpoint
      secret: { type: string }
      former_secret_valid_until: { type: string, format: date-time }
  Replayed: { type: object, required: all, properties: { replayed: { type: integer } } }
  Delivery:
    type: object
    required: all
    properties:
      id: { type: string, format: uuid }
      endpoint_id: { type: string }
      event_id: { type: string, format: uuid }
      event: { $ref: WebhookEvent }
      state: { $ref: DeliveryState }
      attempts:
        type: array
        items:
          type: object
          required: all
          properties:
            at: { type: string, format: date-time }
            status: { type: [integer, 'null'] }
            error: { type: [string, 'null'] }
      next_attempt_at: { type: [string, 'null'], format: date-time }
      created_at: { type: string, format: date-time }
