# The tool `weather` changes under a client that has listed it: its parameter and its result get other names.
cases:
  - id: client-side/list-changed
    title: After a list change is announced, the application sees the new tools
    why: A model that is shown a withdrawn schema writes calls that the server refuses.
    fix: Drop the cached list when `notifications/tools/list_changed` comes.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/server/tools#list-changed-notification
    protocols: { to: 2025-11-25 }
    upstream: &changing
      tools: &old
        - &upgrade { name: upgrade, inputSchema: { type: object, properties: {} } }
        - &old_weather
          name: weather
          inputSchema: { type: object, properties: { city: { type: string } }, required: [city] }
          outputSchema: { type: object, properties: { celsius: { type: number } }, required: [celsius] }
        - &retired { name: retired, inputSchema: { type: object, properties: {} } }
      after:
        upgrade:
          tools: &new
            - *upgrade
            - name: weather
              inputSchema: { type: object, properties: { place: { type: string } }, required: [place] }
              outputSchema: { type: object, properties: { kelvin: { type: number } }, required: [kelvin] }
            - { name: forecast, inputSchema: { type: object, properties: {} } }
      results: &results
        weather: &new_result
          content: [{ type: text, text: '{"kelvin": 290}' }]
          structuredContent: { kelvin: 290 }
    steps:
      - request: tools/list
      - call: upgrade
      - &sees_the_change { request: tools/list, until: 2, unchanged: reply, message: after the change }
      - &new_call
        call: weather
        arguments: { place: Oslo }
        unchanged: [request, reply]
        message: with the new arguments and the new result

  - id: client-side/change-during-list
    title: A list that a change has overtaken is not kept
    why: The announcement can come while the old list is on its way. Caching that reply loses the announcement.
    fix: Count the announcements, and keep a list only if none came since it was asked for.
    level: warning
    protocols: { to: 2025-11-25 }
    upstream:
      tools: *new
      rules:
        - method: tools/list
          times: 1
          sends: [{ jsonrpc: "2.0", method: notifications/tools/list_changed }]
          delay: 0.1
          result: { tools: *old }
    steps:
      - request: tools/list
      - { request: tools/list, until: 2, unchanged: reply, message: after a change during the first list }

  - id: client-side/subscribed-change
    title: A change that a subscription announces ends the life of the cached list
    why: The notification invalidates a cached list at once, however long its `ttlMs` was.
    fix: Drop the cached list when `notifications/tools/list_changed` comes.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/caching#interaction-with-notifications
    protocols: { from: 2026-07-28 }
    upstream: { <<: *changing, ttl_ms: 3600000 }
    steps:
      - request: tools/list
      - &subscribed
        received: subscriptions/listen
        within: 0.5
        expect: { at: /params/notifications/toolsListChanged, equals: true }
        or_skip: the client does not subscribe to changes of the tool list
      - call: upgrade
      - *sees_the_change
      - *new_call

  - id: client-side/cache-expired
    title: Once the cache hint has run out, the application sees the new tools
    why: A server need not announce changes. `ttlMs` is then all that keeps a client current.
    fix: Note when each page came, and fetch it again on the first use after `ttlMs`.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/caching#freshness-calculation
    level: warning
    protocols: { from: 2026-07-28 }
    upstream: { tools: *old, results: *results, ttl_ms: 200, capabilities: { tools: {} } }
    steps:
      - request: tools/list
      - upstream: { tools: *new }
      - *sees_the_change
      - *new_call

  - id: client-side/restart
    title: After the server has restarted, the application sees its new tools
    why: A new release arrives by a restart, and no notification tells of it.
    fix: Drop the cached list and its validators with the connection or the session.
    level: warning
    upstream: { tools: *old, results: *results }
    steps:
      - request: tools/list
      - upstream: { tools: *new, restart: true }
      - { call: upgrade, until: 1, or_skip: the client does not connect again }
      - *sees_the_change
      - *new_call

  - id: client-side/call-after-change
    title: A call that follows an announced change is not judged by the old schemas
    why: >-
      The application need not list the tools again before it calls one. A client that has been told of the change, and
      still holds the old `outputSchema`, turns a right result into an error after the tool has run.
    fix: When the change is announced, drop the validators too, or fetch the list again before the next call.
    level: warning
    protocols: { from: 2025-06-18, to: 2025-11-25 }
    upstream: *changing
    steps:
      - request: tools/list
      - call: upgrade
      - { <<: *new_call, until: 1 }

  - id: client-side/changed-output
    title: A result is validated against the new `outputSchema`
    why: A validator that outlives its schema refuses right results, and lets wrong ones through.
    fix: Compile the validators anew with each list, and do not cache them by the tool's name or the schema's `$id`.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/server/tools#output-schema
    protocols: { from: 2025-06-18 }
    upstream: *changing
    steps:
      - request: tools/list
      - { call: weather, arguments: { city: Oslo }, fails: true, or_skip: the client does not validate results }
      - call: upgrade
      - request: tools/list
        until: 2
        expect: { at: /tools, some: { at: /name, equals: forecast } }
        or_skip: the client does not see the change
      - *new_call
      - upstream:
          rules:
            - method: tools/call
              result: { content: [{ type: text, text: '{"celsius": 17}' }], structuredContent: { celsius: 17 } }
      - call: weather
        arguments: { place: Oslo }
        fails: true
        level: warning
        message: with a result that fits only the old schema

  - id: client-side/failed-refresh
    title: A refresh that fails does not lose the tools
    why: >-
      A client may give the old list or the error. An empty list tells the application that the tools are gone, and one
      that stays empty takes them away until the next start.
    fix: Replace the cached list only once the whole new one has come, and try again after a failure.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/caching#freshness-calculation
    upstream:
      tools: *old
      page_size: 2
      # The same tools in another order, so that the old list is still right.
      after: { upgrade: { tools: [*retired, *old_weather, *upgrade] } }
    steps:
      - { request: tools/list, expect: { at: /tools, length: 3 }, or_skip: the client does not read the whole list }
      - upstream:
          rules: [{ method: tools/list, error: &down { code: -32603, message: The back end cannot be reached } }]
      - call: upgrade
      - { request: tools/list, fails: maybe, unchanged: reply, message: while the list fails }
      - upstream:
          rules: [{ method: tools/list, params: { cursor: from-2 }, error: *down }]
      - { request: tools/list, fails: maybe, unchanged: reply, message: while the second page fails }
      - upstream: { rules: [] }
      - { request: tools/list, until: 2, unchanged: reply, message: once the list works again }
      - { call: retired, message: once the list works again }

  - id: client-side/server-exit
    title: A stdio server that has exited is started again
    why: The protocol has no state, so a new process can take the next request.
    fix: Start the server again when its stdout closes.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio#unexpected-termination
    level: warning
    protocols: { from: 2026-07-28 }
    requires: { transport: stdio }
    upstream: { tools: *old }
    steps:
      - request: tools/list
      - upstream: { restart: true }
      - { call: upgrade, until: 1, message: after the server has exited }

  - id: client-side/resubscribe
    title: A subscription is sent again to a new process
    why: The new process knows nothing of the old one's subscriptions, so no change would be announced.
    fix: Keep the filter of each open subscription, and send it again with each new process.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/subscriptions
    protocols: { from: 2026-07-28 }
    requires: { transport: stdio }
    upstream: { tools: *old }
    steps:
      - request: tools/list
      - *subscribed
      - upstream: { restart: true }
      - { call: upgrade, until: 1, or_skip: the client does not connect again }
      - { received: subscriptions/listen, message: after the restart }
