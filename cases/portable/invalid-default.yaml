cases:
  - id: portable/invalid-default
    title: Every default in an input schema is a value that the schema allows
    level: warning
    why: >-
      A model may send the default that it is shown, and a client may fill it in. Whoever then checks the
      arguments against the schema refuses the call. JSON Schema recommends that a default be valid.
    fix:
      - { kind: value, text: "Change the default, or the schema that refuses it." }
      - kind: "null"
        text: Leave `default` out. A parameter that is not in `required` is optional without it.
    sources:
      - https://json-schema.org/draft/2020-12/json-schema-validation#section-9.2
    shape:
      each: input
      check: defaults-valid
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties:
                  limit: { type: integer, minimum: 1, default: 10 }
                  after: { anyOf: [{ type: string }, { type: "null" }], default: null }
                  default: { type: string }
                  since: { type: string, format: date, default: "" }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { limit: { type: integer, default: "10" } } }
          finds: gives `limit` the default "10"
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { after: { type: string, default: null } } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { sort by: { $ref: "#/$defs/Order", default: best } }
                $defs: { Order: { type: string, enum: [new, old] } }
