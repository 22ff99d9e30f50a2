cases:
  - id: portable/root-combinator
    title: No input schema has anyOf, oneOf or allOf at its root
    why: Model APIs want one plain object at the root, and refuse every request that carries such a tool.
    fix:
      - not_at: &all-of /allOf$
        text: Use one flat object and check the either/or rule in the handler, or move the union under a property.
      - at: *all-of
        text: Merge the members of `allOf` into one object. `mcp-conform fix -- COMMAND` does that where they do not clash.
    fix_in:
      pydantic:
        not_at: *all-of
        text: Make the union a field of a model, not a `RootModel`.
      zod:
        not_at: *all-of
        text: >-
          Make the union a field: `z.object({ source: z.union([...]) })`.
      schemars:
        not_at: *all-of
        text: Make the enum a field of a struct, without `#[serde(flatten)]`.
    shape:
      each: input
      must:
        properties: { anyOf: false, oneOf: false, allOf: false }
      message: ${tool} has `${key}` at the root of its inputSchema
    clients:
      - client: claude-code
        at: /allOf$
        when: { contains: { not: { propertyNames: { enum: [$ref, type, title, properties, required] } } } }
        effect: silent
        note: The members are merged into one object, which keeps only their properties.
        basis: run
        date: "2026-12-31"
      - client: claude-code
        not_at: /allOf$
        effect: silent
        note: The branches are merged into one object, and their rule is put in the description.
        basis: run
        date: "2026-12-25"
      - client: copilot
        effect: silent
        note: The keyword is moved into a description.
        basis: run
        date: "2026-12-25"
      - client: anthropic
        effect: request
        note: >-
          The API answers 400, even beside `type: object`.
        basis: report
        date: "2026-08-05"
        source: https://github.com/makenotion/notion-mcp-server/issues/341
      - client: openai
        effect: request
        note: The API answers 400.
        basis: report
        date: "2026-08-05"
        source: https://github.com/makenotion/notion-mcp-server/issues/340
      - client: claude-code
        at: /allOf$
        when: { contains: { type: object, required: [if] } }
        fixed: by 2.1.358, which was run
        effect: tool
        note: The tool disappeared with no message.
        basis: report
        date: "2026-12-25"
        source: https://github.com/anthropics/claude-code/issues/95504
      - client: vscode
        effect: silent
        note: The keyword is deleted, with every parameter that it holds.
        basis: source
        date: "2026-03-29"
        source: https://github.com/microsoft/vscode-copilot-chat/blob/31acd00a86424e2ee6e980e54919cf31fbf88030/src/extension/tools/common/toolSchemaNormalizer.ts
      - client: gemini
        at: /(oneOf|allOf)$
        effect: request
        note: The field is unknown, and an unknown field fails the request.
        basis: source
        date: "2026-08-21"
        source: https://github.com/googleapis/js-genai/blob/6e9b35c45e21f0d37179a24d29dca01ebed698e6/src/types.ts
    examples:
      pass:
        - tools:
            - name: store_picture
              inputSchema: { type: object, properties: { data: { type: string }, link: { type: string } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { anyOf: { anyOf: [{ type: string }, { type: number }] } } }
      fail:
        - tools:
            - name: store_picture
              inputSchema:
                type: object
                anyOf: [{ type: object, properties: { data: { type: string } }, required: [data] }, { type: object, properties: { link: { type: string } }, required: [link] }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {}, oneOf: [{ required: [id] }, { required: [name] }] }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: {}
                allOf: [{ if: { required: [id] }, then: { required: [name] } }]
