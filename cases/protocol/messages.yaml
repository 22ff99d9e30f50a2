# What every message of a run is checked for, whichever case caused it.
cases:
  - id: protocol/message-shapes
    title: Results and notifications have the members of their revision
    why: >-
      The SDKs validate what they receive, so one missing or mistyped member loses the whole message. An optional
      member may be absent, but not null.
    fix: Send the member with the type that the finding names, or leave it out if it is optional.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/schema
      - https://modelcontextprotocol.io/specification/2026-07-28/schema
    check: message-shapes
    clients:
      - client: ts-sdk-1
        at: /nextCursor$
        effect: server
        note: A null `nextCursor` fails `tools/list`.
        basis: source
        date: "2026-03-30"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
    examples:
      pass:
        - {}
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - jsonrpc: "2.0"
                method: notifications/tasks/status
                params: { taskId: a, status: working, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T10:00:00Z" }
      fail:
        - replies:
            tools/list:
              result: { resultType: complete, ttlMs: 0, cacheScope: public, tools: [], nextCursor: null }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/message, params: { level: loud, data: hello } }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - jsonrpc: "2.0"
                method: notifications/tasks/status
                params: { taskId: a, status: working, ttl: null, createdAt: yesterday, lastUpdatedAt: "2025-11-25T10:00:00Z" }

  - id: protocol/result-type
    title: Every result states its type
    why: >-
      A client reads `resultType` to tell a finished result from one that needs input, and must refuse a type that it
      does not know.
    fix: Set `resultType` to "complete", or to "input_required" in a call, a read or a prompt.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/index#resulttype
    protocols: { from: 2026-07-28 }
    check: result-type
    examples:
      pass:
        - {}
      fail:
        - faults: [no-result-type]
        - replies:
            tools/list:
              result: { resultType: done, tools: [] }
        - replies:
            tools/list:
              result: { resultType: input_required, requestState: a }

  - id: protocol/cache-hints
    title: Lists and reads say how they may be cached
    why: >-
      Clients and gateways cache these results by `ttlMs` and `cacheScope`. A public page in a private list leaks it.
    fix: Add a `ttlMs` of 0 or more and a `cacheScope`, the same on every page.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/caching
    protocols: { from: 2026-07-28 }
    check: cache-hints
    examples:
      pass:
        - page_size: 2
      fail:
        - faults: [no-cache-hints]
        - page_size: 2
          faults: [cache-scope-varies]
        - replies:
            tools/list:
              result: { resultType: complete, tools: [], ttlMs: -1, cacheScope: public }

  - id: protocol/server-info
    title: Every result names the server
    why: With no handshake, this is how a client or a log knows which server answered.
    fix: Add `io.modelcontextprotocol/serverInfo` to the `_meta` of every result.
    sdks:
      - { sdk: rmcp, says: does not name the server }
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/index#_meta
    level: warning
    protocols: { from: 2026-07-28 }
    check: server-info
    examples:
      pass:
        - {}
      fail:
        - faults: [no-server-info]

  - id: protocol/binary-content
    title: Images, audio and blobs are Base64 with a MIME type
    why: >-
      Clients decode this data strictly. A `data:` prefix, the URL-safe alphabet or missing padding loses the content.
    fix: Send padded standard Base64 and nothing else, with a type such as `image/png`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/prompts#image-content
      - https://modelcontextprotocol.io/specification/2025-11-25/server/resources#security-considerations
    check: binary-content
    examples:
      pass:
        - results:
            echo: { content: [{ type: image, data: QQ==, mimeType: image/png }] }
          steps:
            - { call: echo, arguments: { value: a } }
      fail:
        - results:
            echo: { content: [{ type: image, data: "data:,QQ==", mimeType: image/png }] }
          steps:
            - { call: echo, arguments: { value: a } }
        - results:
            echo: { content: [{ type: image, data: QQ==, mimeType: png }] }
          steps:
            - { call: echo, arguments: { value: a } }

  - id: protocol/uris
    title: URIs and URI templates are well-formed
    why: Clients that parse a URI refuse a bare path or a raw space, and with it the whole list or result.
    fix: Give each URI a scheme, and percent-encode what RFC 3986 does not allow.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/resources#custom-uri-schemes
    check: uris
    examples:
      pass:
        - tools:
            - { name: a, inputSchema: { type: object }, icons: [{ src: "file:///my%20icon.png" }] }
      fail:
        - tools:
            - { name: a, inputSchema: { type: object }, icons: [{ src: "icon.png" }] }
        - tools:
            - { name: a, inputSchema: { type: object }, icons: [{ src: "file:///my icon.png" }] }

  - id: protocol/meta-keys
    title: Keys of _meta are well-formed
    why: The protocol shares `_meta` with extensions and vendors, and keeps them apart by the form of the keys.
    fix: Use a key such as `com.example/name`, whose name starts and ends with a letter or digit.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/index#_meta
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/versioning#extension-negotiation
    protocols: { from: 2025-06-18 }
    check: meta-keys
    examples:
      pass:
        - tools:
            - { name: a, inputSchema: { type: object }, _meta: { com.example/cost: 1 } }
        - protocols: [2026-07-28]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/other, params: { _meta: { baggage: a=1 } } }
      fail:
        - tools:
            - { name: a, inputSchema: { type: object }, _meta: { _private: 1 } }
        - capabilities: { extensions: { unprefixed: {} } }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/other, params: { _meta: { _private: 1 } } }
        - protocols: [2026-07-28]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/other, params: { _meta: { traceparent: none } } }

  - id: protocol/pagination
    title: Every list comes to an end
    why: >-
      A client follows `nextCursor` until there is none. A cursor that comes back makes it collect copies of each
      item, or never finish.
    fix: Continue from the cursor that you are given, and leave `nextCursor` out of the last page.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/pagination
      - https://github.com/DeusData/codebase-memory-mcp/issues/1247
    check: pagination
    clients:
      - client: claude-code
        kind: repeated-cursor
        effect: silent
        note: Each tool is listed about twenty times.
        basis: report
        date: "2026-07-24"
        source: https://github.com/DeusData/codebase-memory-mcp/issues/1247
    examples:
      pass:
        - page_size: 1
        - page_size: 2
          faults: [empty-cursor]
      fail:
        - faults: [cursor-never-advances]

  - id: protocol/server-requests
    title: A server sends requests only where its revision allows
    why: >-
      Before 2026-07-28 a client is not ready for requests until it has sent `notifications/initialized`. Since then
      it answers none at all.
    fix: Wait for `notifications/initialized`; in 2026-07-28, ask with an `input_required` result.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle#initialization
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/mrtr
    check: server-requests
    examples:
      pass:
        - protocols: [2025-11-25]
          sends:
            initialize:
              - { jsonrpc: "2.0", id: 1, method: ping }
      fail:
        - protocols: [2026-07-28]
          sends:
            tools/list:
              - { jsonrpc: "2.0", id: 1, method: ping }
        - protocols: [2025-11-25]
          sends:
            initialize:
              - { jsonrpc: "2.0", id: 1, method: roots/list }

  - id: protocol/client-input
    title: Elicitation, sampling and roots are asked for properly
    why: A client can answer only what it declared, and only a question in the form that its revision defines.
    fix: Check the client's capabilities before you ask, and send the members that the finding names.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/client/elicitation
      - https://modelcontextprotocol.io/specification/2025-11-25/client/sampling
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/mrtr
    check: client-input
    examples:
      pass:
        - steps:
            - call: ask
              arguments: { what: elicitation }
              answers: { elicitation: { action: decline } }
      fail:
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", id: 1, method: elicitation/create, params: { mode: url, message: Go, url: "a:b", elicitationId: a } }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", id: 1, method: sampling/createMessage, params: { messages: [] } }
        - protocols: [2026-07-28]
          results:
            get: { resultType: input_required }
          steps:
            - call: get
        - protocols: [2026-07-28]
          results:
            get: { resultType: input_required, inputRequests: { a: { method: roots/list } } }
          steps:
            - call: get
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", id: 1, method: tasks/list }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/elicitation/complete, params: { elicitationId: a } }

  - id: protocol/progress
    title: Progress rises, under the token of a running request
    why: A client shows progress by the token that it gave, and forgets that token once it has the reply.
    fix: >-
      Report progress only for a request with a `progressToken`, with a higher value each time, and before its reply.
      Give each of your own open requests a token of its own.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/progress
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/progress
    check: progress
    examples:
      pass:
        - steps:
            - request: tools/call
              params: { name: every_content, _meta: { progressToken: a } }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", id: 1, method: ping, params: { _meta: { progressToken: a } } }
              - { jsonrpc: "2.0", id: 2, method: ping, params: { _meta: { progressToken: b } } }
      fail:
        - sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/progress, params: { progressToken: nobody, progress: 1 } }
        - sends:
            tools/call:
              - { jsonrpc: "2.0", method: notifications/progress, params: { progressToken: a, progress: 5 } }
          steps:
            - request: tools/call
              params: { name: every_content, _meta: { progressToken: a } }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", id: 1, method: ping, params: { _meta: { progressToken: a } } }
              - { jsonrpc: "2.0", id: 2, method: ping, params: { _meta: { progressToken: a } } }

  - id: protocol/log-messages
    title: Log messages come only at the level asked for
    why: >-
      A client sets the lowest level that it wants. In 2026-07-28 it does so for each request, and a request that sets
      none must get none.
    fix: Drop messages below the level, and in 2026-07-28 all of them unless the request has a `logLevel`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/logging
      - https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/logging#per-request-log-level
    check: log-messages
    examples:
      pass:
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/message, params: { level: info, data: hello } }
      fail:
        - protocols: [2026-07-28]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/message, params: { level: info, data: hello } }
        - protocols: [2025-11-25]
          sends:
            tools/call:
              - { jsonrpc: "2.0", method: notifications/message, params: { level: debug, data: hello } }
          steps:
            - { request: logging/setLevel, params: { level: error } }
            - call: get

  - id: protocol/server-cancellations
    title: A server cancels only what is its to cancel
    why: >-
      A server may cancel its own requests, and in 2026-07-28 only a subscription. A client ignores anything else, and
      goes on waiting.
    fix: To give up on a client's request, answer it with an error.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/cancellation
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/cancellation
    check: server-cancellations
    examples:
      pass:
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", id: 7, method: ping }
              - { jsonrpc: "2.0", method: notifications/cancelled, params: { requestId: 7 } }
      fail:
        - sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/cancelled, params: { requestId: 2 } }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/cancelled, params: { requestId: 2 } }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/cancelled, params: {} }

  - id: protocol/task-states
    title: A task has an id of its own, and stays as it ended
    why: >-
      A client stops polling once a task has completed, failed or been cancelled, and matches a result to its task by
      the id in `_meta`.
    fix: >-
      Give each task a new id, never change a final status, refuse to cancel a task that has ended, and put
      `io.modelcontextprotocol/related-task` on the result of `tasks/result`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/tasks#behavior-requirements
    protocols: [2025-11-25]
    check: task-states
    examples:
      pass:
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - jsonrpc: "2.0"
                method: notifications/tasks/status
                params: { taskId: a, status: completed, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T10:00:00Z" }
              # An older report that was overtaken.
              - jsonrpc: "2.0"
                method: notifications/tasks/status
                params: { taskId: a, status: working, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T10:00:00Z" }
      fail:
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - jsonrpc: "2.0"
                method: notifications/tasks/status
                params: { taskId: a, status: completed, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T10:00:00Z" }
              - jsonrpc: "2.0"
                method: notifications/tasks/status
                params: { taskId: a, status: failed, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T10:00:00Z" }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - jsonrpc: "2.0"
                method: notifications/tasks/status
                params: { taskId: a, status: completed, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T10:00:00Z" }
              - jsonrpc: "2.0"
                method: notifications/tasks/status
                params: { taskId: a, status: working, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T10:00:01Z" }
          finds: had ended
