# The handshake, discovery and versions.
cases:
  - id: protocol/handshake
    title: The answer to initialize is complete
    why: >-
      A client learns the version, the capabilities and the name of the server from this one result, and the SDKs
      refuse a server that leaves one out.
    fix: >-
      Answer `initialize` with `protocolVersion`, `capabilities`, and a `serverInfo` that has a `name` and a
      `version`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle#initialization
    protocols: { to: 2025-11-25 }
    check: handshake
    examples:
      pass:
        - {}
      fail:
        - protocols: [2025-11-25]
          replies:
            initialize:
              result: { protocolVersion: 2025-11-25, capabilities: {}, serverInfo: { name: a } }
        - capabilities: { tools: true }
        - protocols: [2025-11-25]
          transport: http
          faults: [refuses-notifications]

  - id: protocol/discovery
    title: The answer to server/discover is complete
    why: Without a handshake, this result is how a client learns which versions and capabilities a server has.
    fix: Answer `server/discover` with `supportedVersions`, including the one in use, and `capabilities`.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/server/discover
    protocols: { from: 2026-07-28 }
    check: discovery
    examples:
      pass:
        - {}
      fail:
        - replies:
            server/discover:
              result: { resultType: complete, ttlMs: 0, cacheScope: public, supportedVersions: [2026-07-28] }
        - replies:
            server/discover:
              result: { resultType: complete, ttlMs: 0, cacheScope: public, supportedVersions: [], capabilities: {} }

  - id: protocol/hidden-revision
    title: A server that speaks 2026-07-28 answers server/discover
    why: Clients take a server that refuses `server/discover` for an older one, and so do the other cases here.
    fix: Answer `server/discover` with `supportedVersions` and `capabilities`.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/server/discover
    protocols: { to: 2025-11-25 }
    requires: { transport: [stdio, http] }
    check: hidden-revision
    examples:
      pass:
        - protocols: [2025-11-25]
        - protocols: [2025-11-25]
          transport: http
      fail:
        - faults: [hides-discover]
        - transport: http
          faults: [hides-discover]

  - id: protocol/unsupported-version
    title: An unknown version is refused with the known ones
    why: The error -32022 is the only way for a client to find a version that both sides speak.
    fix: Refuse the request with -32022, and list your versions in `data.supported`.
    sdks:
      - { sdk: ts-sdk-2, transport: stdio, says: "after valid ones, did not get the error -32022, but the result" }
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/versioning#protocol-version-negotiation
    protocols: { from: 2026-07-28 }
    check: unsupported-version
    examples:
      pass:
        - {}
        - faults: [sometimes-throttles]
        - transport: http
      fail:
        - faults: [agrees-to-any-version]
        - faults: [wrong-error-codes]
        - faults: [agrees-to-later-versions]
          finds: 2099-01-01
        - faults: [checks-dates-only]
          finds: not-a-version
        - faults: [checks-start-of-version]
          finds: 2026-07-28-draft
        - protocols: [2026-07-28]
          faults: [agrees-to-older-revision]
          finds: in the version 2025-11-25
        - protocols: [2026-07-28, 2025-11-25]
          faults: [agrees-to-known-revision]
          finds: in the version 2025-06-18
        - faults: [checks-discover-only]
          finds: tools/list
        - faults: [templates-need-no-meta]
          finds: resources/read
        - faults: [later-pages-need-no-meta]
          page_size: 1
          finds: a later page of

  - id: protocol/request-meta
    title: Each request must state its version and capabilities
    why: >-
      A server may not carry these over from an earlier request, since the next one may come from another client. The
      name of the client is optional.
    fix: >-
      Refuse a request that lacks `protocolVersion` or `clientCapabilities` in `_meta`, or has another type
      there, with -32602. Accept one that lacks `clientInfo`.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/index#_meta
    protocols: { from: 2026-07-28 }
    check: request-meta
    examples:
      pass:
        - {}
        - transport: http
      fail:
        - faults: [needs-no-meta]
        - faults: [needs-client-info]
        - faults: [refuses-capabilities]
          finds: declares capabilities
        - faults: [reads-need-client-info]
          finds: "`resources/read` without the optional"
        - faults: [later-pages-need-no-meta]
          page_size: 1
          finds: a later page of
        - protocols: [2026-07-28]
          faults: [bare-lists-need-no-meta]
          finds: with no `params`
        - transport: http
          faults: [bare-lists-need-no-meta]
          finds: with no `params`
        - protocols: [2026-07-28]
          faults: [bare-reads-break]
          finds: "`resources/read` with no `_meta`"
        - faults: [takes-null-capabilities]
          finds: with null for
        - faults: [takes-text-capabilities]
          finds: with "none" for
        - faults: [completions-need-no-meta]
          finds: completion/complete
        - faults: [subscriptions-need-no-version]
          finds: "`subscriptions/listen` without `io.modelcontextprotocol/protocolVersion`"
        - faults: [reads-need-no-meta]
          finds: resources/read
        - faults: [checks-discover-only]
          finds: "`tools/list` without `io.modelcontextprotocol/clientCapabilities`"
        - transport: http
          faults: [checks-discover-only]
          finds: "`tools/list` without `io.modelcontextprotocol/protocolVersion`"
        - protocols: [2026-07-28]
          faults: [checks-discover-only]
          finds: "`tools/list` without `io.modelcontextprotocol/protocolVersion`"

  - id: protocol/ping
    title: A ping is answered
    why: Clients ping to find out whether a connection is alive, and drop one that does not answer.
    fix: Answer `ping` with an empty result.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/ping
    protocols: { to: 2025-11-25 }
    check: ping
    examples:
      pass:
        - {}
      fail:
        - replies:
            ping:
              error: { code: -32601, message: Refused }
        - faults: [ignores-ping]
        - faults: [refuses-unknown-meta]
          finds: progressToken
        - transport: http
          faults: [no-early-ping]
          finds: before `notifications/initialized`

  - id: protocol/undeclared-features
    title: Only declared features are offered
    why: >-
      Clients go by the capabilities, so they never ask for tools, resources or prompts that a server has but does not
      declare.
    fix: Declare a capability for each feature, and answer the methods of the others with -32601.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle#capability-negotiation
      - https://modelcontextprotocol.io/specification/2026-07-28/server/tools#capabilities
    check: undeclared-features
    examples:
      pass:
        - capabilities: { tools: {} }
      fail:
        - capabilities: { tools: {} }
          faults: [serves-undeclared]
        - capabilities: {}
          faults: [serves-undeclared]
        - capabilities: { tools: {}, resources: {}, prompts: {} }
          faults: [serves-undeclared]
          finds: suggests completions
        - capabilities: { tools: {} }
          faults: [serves-undeclared]
          finds: resourceTemplates
        - protocols: [2025-11-25]
          rules: [{ method: tasks/list, result: { tasks: [{ taskId: a }] } }]
          finds: lists tasks

  - id: protocol/declared-capabilities
    title: What a server sends is covered by its capabilities
    why: >-
      Log messages require the `logging` capability. A client does not listen for changes that were not declared, nor
      expect resources from a server without them.
    fix: Declare `logging`, `listChanged` or `resources`, or stop sending what depends on it.
    sdks:
      - { sdk: mcp-1, transport: stdio, says: notifications/message without declaring }
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/logging#capabilities
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle#operation
    check: declared-capabilities
    examples:
      pass:
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/message, params: { level: info, data: hello } }
              - { jsonrpc: "2.0", method: notifications/tools/list_changed }
      fail:
        - protocols: [2025-11-25]
          capabilities: { tools: {} }
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/message, params: { level: info, data: hello } }
        - protocols: [2025-11-25]
          capabilities: { tools: {} }
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/tools/list_changed }
        - protocols: [2025-11-25]
          sends:
            tools/list:
              - jsonrpc: "2.0"
                method: notifications/tasks/status
                params: { taskId: a, status: working, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T10:00:00Z" }
