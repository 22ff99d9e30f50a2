cases:
  - id: client/output-root
    title: An output schema describes an object
    why: Only 2026-07-28 allows another type, and one such schema fails the whole list in older clients.
    fix: >-
      Wrap the value, as in `{"result": ...}`, at least on the revisions before 2026-07-28.
    protocols: ["2026-07-28"]
    shape:
      each: output
      must:
        not: { not: { type: object, required: [type], properties: { type: { const: object } } } }
      message: the outputSchema of ${tool} does not have the type `object` at its root
    clients:
      - client: gemini-cli
        effect: server
        note: >-
          `tools/list` fails, so every tool vanishes.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        effect: server
        note: >-
          `tools/list` fails, so every tool vanishes.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { words: { type: number } } }
      fail:
        - tools: [{ name: lookup, inputSchema: { type: object }, outputSchema: { type: array } }]
