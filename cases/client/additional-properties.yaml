cases:
  - id: client/additional-properties
    title: Input schemas leave additionalProperties out
    why: >-
      Clients want opposite things here. Gemini has no such field, gemini-cli adds an argument of its own, and some
      clients close the root, while OpenAI's strict mode needs every object closed.
    fix:
      - when: &closed { const: false }
        text: >-
          Leave it out, which suits most clients, and ignore unknown arguments in the handler. Close objects only
          for a client that you run in strict mode.
      - { at: &root ^/inputSchema/additionalProperties$, when: { not: *closed }, text: Move the map into a parameter. }
      - not_at: *root
        when: { not: *closed }
        text: Leave it out. For a map, say in the description what its values are, and check them in the handler.
    fix_in:
      pydantic: { when: *closed, text: Leave `extra="forbid"` out of the model's config. }
      zod: { when: *closed, text: Use `z.object()` in place of `z.strictObject()`. }
      schemars: { when: *closed, text: "Leave `#[serde(deny_unknown_fields)]` out." }
    shape:
      each: input-subschema
      must:
        properties: { additionalProperties: false }
      message: ${tool} has `additionalProperties` in its inputSchema
    clients:
      - client: gemini-cli
        at: *root
        when: *closed
        effect: silent
        note: It offers the model the argument `wait_for_previous` and passes it on, which a closed object forbids.
        basis: run
        date: "2026-12-25"
      - client: [ai-sdk, opencode]
        at: *root
        when: { not: *closed }
        effect: silent
        note: The model is told that no other argument is allowed.
        basis: run
        date: "2026-12-25"
      - client: gemini-cli
        at: *root
        when: { type: object, required: [type], properties: { type: { not: { const: boolean } } } }
        effect: silent
        note: It offers the model the boolean `wait_for_previous` and passes it on, which this type forbids.
        basis: run
        date: "2026-12-25"
      - client: gemini
        effect: request
        note: The field is unknown, and an unknown field fails the request.
        basis: source
        date: "2026-08-21"
        source: https://github.com/googleapis/js-genai/blob/6e9b35c45e21f0d37179a24d29dca01ebed698e6/src/types.ts
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { additionalProperties: { type: string } } }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { word: { type: string } }, additionalProperties: false }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: {}
                additionalProperties: { type: string }
