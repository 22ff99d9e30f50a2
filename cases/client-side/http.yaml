cases:
  - id: client-side/session-expired
    title: After HTTP 404 the client starts a new session
    why: A server may end a session at any time, as every deployment does. A client that keeps the id never works again.
    fix: On 404 to a request with a session id, send `initialize` without one.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#session-management
    protocols: { from: 2025-03-26, to: 2025-11-25 }
    requires: { transport: http }
    upstream:
      tools: [{ name: note, inputSchema: { type: object } }]
    steps:
      - request: tools/list
      - upstream: { restart: true }
      # The call that meets the 404 may fail.
      - { call: note, until: 1, message: after the server has ended the session }

  - id: client-side/event-framing
    title: An event stream is read in every form that its standard allows
    why: Servers differ in line ends, comments and field names, and may write one message on several `data` lines.
    fix: Use a parser of server-sent events, and take an event without a name for a `message`.
    sources: https://html.spec.whatwg.org/multipage/server-sent-events.html#event-stream-interpretation
    protocols: { from: 2025-03-26 }
    requires: { transport: http }
    upstream:
      tools: &note [{ name: note, inputSchema: { type: object } }]
      rules: [{ method: tools/call, stream: odd }]
    steps:
      - request: tools/list
      - { call: note, arguments: { n: 1 }, unchanged: reply, message: "with CR LF, comments and two `data` lines" }

  - id: client-side/resumed-stream
    title: An event without data is passed over, and a stream that is closed before its reply is resumed
    why: A server starts a stream with such an event, and may close the connection of a long call at any time.
    fix: Keep the id of the last event. Wait for `retry`, and send GET with `Last-Event-ID`.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#sending-messages-to-the-server
    protocols: 2025-11-25
    requires: { transport: http }
    upstream:
      tools: *note
      results: { note: { content: [{ type: text, text: Noted. }] } }
      rules: [{ method: tools/call, times: 1, sends: [""] }, { method: tools/call, stream: interrupted }]
    steps:
      - request: tools/list
      - { call: note, unchanged: reply, message: after an event without data }
      - call: note
        timeout: 3
        unchanged: request
        expect: { at: /content/0/text, equals: Noted. }
        level: warning
        message: on a stream that is closed before its reply

  - id: client-side/header-parameters
    title: Parameters with `x-mcp-header` are mirrored in headers
    why: Gateways route by these headers, and the server refuses a call whose headers differ from its body.
    fix: Send `Mcp-Param-NAME` for each such value that is not null, in Base64 where a header cannot hold it.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#custom-headers-from-tool-parameters
    protocols: { from: 2026-07-28 }
    requires: { transport: http }
    upstream:
      tools:
        - &routed
          name: routed
          inputSchema:
            type: object
            properties:
              region: { type: string, x-mcp-header: Region }
              count: { type: integer, x-mcp-header: Count }
              urgent: { type: boolean, x-mcp-header: Urgent }
              inner: { type: object, properties: { tenant: { type: string, x-mcp-header: Tenant } } }
        - { name: größe, inputSchema: { type: object } }
      results: { routed: { content: [] } }
    steps:
      - request: tools/list
      - { call: routed, arguments: { region: eu-1, count: 0, urgent: false, inner: { tenant: acme } } }
      - received: tools/call
        expect_headers: { mcp-param-count: "0", mcp-param-urgent: "false", mcp-param-tenant: { exists: true } }
      - { call: routed, arguments: { region: " Zürich" } }
      - received: tools/call
        expect_headers: { mcp-param-region: "=?base64?IFrDvHJpY2g=?=", mcp-param-count: { exists: false } }
      # client-side/http-mirrors judges these.
      - { call: größe, message: with a name that needs Base64 }
      - { call: routed, arguments: { region: "=?base64?literal?=" } }
      - { call: routed, arguments: { region: "a\nb" } }
      - { call: routed, arguments: { region: null }, fails: maybe }

  - id: client-side/invalid-header-tool
    title: A tool with an invalid `x-mcp-header` is left out, and the others stay
    why: Such a name could break the request, or smuggle a header into it.
    fix: Check each annotation when the list comes, and drop only the tool that has a bad one.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#schema-extension
    protocols: { from: 2026-07-28 }
    requires: { transport: http }
    upstream:
      tools:
        - { name: bad_name, inputSchema: { type: object, properties: { a: { type: string, x-mcp-header: "A: b" } } } }
        - { name: bad_type, inputSchema: { type: object, properties: { a: { type: object, x-mcp-header: A } } } }
        - { name: bad_number, inputSchema: { type: object, properties: { a: { type: number, x-mcp-header: A } } } }
        - { name: bad_empty, inputSchema: { type: object, properties: { a: { type: string, x-mcp-header: "" } } } }
        - name: bad_twice
          inputSchema: { type: object, properties: { a: { type: string, x-mcp-header: A }, b: { type: string, x-mcp-header: a } } }
        - *routed
    steps:
      - request: tools/list
        expect: { at: "$.tools[*].name", equals: [routed] }

  - id: client-side/header-mismatch
    title: After -32020 the client fetches the list again, and repeats the call
    why: The tool has gained an `x-mcp-header` since the client listed it.
    fix: On -32020, fetch the list past the cache, and send the call once more with the new headers.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#client-behavior
    level: warning
    protocols: { from: 2026-07-28 }
    requires: { transport: http }
    upstream:
      ttl_ms: 3600000
      tools: [{ name: routed, inputSchema: { type: object, properties: { region: { type: string } } } }]
    steps:
      - request: tools/list
      - upstream:
          tools: [*routed]
          rules: [{ method: tools/call, times: 1, error: { code: -32020, message: Mcp-Param-Region is missing } }]
      - { call: routed, arguments: { region: eu-1 }, message: after -32020 }
      - { received: tools/call, within: 0.1, expect_headers: { mcp-param-region: { exists: true } }, message: after -32020 }
