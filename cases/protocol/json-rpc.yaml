# JSON-RPC itself: framing, envelopes, ids and errors.
cases:
  - id: protocol/only-messages
    title: The server sends nothing but protocol messages
    why: >-
      A client parses every line of stdout, and every HTTP body and event, as JSON-RPC in UTF-8. A banner or a log
      line there makes some clients show an error or disconnect.
    fix: >-
      Send only JSON-RPC. On stdio, write logs to stderr, also those of your dependencies, and each message on one line.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#stdio
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio
      - https://github.com/Hypersequent/qasphere-mcp/pull/26
    check: only-messages
    clients:
      - client: claude-desktop
        effect: server
        note: An error is shown; reports differ on whether the session survives.
        basis: disputed
        date: "2026-06-30"
        source: https://github.com/Hypersequent/qasphere-mcp/pull/26
      - client: claude-code
        fixed: in 2.1.110
        effect: server
        note: 2.1.105 disconnected at the first such line.
        basis: docs
        date: "2026-08-22"
        source: https://github.com/anthropics/claude-code/blob/5cfc0a1905ce0c0a9bd81d8a90fe6b62ff614357/CHANGELOG.md
    examples:
      pass:
        - {}
      fail:
        - faults: [banner-on-stdout]
        - sends:
            tools/list:
              - { level: 30, msg: listing }
        - sends:
            tools/list:
              - ""

  - id: protocol/envelopes
    title: Every message is valid JSON-RPC 2.0
    why: Strict clients drop a message whose envelope is wrong, and then wait for a reply that never comes.
    fix: >-
      Give each message `"jsonrpc": "2.0"`, and each reply either a `result` or an `error` with an integer `code` and
      a `message`.
    sources:
      - https://www.jsonrpc.org/specification
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/index#messages
    check: envelopes
    clients:
      - client: ts-sdk-1
        effect: call
        note: A message that it cannot parse is dropped, and its request times out.
        basis: source
        date: "2026-03-30"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
    examples:
      pass:
        - {}
      fail:
        - faults: [no-jsonrpc-member]
        - replies:
            tools/list: { result: { tools: [] }, error: null }
        - replies:
            tools/list:
              error: { code: "-32603", message: Refused }
        - sends:
            tools/list:
              - { jsonrpc: "2.0", id: 9, method: notifications/tools/list_changed }
        - sends:
            tools/list:
              - [{ jsonrpc: "2.0", method: notifications/other }]
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: ping }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", id: null, error: { code: parse, message: Refused } }

  - id: protocol/message-ids
    title: Each reply has the id of its request, once
    why: >-
      A client finds the request of a reply by its id, where 1 and "1" differ. A second reply, or a reused id, is
      matched to the wrong request.
    fix: Copy the id as it came, answer each request once, and give each of your own requests a new id.
    sources:
      - https://www.jsonrpc.org/specification
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/index#responses
    check: message-ids
    examples:
      pass:
        - {}
        - protocols: [2025-11-25]
          faults: [asks-the-client]
      fail:
        - faults: [id-as-string]
        - faults: [duplicate-replies]
        - sends:
            tools/list:
              - { jsonrpc: "2.0", id: 999, result: {} }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", id: 7, method: ping }
              - { jsonrpc: "2.0", id: 7, method: ping }

  - id: protocol/request-ids
    title: String and integer ids are both accepted
    why: >-
      Clients choose their own ids. The TypeScript SDK starts at 0, which a careless test takes for no id, and others
      use strings.
    fix: Treat the id as an opaque string or integer.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/index#requests
    check: request-ids
    examples:
      pass:
        - {}
        - protocols: [2025-11-25]
          faults: [ignores-ping]
      fail:
        - faults: [numeric-ids-only]
        - faults: [positive-ids-only]
          finds: the id -1
        - faults: [numeric-ids-only]
          finds: the id ""
        - faults: [errors-lose-blank-ids]
          finds: with the id 0 lacks that id
        - protocols: [2025-11-25]
          faults: [errors-lose-blank-ids]
          finds: with the id "" lacks that id
        - faults: [errors-lose-string-ids]
          finds: lacks that id
        - faults: [calls-need-id]
          finds: used before, did not get the usual -32602
        - protocols: [2025-11-25]
          faults: [calls-need-id]
          finds: with the id "" did not get the usual -32602
        - faults: [subscriptions-need-id]
          finds: did not get an acknowledgement

  - id: protocol/no-reply-to-notification
    title: A notification gets no reply
    why: >-
      A reply to a notification has no id. The TypeScript SDK cannot parse it, and clients have been reported to
      disconnect.
    fix: Never answer a message that has no `id`, even if its method is unknown.
    sources:
      - https://www.jsonrpc.org/specification
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/index#notifications
      - https://github.com/pzalutski-pixel/sharplens-mcp/issues/6
    check: no-reply-to-notification
    examples:
      pass:
        - protocols: [2025-11-25]
      fail:
        - protocols: [2025-11-25]
          faults: [replies-to-notifications]
        - protocols: [2026-07-28]
          faults: [replies-to-notifications]
          steps:
            - notify: notifications/other

  - id: protocol/unknown-notification
    title: An unknown notification is ignored
    why: Each revision and extension adds notifications, and clients send them without asking.
    fix: Drop a notification whose method you do not know, and keep running.
    sources:
      - https://www.jsonrpc.org/specification
    check: unknown-notification
    examples:
      pass:
        - {}
        - protocols: [2025-11-25]
          faults: [ignores-ping]
      fail:
        - faults: [dies-on-notification]
        - faults: [needs-id-outside-notifications]
        - protocols: [2025-11-25]
          faults: [dies-on-progress]
          finds: no use for

  - id: protocol/unknown-method
    title: An unknown method gets an error
    why: >-
      Newer clients try methods that a server may not know, `server/discover` among them, and take a success at its
      word. A success, silence or a bare HTTP 5xx fails. Another code than -32601, or a bare 4xx, fails over HTTP in
      2026-07-28 and warns elsewhere.
    fix: Answer every unknown method with the error -32601, and keep running.
    sdks:
      - { sdk: mcp-1, says: but error -32602 (Invalid request parameters) }
    sources:
      - https://www.jsonrpc.org/specification
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#protocol-version-header
    check: unknown-method
    examples:
      pass:
        - {}
      fail:
        - faults: [unknown-method-succeeds]
        - faults: [wrong-error-codes]
        - faults: [ignores-unknown-methods]
        - protocols: [2025-11-25]
          faults: [dies-on-discover]
        - faults: [routes-by-first-word]
          finds: tools/mcp-conform-no-such-name
        - transport: http
          protocols: [2025-11-25]
          faults: [unknown-method-is-500]
          finds: HTTP 500
        - transport: http
          faults: [removed-method-is-200]
          finds: resources/subscribe
        - faults: [errors-lose-string-ids]
          finds: lacks that id
        - faults: [ignores-removed-ping]
          finds: The removed method `ping`

  - id: protocol/stray-cancellation
    title: A needless cancellation is ignored
    why: >-
      A cancellation can cross the reply on its way, so a server will get some for requests that it has finished or
      never saw.
    fix: Ignore `notifications/cancelled` for a request that is not in progress.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/cancellation#error-handling
    check: stray-cancellation
    examples:
      pass:
        - {}
      fail:
        - faults: [dies-on-cancellation]

  - id: protocol/batches
    title: A batch is answered
    why: Revision 2025-03-26, and no other, requires a server to accept several messages in one JSON array.
    fix: Answer each request of a batch, or stop agreeing to 2025-03-26.
    sdks:
      - { sdk: [mcp-1, mcp-2, fastmcp-4, ts-sdk-1, ts-sdk-2], transport: stdio, says: two pings got no reply }
      - { sdk: rmcp, transport: stdio, says: "two pings did not get a result, but error -32600" }
      - { sdk: [mcp-1, mcp-2, fastmcp-4, rmcp], transport: http, says: "two pings did not get a result, but error -3260" }
    sources:
      - https://modelcontextprotocol.io/specification/2025-03-26/basic/index#batching
    protocols: [2025-03-26]
    check: batches
    examples:
      pass:
        - {}
        - transport: http
        - transport: sse
      fail:
        - faults: [no-batches]
        - transport: http
          faults: [batch-gets-one-reply]
          finds: mcp-conform-2
        - transport: http
          faults: [batch-drops-errors]
          finds: requests that fail

  - id: protocol/malformed-params
    title: A request with malformed params is refused
    why: >-
      A client with a bug, or a proxy, can leave a member out. A success for a call or a read that names nothing fails.
      A crash, silence or a bare 5xx warns.
    fix: Check `params` before you use them, and answer with -32602.
    sources:
      - https://www.jsonrpc.org/specification
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#error-handling
    # A stdio server that dies of these would take with it what it had yet to show.
    requires: { transport: http }
    check: malformed-params
    examples:
      pass:
        - {}
        - faults: [wrong-error-codes]
      fail:
        - faults: [dies-without-name]
          finds: brought the server down
        - protocols: [2025-11-25]
          rules:
            - { method: resources/read, params: { uri: 7 }, result: { contents: [] } }
          finds: '{"uri":7} did not get an error'
        - protocols: [2025-11-25]
          rules:
            - { method: prompts/get, params: { name: null }, result: { messages: [] } }
          finds: prompts/get

  - id: protocol/optional-meta
    title: Any request may carry `_meta`
    why: Clients and proxies add a progress token or keys of their own to any request, lists included.
    fix: Allow `_meta` in the `params` of every method, and ignore the keys that you do not know.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/index#_meta
    check: optional-meta
    examples:
      pass:
        - {}
        - protocols: [2025-11-25]
      fail:
        - faults: [refuses-unknown-meta]
        - protocols: [2025-11-25]
          faults: [refuses-unknown-meta]

  - id: protocol/error-codes
    title: Error codes are used as defined
    why: >-
      2026-07-28 reserves the codes from -32020 to -32099, withdrew -32002 and -32042, and discourages -32000 to
      -32019. Clients act on the codes that it defines, and on their `data`.
    fix: Use a standard code for what it means, with `data` that is true of the request, or one of your own outside -32768 to -32000.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/index#error-codes
      - https://modelcontextprotocol.io/specification/2025-11-25/client/elicitation#url-elicitation-required-error
    protocols: { from: 2025-11-25 }
    check: error-codes
    examples:
      pass:
        - faults: [list-fails]
        - protocols: [2025-11-25]
          replies:
            tools/list:
              error: { code: -32000, message: Refused }
        - replies:
            tools/list:
              error: { code: -32021, message: Refused, data: { requiredCapabilities: { sampling: { tools: {} } } } }
      fail:
        - replies:
            tools/list:
              error: { code: -32002, message: Refused }
        - replies:
            tools/list:
              error: { code: -32050, message: Refused }
        - replies:
            tools/list:
              error: { code: -32000, message: Refused }
        - replies:
            tools/list:
              error: { code: -32022, message: Refused }
        - protocols: [2025-11-25]
          replies:
            tools/list:
              error: { code: -32042, message: Refused }
        - replies:
            tools/list:
              error: { code: -32020, message: Refused }
        - transport: http
          replies:
            tools/list:
              error: { code: -32020, message: Refused }
        - replies:
            tools/list:
              error: { code: -32021, message: Refused, data: { requiredCapabilities: {} } }
        - replies:
            tools/list:
              error: { code: -32022, message: Refused, data: { requested: 2026-07-28, supported: [2025-11-25] } }
        - protocols: [2025-11-25]
          replies:
            tools/list:
              error: { code: -32042, message: Refused, data: { elicitations: [] } }
