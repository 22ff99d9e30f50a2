order: 99
cases:
  - id: client/handshake
    title: A server on 2026-07-28 also takes the initialize handshake
    why: Clients built before that revision know no other way to connect.
    fix: Also speak 2025-11-25, as the official SDKs do by default.
    protocols: ["2026-07-28"]
    check: speaks-initialize
    clients:
      - client: gemini-cli
        effect: server
        note: It is built on the TypeScript SDK 1.23, which cannot connect.
        basis: source
        date: "2026-08-21"
        source: https://github.com/google-gemini/gemini-cli/blob/5411f113cafae26161b4969b0237b8e1e024e2c2/packages/core/src/tools/mcp-client.ts
      - client: [google-adk, langchain, opencode, qwen-code]
        effect: server
        note: It cannot connect.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        effect: server
        note: It cannot connect.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-2
        effect: server
        note: It cannot connect, unless its caller turns on version negotiation.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
    examples:
      pass:
        - protocols: ["2026-07-28", "2025-11-25"]
      fail:
        - protocols: ["2026-07-28"]
          tools: [{ name: lookup, inputSchema: { type: object, properties: {} } }]
