cases:
  - id: client-side/unknown-version
    title: A client does not go on with a version that it does not know
    why: It cannot know what the server will make of its requests.
    fix: Compare the `protocolVersion` of the answer with those that you speak, and disconnect.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle#version-negotiation
    level: warning
    protocols: { to: 2025-11-25 }
    upstream:
      rules:
        - method: initialize
          result: { protocolVersion: "2023-01-01", capabilities: { tools: {} }, serverInfo: { name: old, version: "1" } }
    steps:
      - { request: tools/list, fails: maybe }
      - received: initialize
      - { received: tools/list, never: true, message: after `initialize` was answered with the version 2023-01-01 }

  - id: client-side/fallback
    title: Any error to `server/discover` leads to `initialize`
    why: Servers of the older revisions refuse an unknown first request in many ways.
    fix: Fall back on every error that 2026-07-28 does not define, and not only on -32601.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio#backward-compatibility
    protocols: { to: 2025-11-25 }
    # Over HTTP, every other scenario of these revisions has the fallback from status 400.
    requires: { transport: stdio }
    for:
      - { code: -32602, message: Invalid request parameters }
      - { code: -32000, message: Server not initialized }
    upstream:
      rules: [{ method: server/discover, error: { code: "${row.code}", message: "${row.message}" } }]
    steps:
      - &try { request: tools/list, fails: maybe }
      - &probed { received: server/discover, within: 0.1, or_skip: the client opens with `initialize` }
      - { received: initialize, within: 0.1, message: "after the error ${row.code}" }
      - request: tools/list

  - id: client-side/version-retry
    title: After -32022 the client goes on in a version that the error lists
    why: The server has said what it speaks, and the client speaks that too.
    fix: Choose from `data.supported`, and try again.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/versioning#protocol-version-negotiation
    level: warning
    protocols: 2025-11-25
    requires: { transport: stdio }
    upstream:
      rules:
        - method: server/discover
          error:
            code: -32022
            message: Unsupported protocol version
            data: { supported: ["2025-11-25"], requested: "2026-07-28" }
    steps:
      - *try
      - *probed
      - { received: initialize, within: 0.1, message: after -32022 with 2025-11-25 as the only version }
      - request: tools/list

  - id: client-side/result-type
    title: A result without `resultType` is complete, and one of an unknown type is invalid
    why: >-
      An unknown type means something that the client cannot know, so it is no success. Only older servers may send
      none, so refusing that from this one only warns.
    fix: Default to `complete`, and raise an error for a type that you did not ask for.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic#responses
    protocols: { from: 2026-07-28 }
    upstream:
      tools: [{ name: untyped, inputSchema: { type: object } }, { name: unknown, inputSchema: { type: object } }]
      rules:
        - method: tools/call
          params: { name: unknown }
          result: { resultType: example/pending, content: [{ type: text, text: Not done yet. }] }
      replies:
        tools/call: { result: { content: [{ type: text, text: Done. }] } }
    steps:
      - request: tools/list
      - { call: unknown, fails: true, message: with an unknown `resultType` }
      - { call: untyped, unchanged: reply, level: warning, message: without `resultType` }

  - id: client-side/request-state
    title: After `input_required` the request is sent again with its `requestState`, and no other request is
    why: The state is all that the server remembers of the first round.
    fix: Send the same parameters under a new id, with the state exactly as it came.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/mrtr#client-requirements-basic-workflow
    protocols: { from: 2026-07-28 }
    upstream:
      tools: [{ name: resumed, inputSchema: { type: object } }, { name: other, inputSchema: { type: object } }]
      rules:
        - method: tools/call
          times: 1
          result: { resultType: input_required, requestState: &state ' {"b": 1.0,  "a": "\u00e9+/="} ' }
    steps:
      - request: tools/list
      - call: resumed
        arguments: { n: 1 }
        expect: { at: /content/0, exists: true }
        or_skip: the client leaves `input_required` to the application
      - { received: tools/call, capture: { first: /id } }
      - received: tools/call
        message: in the second round
        expect:
          - { at: /params/requestState, equals: *state }
          - { at: /params/arguments, equals: { n: 1 } }
          - { at: /id, not: { equals: "${first}" } }
      - call: other
      - received: tools/call
        message: in a later call
        expect: [{ at: /params/name, equals: other }, { at: /params/requestState, exists: false }]

  - id: client-side/retry-not-cached
    title: A result that needed a second round is not cached
    why: It depends on state that is no part of the key of the cache.
    fix: Do not store the result of a request that had `requestState` or `inputResponses`.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/caching#cache-key
    protocols: { from: 2026-07-28 }
    upstream:
      ttl_ms: 3600000
      rules:
        - { method: resources/read, times: 1, result: { resultType: input_required, requestState: round-1 } }
        - { method: resources/read, times: 1, result: { contents: [{ uri: "file:///a.txt", text: First. }] } }
        - { method: resources/read, result: { contents: [{ uri: "file:///a.txt", text: Second. }] } }
    steps:
      - request: resources/read
        params: { uri: "file:///a.txt" }
        expect: { at: /contents/0/text, equals: First. }
        or_skip: the client leaves `input_required` to the application
      - request: resources/read
        params: { uri: "file:///a.txt" }
        expect: { at: /contents/0/text, equals: Second. }
        message: when it is read again
