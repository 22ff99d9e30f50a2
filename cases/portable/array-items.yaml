cases:
  - id: portable/array-items
    title: Every array in an input schema says what it holds
    why: Model APIs refuse an array without `items`, at any depth. `prefixItems` does not count.
    fix:
      - Add `items`, with a real type where there is one.
      - when: &tuple { required: [prefixItems] }
        text: The Python SDKs and rmcp write every tuple without it, so there the type has to change.
    fix_in:
      pydantic:
        when: *tuple
        text: Replace `tuple[int, int]` with `Annotated[list[int], Field(min_length=2, max_length=2)]`.
      zod:
        when: { not: *tuple }
        text: With Zod 3, give `z.array()` a real type in place of `z.any()`.
      schemars:
        when: *tuple
        text: Replace `(T, T)` with `[T; 2]`.
    shape:
      each: input-subschema
      when:
        type: object
        required: [type]
        properties: { type: { anyOf: [{ const: array }, { type: array, contains: { const: array } }] } }
      must:
        anyOf: [{ required: [items] }, { required: [$ref] }]
      message: ${tool} takes an array without `items` in `${name}`
    clients:
      - client: codex-functions
        effect: silent
        note: The model is told that the items are strings.
        basis: run
        date: "2026-12-25"
      - client: codex
        at: /properties/[^/]*(/anyOf/\d+)?$
        effect: silent
        note: The model is told that the items are strings.
        basis: run
        date: "2026-12-25"
      - client: openai
        effect: request
        note: The API answers 400.
        basis: report
        date: "2026-03-18"
        source: https://github.com/spacelift-io/spacectl/issues/402
      - client: gemini
        effect: request
        note: The API answers 400.
        basis: report
        date: "2026-09-09"
        source: https://github.com/anomalyco/opencode/issues/48073
      - client: vscode
        not_at: /(\$defs|definitions)/
        when: { properties: { type: { const: array } } }
        effect: request
        note: The chat request is blocked.
        basis: source
        date: "2026-03-29"
        source: https://github.com/microsoft/vscode-copilot-chat/blob/31acd00a86424e2ee6e980e54919cf31fbf88030/src/extension/tools/common/toolSchemaNormalizer.ts
    examples:
      pass:
        - tools:
            - name: add_labels
              inputSchema:
                type: object
                properties: { labels: { type: array, items: { type: string } } }
                required: [labels]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { type: { type: string, enum: [array], default: array } } }
              outputSchema: { type: object, properties: { rows: { type: array } } }
      fail:
        - tools:
            - name: add_labels
              inputSchema: { type: object, properties: { labels: { type: array } }, required: [labels] }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { rows: { type: array, items: { type: [array, "null"] } } } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { pair: { type: array, prefixItems: [{ type: number }, { type: number }] } }
