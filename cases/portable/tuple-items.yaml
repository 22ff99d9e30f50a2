cases:
  - id: portable/tuple-items
    title: No schema gives items as a list
    why: A list under `items` is how Draft-07 writes a tuple. It is not valid 2020-12, which model APIs demand.
    fix: Use one `items` schema with `minItems` and `maxItems`, or an object with named fields.
    fix_in:
      zod: Replace `z.tuple([a, a])` with `z.array(a).length(2)`.
    shape:
      each: subschema
      must:
        properties: { items: { not: { type: array } } }
      message: ${tool} gives `items` as a list in `${name}`
    clients:
      - client: [codex, codex-functions]
        at: ^/inputSchema/
        effect: tool
        note: The schema cannot be converted, and the tool is left out.
        basis: run
        date: "2026-12-25"
      - client: copilot
        at: ^/inputSchema/
        effect: silent
        note: The list is replaced by one schema for all the items.
        basis: run
        date: "2026-12-25"
      - client: anthropic
        at: ^/inputSchema/
        effect: request
        note: >-
          The API answers 400: the schema is not valid 2020-12.
        basis: report
        date: "2026-08-17"
        source: https://github.com/hyperdxio/hyperdx/pull/2925
      - client: claude-code
        at: ^/inputSchema/
        effect: silent
        note: From 2.1.300 the tool is sent again without its parameters; before, every turn failed.
        basis: docs
        date: "2026-12-25"
        source: https://code.claude.com/docs/en/mcp
      - client: openai-strict
        at: ^/inputSchema/
        effect: request
        note: Strict mode does not support tuples.
        basis: source
        date: "2026-08-21"
        source: https://github.com/openai/openai-node/blob/7b7d6ca71130d37ec09792c50056b47861f2eccf/src/lib/transform.ts
      - client: vscode
        at: ^/inputSchema/
        effect: silent
        note: For GPT-4, o4 and Claude models, any member is allowed in any place.
        basis: source
        date: "2026-03-29"
        source: https://github.com/microsoft/vscode-copilot-chat/blob/31acd00a86424e2ee6e980e54919cf31fbf88030/src/extension/tools/common/toolSchemaNormalizer.ts
    examples:
      pass:
        - tools:
            - name: set_limits
              inputSchema:
                type: object
                properties: { limits: { type: array, items: { type: number }, minItems: 2, maxItems: 2 } }
                required: [limits]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { items: { type: array, items: { type: string } } } }
      fail:
        - tools:
            - name: set_limits
              inputSchema:
                $schema: "http://json-schema.org/draft-07/schema#"
                type: object
                properties: { limits: { type: array, items: [{ type: number }, { type: number }], minItems: 2, maxItems: 2 } }
                required: [limits]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema:
                type: object
                properties: { pair: { type: array, items: [{ type: string }, { type: number }] } }
                $schema: "http://json-schema.org/draft-07/schema#"
