cases:
  - id: client/ref-lookalike
    title: The key $ref stands only where it is a reference
    why: >-
      LangChain follows every key named `$ref`, also as the name of a property or in a sample value. Where that leads
      nowhere, it cannot ask the model.
    fix:
      - { at: &name /properties/\$ref$, text: Rename the property. }
      - { not_at: *name, text: Give the sample in a description. }
    shape:
      each: input-subschema
      # Following a recursive schema is slow, so it is kept for the parts that could hold such a key.
      when:
        not:
          properties:
            properties: { properties: { $ref: false } }
          patternProperties:
            ^(default|const|enum|examples?)$: { not: { type: object }, items: { not: { type: [object, array] } } }
      must:
        properties:
          properties: { properties: { $ref: false } }
        patternProperties:
          ^(default|const|enum|examples?)$: { $ref: "#/$defs/plain" }
        $defs:
          plain:
            properties: { $ref: false }
            additionalProperties: { $ref: "#/$defs/plain" }
            items: { $ref: "#/$defs/plain" }
      message: ${tool} has a key `$ref` that is no reference in its inputSchema
    clients:
      - client: langchain
        effect: server
        note: The agent's run ends before its first request.
        basis: run
        date: "2026-12-31"
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { user: { $ref: "#/$defs/User" } }
                $defs: { User: { type: object, properties: { name: { type: string } } } }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { $ref: { type: string } } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { schema: { type: object, additionalProperties: true, default: { items: { $ref: "#/gone" } } } }
