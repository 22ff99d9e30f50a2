# Probes that a connection may not survive. They run after all other cases, in this order.
order: 95
cases:
  - id: protocol/version-negotiation
    title: An unknown version gets a counter-offer, and unknown capabilities are passed over
    why: >-
      A server that repeats whatever version it is offered claims revisions that it has never heard of, and newer
      clients believe it.
    fix: Answer a version that you do not support with the newest one that you do.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle#version-negotiation
    protocols: { to: 2025-11-25 }
    check: version-negotiation
    examples:
      pass:
        - {}
        - transport: http
        - faults: [refuses-second-initialize]
      fail:
        - faults: [agrees-to-any-version]
        - faults: [agrees-to-later-versions]
          finds: 2099-01-01
        - transport: http
          faults: [agrees-to-later-versions]
          finds: 2099-01-01
        - faults: [echoes-odd-versions]
          finds: 1.0.0
        - transport: http
          faults: [echoes-odd-versions]
          finds: 1.0.0
        - faults: [agrees-to-any-version, refuses-second-initialize]
          finds: no version of the protocol
        - faults: [echoes-odd-versions, refuses-second-initialize]
          finds: 1.0.0
        - faults: [refuses-capabilities]
          finds: with capabilities
        - faults: [refuses-capabilities, refuses-second-initialize]
          finds: with capabilities
        - transport: http
          faults: [refuses-capabilities]
          finds: with capabilities

  - id: protocol/initialize-refusal
    title: A server without a handshake tells old clients why
    why: >-
      An older client cannot move on to a newer revision, so the text of this error is all that its user has to go on.
    fix: Name the versions that you support in the error for `initialize`.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/versioning#backward-compatibility-with-initialization-based-versions
    level: warning
    protocols: { from: 2026-07-28 }
    check: initialize-refusal
    examples:
      pass:
        - protocols: [2026-07-28]
      fail:
        - protocols: [2026-07-28]
          faults: [unhelpful-initialize-error]

  - id: protocol/malformed-input
    title: Input that is no message does no harm
    why: >-
      A server may ignore such input on stdio, as most do. If it answers what is not JSON, the code is -32700. It
      should keep running. Over HTTP, JSON such as `[]` or `null` is sent too.
    fix: Catch the parse error and check that the value is an object. Then answer with an error, or skip the line.
    sources:
      - https://www.jsonrpc.org/specification
    check: malformed-input
    examples:
      pass:
        - {}
        - transport: http
      fail:
        - faults: [wrong-error-codes]
        - faults: [dies-on-garbage]
        - transport: http
          faults: [dies-on-null]
          finds: The JSON null

  - id: protocol/shutdown
    title: The server exits when its input is closed
    why: >-
      Closing stdin is the only portable way to stop a server. One that goes on has to be killed, and is left behind
      when its client crashes. One that ends with a signal or a failing status looks to its client like a crash.
    fix: Exit with status 0 when a read from stdin gives end of file, even with timers running.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle#shutdown
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio#shutdown
    level: warning
    requires: { transport: stdio }
    check: shutdown
    examples:
      pass:
        - {}
      fail:
        - faults: [ignores-end-of-input]
        - faults: [crashes-at-end-of-input]
          finds: exit status 1

  - id: protocol/first-request
    title: A request needs no other before it
    why: >-
      A client may skip `server/discover`, and may read a resource or fetch a prompt that it knows from an earlier
      process. The server is started once more for this case.
    fix: Serve each request from its own `_meta`, and load your lists at start-up or on any request.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/index#statelessness
      - https://modelcontextprotocol.io/specification/2026-07-28/server/discover
    protocols: { from: 2026-07-28 }
    requires: { transport: stdio }
    check: first-request
    examples:
      pass:
        - {}
        - faults: [sometimes-throttles]
        # What loads on its first use may refuse that use.
        - rules: [{ method: resources/read, times: 1, error: { code: -32603, message: Loading } }]
      fail:
        - faults: [needs-discover-first]
          finds: "`prompts/get` got"
          capabilities: { prompts: {} }
        - faults: [needs-discover-first]
          finds: "After `server/discover` and the lists it"
