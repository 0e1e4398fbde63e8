openapi: 3.1.0
info: {title: Shop, version: "1"}
servers: [{url: "https://shop.example/v1"}]
security: [{oauth: []}]
paths:
  /orders:
    get:
      operationId: listOrders
      tags: [Sales]
      summary: List orders
      security: [{oauth: [read]}]
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [open, paid]}}
        - {name: limit, in: query, schema: {type: integer, maximum: 100}}
        - {name: trace, x-internal: true, in: query, schema: {type: boolean}}
        - {name: filter, in: query, style: deepObject, schema: {type: object}}
        - {name: ids, in: query, schema: {type: array, items: {type: integer}}}
      responses:
        "200": {description: Orders, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Order"}}}}}
    post:
      operationId: createOrder
      tags: [Orders]
      summary: Create an order
      security: [{oauth: [read, write]}]
      requestBody:
        content:
          application/json: {schema: {$ref: "#/components/schemas/Draft"}}
      responses:
        "201": {description: Made}
        "409": {description: Clash, content: {application/json: {schema: {properties: {hint: {type: string, x-sensitive: true}}}}}}
        "422": {description: Refused}
        "400": {content: {application/json: {schema: {properties: {reason: {}, field: {}}}}}}
        "5XX": {content: {application/json: {schema: {properties: {dump: {x-sensitive: true}}}}}}
  /orders/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get: {operationId: getOrder, tags: [Orders], summary: Get an order}
    delete: {operationId: deleteOrder, tags: [Orders], summary: Delete an order}
  /orders/export:
    get: {operationId: exportOrders, x-sensitive: true}
  /debug:
    post: {operationId: debug, x-internal: true}
  /notes:
    post:
      operationId: addNote
      tags: [Notes]
      summary: Add a note
      x-verticals: [retail]
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, properties: {words: {type: array, items: {type: string}}}}
            encoding: {words: {style: pipeDelimited, explode: false}}
  /profile:
    get:
      operationId: getProfile
      tags: [Shop]
      summary: Get the profile
      responses: {"2XX": {content: {"*/*": {schema: {properties: {shop: {}}}}}}}
  /logo: {get: {security: [], servers: [{url: "https://cdn.example"}]}}
  /token: {get: {operationId: getToken, tags: [Shop], summary: Get a token}}
  /rpc: {get: {operationId: ask, parameters: [{name: action, in: query}]}}
  /rpc?action=ListKeys: {get: {operationId: listKeys, x-sensitive: true}}
  /rpc?action=ListPins: {get: {operationId: listPins, x-sensitive: true}}
components:
  securitySchemes:
    oauth: {type: oauth2, flows: {}}
  schemas:
    Draft:
      type: object
      required: [item]
      properties:
        item: {type: string, pattern: "^[a-z]+$"}
        count: {type: integer, format: int32, minimum: 1}
        pin: {type: string, x-sensitive: true}
        voucher: {type: string, format: password}
        labels: {additionalProperties: {type: string}}
        extra: {}
        notes: {type: object}
        delivery: {oneOf: [{$ref: "#/components/schemas/Post"}, {type: string}], discriminator: {propertyName: by, mapping: {post: Post}}}
        gift: {$ref: "#/components/schemas/Box"}
        payment:
          oneOf:
            - {type: object, properties: {kind: {const: card}, number: {type: string}}}
            - {type: object, properties: {kind: {const: cash}, change: {type: boolean}}}
    Post: {properties: {by: {type: string}}}
    Box:
      type: object
      properties:
        label: {type: [string, "null"], maxLength: 20}
        inner: {$ref: "#/components/schemas/Box"}
    Order:
      type: object
      properties:
        total: {type: number}
        phone: {type: string, x-identity: true}
        stage: {type: string, enum: [new, sent]}
        secret: {type: string, x-sensitive: true}
        access_token: {type: string}
        keys: {additionalProperties: {x-sensitive: true}}
        buyer: {type: object, properties: {email: {type: string, x-identity: true}}}
        seller: {anyOf: [{properties: {login: {}}}, {properties: {slug: {}}}]}
        contact: {anyOf: [{properties: {at: {description: Home}}}, {properties: {at: {description: Work}}}]}
        lines: {anyOf: [{items: {properties: {sku: {}}}}, {items: {properties: {code: {}}}}]}
