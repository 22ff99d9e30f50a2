cases:
  - id: client/schema-size
    title: Input schemas are small and shallow enough for the client
    why: Model APIs limit a schema's depth and size, and Codex thins out a large one until it fits.
    fix:
      - { kind: [very-deep, deep], text: Flatten the tool's arguments. }
      - { kind: [properties, characters, bytes], text: Split the tool. }
      - { kind: [enum-values, characters, bytes], text: Move long lists of choices into a tool of their own. }
      - { kind: bytes, text: Shorten the descriptions of its parameters. }
    shape:
      each: input
      check: schema-size
      with:
        very-deep: { of: levels, most: 32 }
        deep: { of: levels, most: 10 }
        properties: { of: properties, most: 5000 }
        enum-values: { of: enum values, most: 1000 }
        characters: { of: characters, most: 120000 }
        # Codex counts only the keywords that it keeps.
        bytes:
          of: bytes
          most: 5000
          keywords: [type, description, enum, const, items, minItems, properties, required, additionalProperties,
            anyOf, oneOf, allOf, $ref]
    clients:
      - client: [codex, codex-functions]
        kind: bytes
        effect: silent
        note: Descriptions, then definitions, then deep structure are removed until 5,000 bytes are left.
        basis: run
        date: "2026-12-25"
      - client: openai-strict
        kind: [very-deep, deep, properties, enum-values, characters]
        effect: request
        note: Strict mode takes 10 levels, 5,000 properties, 1,000 enum values and 120,000 characters.
        basis: docs
        date: "2026-02"
        source: https://jsonschemaprofiles.unitvectorylabs.com/schemas/openai
      - client: gemini
        kind: very-deep
        effect: request
        note: Vertex takes 32 levels at most.
        basis: docs
        date: "2026-10-29"
        source: https://docs.cloud.google.com/gemini-enterprise-agent-platform/models/tools/function-calling
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { user: { type: object, properties: { id: { type: string } } } }
      fail:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { rows: { items: { items: { items: { items: { items: { items: { items: { items: { items: { items: {} } } } } } } } } } } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties:
                  home: &address
                    type: object
                    properties:
                      street: &line
                        type: string
                        description: >-
                          One line of the address, as it is written on an envelope in the country where it is. Do not shorten
                          any word of it, and do not translate it into the language of the conversation.
                      house: *line
                      floor: *line
                      town: *line
                      region: *line
                      country: *line
                  work: *address
                  billing: *address
                  shipping: *address
          finds: bytes
