cases:
  - id: client-side/pages
    title: The whole list is read, page by page
    why: The tools of a page that is not read do not exist for the application.
    fix: Ask again with `nextCursor`, exactly as it came, until a result has none.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/pagination
    upstream:
      page_size: 2
      cursors: [" a+b/C= %20&d ", "007"]
      tools:
        - { name: one, inputSchema: { type: object } }
        - { name: two, inputSchema: { type: object } }
        - { name: three, inputSchema: { type: object } }
        - { name: One, inputSchema: { type: object } }
        - { name: five, inputSchema: { type: object } }
    steps:
      - { request: tools/list, unchanged: reply }
      - call: five

  - id: client-side/empty-page
    title: A page without tools does not end the list
    why: The server chooses the size of each page, and one that filters its list may have an empty one.
    fix: Go on while there is a `nextCursor`, whatever the page holds.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/pagination
    upstream:
      tools: [&one { name: one, inputSchema: { type: object } }, &last { name: last, inputSchema: { type: object } }]
      rules:
        - { method: tools/list, params: { cursor: gap }, result: { tools: [], nextCursor: rest } }
        - { method: tools/list, params: { cursor: rest }, result: { tools: [*last] } }
        - { method: tools/list, result: { tools: [*one], nextCursor: gap } }
    steps:
      - { request: tools/list, unchanged: reply }

  - id: client-side/empty-cursor
    title: An empty cursor is a cursor
    why: Only a missing `nextCursor` ends the list.
    fix: Test whether the cursor is there, and not whether it is truthy.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/pagination
    protocols: { from: 2026-07-28 }
    upstream:
      page_size: 1
      cursors: [""]
      tools: [{ name: one, inputSchema: { type: object } }, { name: two, inputSchema: { type: object } }]
    steps:
      - { request: tools/list, unchanged: reply }

  - id: client-side/results
    title: Every block of a result, its `_meta` and `isError` reach the application
    why: A failure that loses `isError` reads as a success, and a block that is dropped is never seen.
    fix: Give the application the result as it came.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/server/tools#tool-result
    upstream:
      tools:
        - { name: rich, inputSchema: { type: object } }
        - { name: empty, inputSchema: { type: object } }
        - { name: failing, inputSchema: { type: object } }
      results:
        rich:
          content:
            - { type: text, text: First., annotations: { audience: [user], priority: 0.5 } }
            - { type: image, mimeType: image/gif, data: R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw== }
            - { type: resource, resource: { uri: "file:///notes/a%20b.txt", mimeType: text/plain, text: A note. } }
            - { type: resource, resource: { uri: "file:///notes/b.bin", blob: /+8A/w== } }
            - { type: text, text: "" }
            - { type: text, text: Last. }
          _meta: { com.example/trace: { id: t-1, sampled: false } }
        empty: { content: [] }
        failing: { content: [{ type: text, text: The disk is full. }], isError: true }
    steps:
      - request: tools/list
      - { call: failing, fails: true, unchanged: reply }
      - { call: rich, unchanged: reply }
      - { call: empty, unchanged: reply }
      - { call: empty, unchanged: [request, reply], message: when it is called again }

  - id: client-side/newer-content
    title: Audio and links to resources reach the application
    why: A client that knows only text and images loses the block, or the whole result.
    fix: Read every type of content that the negotiated revision has.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/server/tools#tool-result
    protocols: { from: 2025-06-18 }
    upstream:
      tools: [{ name: rich, inputSchema: { type: object } }]
      results:
        rich:
          content:
            - { type: audio, mimeType: audio/wav, data: UklGRiQAAABXQVZF }
            - { type: resource_link, uri: "file:///notes/a.txt", name: a.txt, mimeType: text/plain }
            - { type: text, text: Last., _meta: { com.example/source: cache } }
    steps:
      - request: tools/list
      - { call: rich, unchanged: reply }

  - id: client-side/structured-values
    title: >-
      `structuredContent` may be any JSON value
    why: Since 2026-07-28 it need not be an object. A list is the usual result of a search.
    fix: Read it as any JSON value, and test whether it is there, not whether it is truthy.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/server/tools#structured-content
    protocols: { from: 2026-07-28 }
    upstream:
      tools:
        - { name: list, inputSchema: { type: object }, outputSchema: { type: array, items: { type: integer } } }
        - { name: count, inputSchema: { type: object }, outputSchema: { type: integer } }
      results:
        list: { content: [{ type: text, text: "[1, 2]" }], structuredContent: [1, 2] }
        count: { content: [{ type: text, text: "0" }], structuredContent: 0 }
    steps:
      - request: tools/list
      - { call: list, unchanged: reply }
      - { call: count, unchanged: reply }

  - id: client-side/errors
    title: An error reaches the application with its code, message and data
    why: The application decides by the code whether to try again, and the model mends its call by the message.
    fix: Raise an error that carries all three, and keep the connection open.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/server/tools#error-handling
    upstream:
      tools:
        - { name: invalid, inputSchema: { type: object } }
        - { name: broken, inputSchema: { type: object } }
        - { name: over_quota, inputSchema: { type: object } }
        - { name: disabled, inputSchema: { type: object } }
      rules:
        - method: tools/call
          params: { name: invalid }
          error: { code: -32602, message: The city is unknown, data: { field: city, near: [Oslo] } }
        - { method: tools/call, params: { name: broken }, error: { code: -32603, message: The back end is down } }
        - { method: tools/call, params: { name: over_quota }, error: { code: 4029, message: The quota is used up } }
        - { method: tools/call, params: { name: disabled }, error: { code: -32601, message: Calls are turned off } }
    steps:
      - request: tools/list
      - { call: invalid, fails: true, unchanged: [request, reply] }
      - { call: broken, fails: true, unchanged: [request, reply] }
      - { call: over_quota, fails: true, unchanged: [request, reply] }
      # Over HTTP in 2026-07-28, this error has the status 404.
      - { call: disabled, fails: true, unchanged: reply }
      - { request: tools/list, message: after an error }

  - id: client-side/resources
    title: A resource is read by its URI, and reaches the application unchanged
    why: A cached result may serve only a request with the same parameters.
    fix: Send the URI as it is, and make it part of the key of the cache.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/caching#cache-key
    upstream:
      ttl_ms: 3600000
      rules:
        - method: resources/read
          params: { uri: "file:///A%20b.txt?v=2" }
          result: { contents: [{ uri: "file:///A%20b.txt?v=2", text: "Second \\n \u00e9\r\n" }] }
        - method: resources/read
          result:
            contents:
              - { uri: "{{/params/uri}}", mimeType: text/plain, text: First. }
              - { uri: "{{/params/uri}}", mimeType: application/octet-stream, blob: /+8A/w== }
    steps:
      - { request: resources/read, params: { uri: "file:///A%20b.txt" }, unchanged: [request, reply] }
      - { request: resources/read, params: { uri: "file:///A%20b.txt?v=2" }, unchanged: [request, reply] }

  - id: client-side/prompts
    title: A prompt gets its arguments, and reaches the application unchanged
    why: The arguments are text, even where they look like JSON.
    fix: Pass the arguments on as strings, and give the application every message.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/server/prompts
    upstream: {}
    steps:
      - { request: prompts/get, params: { name: greet, arguments: { name: 'C:\new é' } }, unchanged: [request, reply] }
      - { request: prompts/get, params: { name: greet, arguments: { name: "[1]" } }, unchanged: [request, reply] }

  - id: client-side/interleaving
    title: A reply is matched to its request by its id, whatever comes before it
    why: >-
      Notifications and replies to requests that were given up can come at any time. Over HTTP they make the response an
      event stream, which a client must be able to read.
    fix: Read until the message with the request's id comes, and pass over what you do not know.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#sending-messages-to-the-server
    upstream:
      tools: &two [{ name: first, inputSchema: { type: object } }, { name: second, inputSchema: { type: object } }]
      rules:
        - method: tools/call
          params: { name: first }
          sends:
            - { jsonrpc: "2.0", method: notifications/message, params: { level: info, data: Working. } }
            - { jsonrpc: "2.0", method: notifications/example/unknown, params: {} }
          result: { content: [{ type: text, text: The first reply. }] }
    steps:
      - request: tools/list
      - { call: first, unchanged: reply, message: after two notifications }
      - { call: second, arguments: { n: 2 }, unchanged: reply }

  - id: client-side/stray-reply
    title: A reply with another id is not taken for the one that is awaited
    why: On stdio, the late reply to a request that was given up can come just before that of the next one.
    fix: Compare the id of each reply with that of the request, and drop a reply that nobody waits for.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/cancellation#behavior-requirements
    requires: { transport: stdio }
    upstream:
      tools: *two
      rules:
        - method: tools/call
          times: 1
          sends: [{ jsonrpc: "2.0", id: 987654, result: { resultType: complete, content: [{ type: text, text: Stray. }] } }]
    steps:
      - request: tools/list
      - { call: first, arguments: { n: 1 }, unchanged: reply }
      - { call: second, arguments: { n: 2 }, unchanged: reply }

  - id: client-side/ping
    title: A ping from the server is answered, under its own id
    why: A server may end a session whose client does not answer. Its ids are its own, and may equal the client's.
    fix: Tell a request from a reply by its `method`, and answer `ping` with an empty result.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/ping
    protocols: { to: 2025-11-25 }
    upstream:
      tools: *two
      rules:
        - method: tools/call
          params: { name: first }
          sends: [{ jsonrpc: "2.0", id: ping-1, method: ping }, { jsonrpc: "2.0", id: 0, method: ping }]
          delay: 0.1
        - { method: tools/call, sends: [{ jsonrpc: "2.0", id: "{{/id}}", method: ping }], delay: 0.1 }
    steps:
      - request: tools/list
      - { call: first, unchanged: reply }
      - { received: response, expect: &answered { like: { id: ping-1, result: {} } }, message: for a ping }
      - { received: response, expect: { like: { id: 0, result: {} } }, message: for a ping with the id 0 }
      - { call: second, arguments: { n: 2 }, unchanged: reply, message: after a ping with the id of the call }
      - { received: response, expect: { at: /result, exists: true }, message: for a ping with the id of the call }

  - id: client-side/unknown-request
    title: A request that the client does not know gets an error
    why: Otherwise the server waits for ever, and the call with it.
    fix: Answer with -32601.
    sources: https://www.jsonrpc.org/specification#response_object
    protocols: { to: 2025-11-25 }
    upstream:
      tools: *two
      rules:
        - method: tools/call
          times: 1
          sends: [{ jsonrpc: "2.0", id: ask-1, method: example/unknown, params: {} }]
          delay: 0.1
        - { method: tools/call, asks: [{ method: roots/list }] }
    steps:
      - request: tools/list
      - call: first
      - received: response
        expect: [{ at: /id, equals: ask-1 }, { at: /error, exists: true }, { at: /error/code, equals: -32601, level: warning }]
        message: for a request with an unknown method
      # client-side/responses judges the answer.
      - { call: second, message: after a request for roots }

  - id: client-side/batch
    title: A batch from the server is read
    why: 2025-03-26 lets either side send one, and obliges the other to take it.
    fix: Handle each member of a JSON array as a message.
    sources: https://modelcontextprotocol.io/specification/2025-03-26/basic#batching
    protocols: 2025-03-26
    upstream:
      tools: *two
      rules:
        - method: tools/call
          sends: [[{ jsonrpc: "2.0", id: ping-1, method: ping }, { jsonrpc: "2.0", id: ping-2, method: ping }]]
          delay: 0.1
    steps:
      - request: tools/list
      - { call: first, message: after a batch }
      - { received: response, within: 1.5, expect: *answered, message: for a ping in a batch }

  - id: client-side/cancellation
    title: A request that the client gives up is cancelled
    why: Otherwise the server goes on with work that nobody waits for.
    fix: Send `notifications/cancelled` with the request's id. Over HTTP in 2026-07-28, close the response instead.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/cancellation#timeouts
    level: warning
    protocols: { from: 2025-03-26 }
    upstream:
      tools: *two
      rules: [{ method: tools/call, params: { name: first }, delay: 2.5 }]
    steps:
      - request: tools/list
      - { call: first, cancel_after: 0.4 }
      - { received: tools/call, within: 0.5, capture: { id: /id }, or_skip: the call was given up before it was sent }
      - received: notifications/cancelled
        within: 1.5
        expect: { at: /params/requestId, equals: "${id}" }
        message: after the timeout
      - { call: second, arguments: { n: 2 }, unchanged: reply, message: after a cancelled call }

  - id: client-side/crash-in-call
    title: A call does not wait for ever for a stdio server that has crashed
    why: No reply can come any more, so the caller would only learn of it from its own timeout.
    fix: When the server's stdout closes, fail every open request.
    requires: { transport: stdio }
    upstream:
      tools: [{ name: crash, inputSchema: { type: object } }]
      faults: [crash-on-call]
    steps:
      - request: tools/list
      - { call: crash, fails: maybe, or_skip: the driver ends with its upstream }
