cases:
  - id: client/shared-id
    title: No two different output schemas share an $id
    why: >-
      Clients keep compiled output schemas by `$id`, so the second tool's results are checked against the first
      one's schema.
    fix: Remove `$id`, or give each schema its own.
    shape:
      each: names
      check: distinct-schema-ids
    clients:
      - client: [gemini-cli, opencode]
        effect: call
        note: Valid results are refused, or invalid ones accepted.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        effect: call
        note: Valid results are refused, or invalid ones accepted.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-2
        effect: call
        note: Valid results are refused, or invalid ones accepted.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
    examples:
      pass:
        - tools:
            - { name: one, inputSchema: { type: object }, outputSchema: { $id: "urn:example:same", type: object } }
            - { name: two, inputSchema: { type: object }, outputSchema: { $id: "urn:example:same", type: object } }
      fail:
        - tools:
            - name: one
              inputSchema: { type: object }
              outputSchema: { $id: "urn:example:out", type: object, required: [a] }
            - name: two
              inputSchema: { type: object }
              outputSchema: { $id: "urn:example:out", type: object, required: [b] }
          results:
            one: { content: [], structuredContent: { a: 1 } }
            two: { content: [], structuredContent: { b: 1 } }
          steps: [{ call: one }, { call: two }]
