cases:
  - id: client/root-description
    title: An input schema's own description adds nothing to the tool's
    why: LangChain keeps one description for a tool, and Qwen Code sends no schema for a tool without arguments.
    fix: Move the text into the tool's description. Pydantic and schemars take it from the comment on the arguments' type.
    shape:
      each: tool
      check: described-once
    clients:
      - client: langchain
        kind: second
        effect: silent
        note: The text never reaches the model.
        basis: run
        date: "2026-12-31"
      - client: qwen-code
        beside:
          propertyNames:
            enum: [$comment, $schema, additionalProperties, deprecated, description, examples, properties, readOnly,
              title, type, writeOnly]
          properties: { properties: { maxProperties: 0 }, additionalProperties: { const: false } }
          anyOf: [{ required: [properties] }, { required: [additionalProperties] }]
        effect: silent
        note: The schema is left out, and its text with it.
        basis: run
        date: "2026-12-31"
    examples:
      pass:
        - tools:
            - name: lookup
              description: Looks up one word. Give it in lower case.
              inputSchema: &described { type: object, description: Give it in lower case., properties: { word: { type: string } } }
      fail:
        - tools: [{ name: lookup, description: Looks up one word., inputSchema: *described }]
        - tools: [{ name: lookup, inputSchema: *described }]
          finds: its only description
