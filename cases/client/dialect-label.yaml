cases:
  - id: client/dialect-label
    title: Input schemas carry no older dialect label
    why: >-
      An older label is no fault by itself, but Gemini's schema type has no `$schema`. Newer labels fall under
      `portable/draft-07`.
    fix: Leave `$schema` out. `mcp-conform fix -- COMMAND` prints the result.
    fix_in:
      zod: >-
        With Zod 4, add `.meta({ $schema: undefined })` to the root object.
    shape:
      each: input
      must:
        properties: { $schema: { pattern: "/draft/20" } }
      message: ${tool} labels its inputSchema ${value}
    clients:
      - client: gemini
        effect: request
        note: The field is unknown, and an unknown field fails the request.
        basis: source
        date: "2026-08-21"
        source: https://github.com/googleapis/js-genai/blob/6e9b35c45e21f0d37179a24d29dca01ebed698e6/src/types.ts
      - client: anthropic
        effect: request
        note: Some reports blame the label; those that isolate the cause find a tuple.
        basis: disputed
        date: "2026-08-18"
        source: https://github.com/kintone/mcp-server/issues/553
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { word: { type: string } } }
      fail:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { type: string } }
                $schema: "http://json-schema.org/draft-07/schema#"
