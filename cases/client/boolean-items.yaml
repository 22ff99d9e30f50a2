cases:
  - id: client/boolean-items
    title: No array in an input schema has a boolean for items
    why: Clients expect a schema object there. Beside `prefixItems` this falls under `portable/draft-07`.
    fix: Give `items` a real type, and bound the length with `maxItems`.
    fix_in:
      schemars:
        when: { const: true }
        text: Replace `Vec<serde_json::Value>` with a list of a concrete type.
    shape:
      each: input-subschema
      when: { not: { required: [prefixItems] } }
      must:
        properties: { items: { not: { type: boolean } } }
      message: ${tool} gives `items` the schema ${value} in `${name}`
    clients:
      - client: [codex, codex-functions]
        effect: silent
        note: The model is told that the items are strings.
        basis: run
        date: "2026-12-25"
      - client: copilot
        when: { const: false }
        effect: silent
        note: The model is told that any item will do.
        basis: run
        date: "2026-12-25"
      - client: vscode
        not_at: /(\$defs|definitions)/
        when: { const: false }
        beside: { required: [type], properties: { type: { const: array } } }
        effect: request
        note: >-
          `items: false` counts as no `items`, which blocks the chat request.
        basis: source
        date: "2026-03-29"
        source: https://github.com/microsoft/vscode-copilot-chat/blob/31acd00a86424e2ee6e980e54919cf31fbf88030/src/extension/tools/common/toolSchemaNormalizer.ts
      - client: openai-strict
        effect: request
        note: Strict mode does not support boolean schemas.
        basis: source
        date: "2026-08-21"
        source: https://github.com/openai/openai-node/blob/7b7d6ca71130d37ec09792c50056b47861f2eccf/src/lib/transform.ts
      - client: gemini
        effect: request
        note: The API answers 400.
        basis: report
        date: "2026-09-08"
        source: https://github.com/github/copilot-cli/issues/4623
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { rows: { type: array, items: { type: string } } } }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { rows: { type: array, items: true } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { rows: { type: array, items: false } } }
