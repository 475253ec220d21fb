# What the services' documents have in common. A service's api.yaml may refer to these.
securitySchemes:
  management:
    type: http
    scheme: bearer
    description: An API key or an OAuth access token, as MANAGEMENT_AUTH says. With `none`, no header is needed.
parameters:
  id: { name: id, in: path, required: true, schema: { type: string, format: uuid } }
  page: { name: page, in: query, schema: { type: integer, minimum: 0, default: 0 } }
  size: { name: size, in: query, schema: { type: integer, minimum: 1, maximum: 200, default: 20 } }
  idempotencyKey:
    name: Idempotency-Key
    in: header
    description: A retry with the same key gets the first answer. With another body it gets 422.
    schema: { type: string, maxLength: 255 }
schemas:
  ApiErrorDto:
    type: object
    required: [error, error_description, detail]
    properties:
      error: { type: [string, 'null'], description: A stable code. }
      error_description: { type: [string, 'null'] }
      detail: { type: string, description: The field and the cause. }
  PageInfo:
    type: object
    required: [size, number, totalElements, totalPages]
    properties:
      size: { type: integer }
      number: { type: integer }
      totalElements: { type: integer }
      totalPages: { type: integer }
  JsonObject: { type: object, additionalProperties: true }
  Warnings:
    type: array
    description: What is allowed in the request, but probably a mistake. Absent if there is nothing to say.
    items: { type: string }
