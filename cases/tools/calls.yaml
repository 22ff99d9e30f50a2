# What the specification asks of the answer to a call.
cases:
  - id: tools/unknown-tool
    title: A call to an unknown tool does not succeed
    why: >-
      A model takes a plain result as proof that the work was done. A success fails; `isError` or another code than
      -32602 warns.
    fix: Answer a name that you do not list with the error -32602.
    sdks:
      - { sdk: [mcp-1, mcp-2, fastmcp-4], says: "`isError` (Unknown tool: " }
      - { sdk: ts-sdk-1, says: "`isError` (MCP error -32602: Tool " }
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#error-handling
      - https://github.com/Jason-Vaughan/Medusa/issues/26
    requires: { capabilities: [tools] }
    check: unknown-tool
    examples:
      pass:
        - {}
      fail:
        - faults: [unknown-tool-succeeds]
        - faults: [unknown-tool-is-error]
        - faults: [wrong-error-codes]
        - faults: [bare-call-succeeds]
          finds: no `arguments`
        - faults: [inherits-tools]
          finds: "`constructor`"

  - id: tools/call-results
    title: The result of a call has the members of its revision
    why: >-
      The SDKs validate each result, and refuse one without `content` or with a content type that the revision lacks:
      audio came in 2025-03-26, and links to resources in 2025-06-18.
    fix: Always send `content`, with blocks of the types that the negotiated revision has.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#tool-result
    requires: { capabilities: [tools] }
    check: call-results
    examples:
      pass:
        - steps:
            - call: every_content
        - protocol: 2024-11-05
          steps:
            - call: every_content
      fail:
        - results:
            get: { structuredContent: { value: a } }
          steps:
            - call: get
        - results:
            get: { content: [{ type: json, json: {} }] }
          steps:
            - call: get
        - protocol: 2025-03-26
          results:
            get: { content: [{ type: resource_link, uri: "a:b", name: b }] }
          steps:
            - call: get
        - protocol: 2025-11-25
          results:
            get: { content: [], isError: true, structuredContent: [] }
          steps:
            - call: get
