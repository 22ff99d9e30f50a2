cases:
  - id: client/empty-properties
    title: Objects in an input schema have at least one property
    why: >-
      Clients want opposite things here: Gemini refused empty `properties` in 2025, and OpenAI refuses a root
      without it.
    fix:
      - at: &root ^/inputSchema/properties$
        text: "For a tool with no arguments keep `properties: {}`, which suits most clients."
      - { not_at: *root, text: Give a nested object its fields. }
    shape:
      each: input-subschema
      must:
        properties: { properties: { minProperties: 1 } }
      message: ${tool} has empty `properties` in its inputSchema
    clients:
      - client: gemini
        effect: request
        note: The API answered 400 in 2025; no later report is known.
        basis: disputed
        date: "2025-03-13"
        source: https://github.com/CherryHQ/cherry-studio/issues/3270
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { word: { type: string } } }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
