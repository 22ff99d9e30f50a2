cases:
  - id: portable/unused-definitions
    title: Schemas carry no definitions that they do not use
    level: warning
    why: Many clients send the whole schema to the model with every request, so unused definitions cost tokens.
    fix: Remove them. `mcp-conform fix -- COMMAND` prints the result.
    sources:
      - https://github.com/openai/codex/blob/339e981ba71b131eae3e2086a22b143f455a8cb8/codex-rs/tools/src/json_schema.rs
    shape:
      each: schema
      check: definitions-used
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { user: { $ref: "#/$defs/User" } }
                $defs: { User: { type: object } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { definitions: { type: object, properties: { word: { type: string } } } }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {}, $defs: { User: { type: object } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema:
                type: object
                properties: {}
                definitions: { Loop: { items: { $ref: "#/definitions/Loop" } } }
