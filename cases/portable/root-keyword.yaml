cases:
  - id: portable/root-keyword
    title: No input schema has not, enum or a condition at its root
    level: warning
    why: Model APIs want one plain object at the root.
    fix: Check the rule in the handler, and state it in the tool's description.
    shape:
      each: input
      must:
        properties: { not: false, enum: false, if: false }
      message: ${tool} has `${key}` at the root of its inputSchema
    clients:
      - client: codex
        at: /(not|if)$
        effect: silent
        note: The keyword never reaches the model.
        basis: run
        date: "2026-12-25"
      - client: copilot
        beside: &acts { anyOf: [{ required: [not] }, { required: [then] }, { required: [else] }] }
        at: /(not|if)$
        effect: silent
        note: The keyword is moved into a description.
        basis: run
        date: "2026-12-25"
      - client: codex-functions
        at: /(not|if)$
        beside: *acts
        effect: silent
        note: The keyword never reaches the model.
        basis: run
        date: "2026-12-25"
      - client: openai
        at: /(not|enum)$
        effect: request
        note: The API answers 400.
        basis: report
        date: "2026-01-14"
        source: https://github.com/langchain-ai/langchainjs/issues/9804
      - client: openai-strict
        at: /if$
        effect: request
        note: Strict mode does not support the keyword.
        basis: source
        date: "2026-08-21"
        source: https://github.com/openai/openai-node/blob/7b7d6ca71130d37ec09792c50056b47861f2eccf/src/lib/transform.ts
      - client: gemini
        at: /(not|if)$
        effect: request
        note: The field is unknown, and an unknown field fails the request.
        basis: source
        date: "2026-08-21"
        source: https://github.com/googleapis/js-genai/blob/6e9b35c45e21f0d37179a24d29dca01ebed698e6/src/types.ts
      - client: vscode
        at: /(not|if)$
        effect: silent
        note: The keyword is deleted.
        basis: source
        date: "2026-03-29"
        source: https://github.com/microsoft/vscode-copilot-chat/blob/31acd00a86424e2ee6e980e54919cf31fbf88030/src/extension/tools/common/toolSchemaNormalizer.ts
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { not: { type: string, enum: [a, b] } } }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {}, not: { required: [id, name] } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {}, if: { required: [id] }, then: { required: [name] } }
