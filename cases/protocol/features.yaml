# Resources, prompts, completion, logging, subscriptions and tasks, where a server declares them.
cases:
  # First, since it has to see what the first listing does.
  - id: protocol/stable-lists
    title: A listing or fetch adds no item to a list, and removes none
    why: Clients cache these lists and share them between conversations.
    fix: Keep the lists independent of the connection and of earlier requests.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/server/resources#capabilities
      - https://modelcontextprotocol.io/specification/2026-07-28/server/prompts#capabilities
      - https://modelcontextprotocol.io/specification/2026-07-28/server/tools#capabilities
    protocols: { from: 2026-07-28 }
    check: stable-lists
    examples:
      pass:
        - {}
        - faults: [resources-load-late]
        - faults: [sometimes-throttles]
      fail:
        - faults: [prompts-vary]
        - faults: [read-adds-resource]
          finds: had been fetched
        - faults: [template-adds-resource]
          finds: had been fetched
        - faults: [completion-adds-resource]
          finds: had been fetched
        - faults: [prompt-adds-tool]
          finds: tools/list
        - faults: [list-adds-resource]
          finds: had been listed

  - id: protocol/resources
    title: Declared resources can be listed and read
    why: >-
      A client asks for the list as soon as it sees the capability. A refusal fails in 2026-07-28, and warns before.
      The first three resources are read, and one of each further media type or scheme, up to ten.
    fix: Answer `resources/list`, and `resources/read` for each URI that it lists, or do not declare `resources`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/resources
      - https://modelcontextprotocol.io/specification/2026-07-28/server/resources#capabilities
    requires: { capabilities: [resources] }
    check: resources
    examples:
      pass:
        - {}
        - replies:
            resources/templates/list:
              error: { code: -32601, message: Refused }
      fail:
        - replies:
            resources/templates/list:
              error: { code: -32603, message: Broken }
          finds: resources/templates/list
        - rules:
            - { method: resources/templates/list, params: { cursor: next }, error: { code: -32602, message: Lost } }
          replies:
            resources/templates/list: { result: { resourceTemplates: [], nextCursor: next } }
          finds: Lost
        - replies:
            resources/list:
              error: { code: -32601, message: Refused }
        - replies:
            resources/read:
              error: { code: -32603, message: Refused }
        - replies:
            resources/list:
              result:
                resources:
                  - { uri: "faulty://notes/welcome", name: a, mimeType: text/plain }
                  - { uri: "faulty://notes/welcome", name: b, mimeType: text/plain }
                  - { uri: "faulty://notes/welcome", name: c, mimeType: text/plain }
                  - { uri: "faulty://notes/same-sort", name: d, mimeType: text/plain }
                  - { uri: "faulty://images/gone", name: e, mimeType: image/png }
          finds: faulty://images/gone

  - id: protocol/unknown-resource
    title: An unknown resource gets the error for it
    why: >-
      A client cannot tell empty contents from a resource that does not exist. The code is -32002 before 2026-07-28,
      and must be -32602 since. Under a template that covers no listed resource, and so may be a search, empty
      contents only warn. So does an internal error, unless another resource under that template can be read.
    fix: Answer an unknown URI with the error of the revision in use.
    sdks:
      - { sdk: mcp-1, says: "but error 0 (" }
      - { sdk: mcp-2, says: "-32002, but error -32602 (Unknown resource: " }
      - { sdk: fastmcp-4, says: "-32002, but error -32602 (Resource not found: '" }
      - { sdk: ts-sdk-1, says: "-32002, but error -32602 (MCP error -32602: Resource " }
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/resources#error-handling
      - https://modelcontextprotocol.io/specification/2026-07-28/server/resources#error-handling
    requires: { capabilities: [resources] }
    check: unknown-resource
    examples:
      pass:
        - {}
        - replies:
            resources/templates/list: { result: { resourceTemplates: [] } }
      fail:
        - replies:
            resources/read:
              result: { resultType: complete, ttlMs: 0, cacheScope: public, contents: [] }
        - replies:
            resources/read:
              error: { code: -32002, message: Refused }
        - protocols: [2025-11-25]
          faults: [wrong-error-codes]
        - faults: [empty-for-unknown-note]
          replies:
            resources/templates/list: { result: { resourceTemplates: [] } }
          finds: the unlisted faulty://
        - faults: [empty-for-unknown-note]
          replies:
            resources/templates/list: { result: { resourceTemplates: [] } }
            resources/list:
              result: { resources: [{ uri: "other://a", name: a }, { uri: "faulty://notes/b", name: b }] }
          finds: the unlisted faulty://notes/b
        - faults: [empty-for-unknown-note]
          replies:
            resources/templates/list: { result: { resourceTemplates: [{ uriTemplate: "faulty://other/{a}", name: a }] } }
          finds: the unlisted faulty://
        - faults: [empty-for-unknown-note]
          finds: the made-up faulty://notes/
        - rules: [{ method: resources/read, params: { uri: "faulty://mcp-conform-no-such-name" }, result: { contents: [] } }]
          replies:
            resources/list: { result: { resources: [{ uri: "faulty://notes/b", name: b }] } }
          finds: the unlisted faulty://mcp-conform-no-such-name
        - faults: [fails-on-unknown-note]
          finds: but error -32603
        - protocols: [2025-11-25]
          replies:
            resources/read: { result: { contents: [] } }
          finds: text that is no URI

  - id: protocol/resource-subscription
    title: A declared subscription to a resource works
    why: A client that sees `subscribe` relies on it in place of polling.
    fix: Implement `resources/subscribe` and `resources/unsubscribe`, or do not declare `subscribe`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/resources#subscriptions
    level: warning
    protocols: { to: 2025-11-25 }
    requires: { capabilities: [resources.subscribe] }
    check: resource-subscription
    examples:
      pass:
        - {}
      fail:
        - replies:
            resources/subscribe:
              error: { code: -32601, message: Refused }
        - replies:
            resources/unsubscribe:
              error: { code: -32601, message: Refused }

  - id: protocol/prompts
    title: Declared prompts can be listed and fetched
    why: >-
      A client asks for the list as soon as it sees the capability. The first three prompts that require no argument
      are fetched, and the first three others with a made-up value, which they may refuse.
    fix: Implement `prompts/list` and `prompts/get`, or do not declare `prompts`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/prompts
      - https://modelcontextprotocol.io/specification/2026-07-28/server/prompts#capabilities
    requires: { capabilities: [prompts] }
    check: prompts
    examples:
      pass:
        - {}
      fail:
        - replies:
            prompts/list:
              error: { code: -32601, message: Refused }
        - replies:
            prompts/get:
              error: { code: -32603, message: Refused }

  - id: protocol/prompt-errors
    title: A bad request for a prompt gets -32602
    why: The code tells a client that its user can mend the request, and that the server is not broken.
    fix: Answer an unknown prompt, and a missing required argument, with -32602.
    sdks:
      - { sdk: mcp-1, says: "but error 0 (" }
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/prompts#error-handling
    requires: { capabilities: [prompts] }
    check: prompt-errors
    examples:
      pass:
        - {}
      fail:
        - faults: [wrong-error-codes]
        - replies:
            prompts/get:
              result: { resultType: complete, messages: [] }
        - faults: [needs-arguments-member]
          finds: no `arguments`

  # After the cases on the lists, which report one that never comes.
  - id: protocol/invalid-cursor
    title: A made-up cursor is refused
    why: >-
      A client with a stale cursor must learn that it has to start again. A server that never pages and ignores
      cursors is skipped. One that gives no reply fails.
    fix: Answer a cursor that you did not give out with -32602.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/pagination#error-handling
    level: warning
    check: invalid-cursor
    examples:
      pass:
        - page_size: 2
      fail:
        - page_size: 2
          faults: [ignores-bad-cursors]
        - faults: [wrong-error-codes]
        - replies:
            prompts/list:
              result: { prompts: [], nextCursor: more }
          finds: prompts/list

  - id: protocol/completion
    title: Declared completion works
    why: A client asks for suggestions while its user types an argument.
    fix: Answer `completion/complete` for the arguments of your prompts and templates, with no values if you have none.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/completion
    level: warning
    requires: { capabilities: [completions] }
    check: completion
    examples:
      pass:
        - {}
      fail:
        - replies:
            completion/complete:
              error: { code: -32601, message: Refused }
        - replies:
            prompts/list: { result: { prompts: [] } }
            completion/complete: { error: { code: -32601, message: Refused } }
          finds: a listed template

  - id: protocol/completion-errors
    title: A bad request for completion is refused
    why: A client cannot tell a prompt that is gone from one that has no suggestions.
    fix: Answer an unknown prompt with -32602, and refuse a request with no `argument`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/completion#error-handling
    requires: { capabilities: [completions] }
    check: completion-errors
    examples:
      pass:
        - {}
      fail:
        - replies:
            completion/complete:
              result: { resultType: complete, completion: { values: [] } }
        - replies:
            completion/complete: { result: { completion: { values: [] } } }
          finds: no `argument`

  - id: protocol/log-levels
    title: A log level is accepted, and a made-up one refused
    why: A client that sees `logging` sets a level, often right after it connects.
    fix: Accept the eight levels of RFC 5424, and answer any other with -32602.
    sdks:
      - { sdk: ts-sdk-1, says: 'unknown log level did not get the error -32602, but error -32603 ([ {' }
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/logging#error-handling
      - https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/logging#error-handling
    requires: { capabilities: [logging] }
    check: log-levels
    examples:
      pass:
        - {}
      fail:
        - faults: [wrong-error-codes]
        - protocols: [2025-11-25]
          replies:
            logging/setLevel:
              error: { code: -32601, message: Refused }
        - faults: [checks-discover-only]
          finds: tools/list

  - id: protocol/listen
    title: A declared subscription can be opened
    why: >-
      In 2026-07-28 this is the only way for a client to hear of the changes that `listChanged` promises. Silence
      fails, and a refusal warns.
    fix: Acknowledge `subscriptions/listen`, or do not declare `listChanged`.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/subscriptions
    protocols: { from: 2026-07-28 }
    check: listen
    examples:
      pass:
        - {}
      fail:
        - replies:
            subscriptions/listen:
              error: { code: -32601, message: Refused }
        - replies:
            subscriptions/listen:
              result: { resultType: complete }
        - faults: [listens-to-tools-only]
          finds: resourcesListChanged
        - faults: [listens-to-one-kind]
          finds: One kind at a time
        - faults: [wrong-subscription-id]
          finds: under another id than its own
        - faults: [one-subscription-slot]
          finds: while another subscription was open

  - id: protocol/subscriptions
    title: A subscription is acknowledged, tagged and filtered
    why: >-
      On stdio all subscriptions share one stream, so a client sorts notifications by the id in `_meta`, and expects
      only those that it asked for.
    fix: >-
      Send the acknowledgement first, put the id of the `subscriptions/listen` request on every notification, keep to
      the filter, and stop when cancelled.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/subscriptions
    protocols: { from: 2026-07-28 }
    check: subscriptions
    examples:
      pass:
        - steps:
            - { request: subscriptions/listen, params: { notifications: { toolsListChanged: true } }, silent: true }
            - { notify: notifications/cancelled, params: { requestId: 3 } }
      fail:
        - faults: [no-acknowledgement]
          steps:
            - { request: subscriptions/listen, params: { notifications: { toolsListChanged: true } }, silent: true }
        - faults: [no-subscription-id]
          steps:
            - { request: subscriptions/listen, params: { notifications: { toolsListChanged: true } }, silent: true }
        - faults: [ignores-the-filter]
          steps:
            - { request: subscriptions/listen, params: { notifications: { toolsListChanged: true } }, silent: true }
        - faults: [answers-cancelled]
          steps:
            - { request: subscriptions/listen, params: { notifications: { toolsListChanged: true } }, silent: true }
            - { notify: notifications/cancelled, params: { requestId: 3 } }

  - id: protocol/task-list
    title: Declared tasks can be listed
    why: >-
      A client that reconnects finds its tasks in this list. All pages are fetched, the state of the first three tasks,
      and the result of one for each way of ending. A refusal warns, and two tasks with one id fail.
    fix: Implement `tasks/list`, or do not declare `tasks.list`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/tasks#listing-tasks
    protocols: [2025-11-25]
    requires: { capabilities: [tasks.list] }
    check: task-list
    examples:
      pass:
        - capabilities: { tasks: { list: {} } }
          replies:
            tasks/list: { result: { tasks: [] } }
        - capabilities: { tasks: { list: {} } }
          replies:
            tasks/list:
              result:
                tasks:
                  - { taskId: a, status: completed, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T12:00:00Z" }
            tasks/result: { result: { content: [] } }
      fail:
        - capabilities: { tasks: { list: {} } }
          replies:
            tasks/list:
              result:
                tasks:
                  - { taskId: a, status: completed, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T12:00:00Z" }
          finds: "`tasks/result` of a completed task did not get its result"
        - capabilities: { tasks: { list: {} } }
          finds: tasks/list
        - capabilities: { tasks: { list: {} } }
          replies:
            tasks/list:
              result:
                tasks:
                  - { taskId: a, status: working, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T12:00:00Z" }
                  - { taskId: a, status: working, ttl: null, createdAt: "2025-11-25T11:00:00Z", lastUpdatedAt: "2025-11-25T12:00:00Z" }
          finds: two listed tasks have the id a

  - id: protocol/unknown-task
    title: An unknown task gets -32602
    why: A client that polls a task must learn when it has expired.
    fix: Answer `tasks/get`, `tasks/result` and `tasks/cancel` for an unknown id with -32602.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/tasks#protocol-errors
    protocols: [2025-11-25]
    requires: { capabilities: [tasks] }
    check: unknown-task
    examples:
      pass:
        - capabilities: { tasks: { list: {}, cancel: {} } }
          replies:
            tasks/get: { error: { code: -32602, message: Unknown } }
            tasks/result: { error: { code: -32602, message: Unknown } }
            tasks/cancel: { error: { code: -32602, message: Unknown } }
        - capabilities: { tasks: {} }
          replies:
            tasks/get: { error: { code: -32602, message: Unknown } }
            tasks/result: { error: { code: -32602, message: Unknown } }
      fail:
        - capabilities: { tasks: { list: {}, cancel: {} } }
          replies:
            tasks/get:
              error: { code: -32603, message: Refused }
        - capabilities: { tasks: { cancel: {} } }
          replies:
            tasks/get: { error: { code: -32602, message: Unknown } }
            tasks/result: { error: { code: -32602, message: Unknown } }
            tasks/cancel: { error: { code: -32603, message: Refused } }
          finds: tasks/cancel

  - id: protocol/ended-task
    title: A task that has ended cannot be cancelled
    why: >-
      A client that cancels too late must learn that the work was done. Only tasks that your own cases created and
      that have ended are tried, so without one the case is skipped.
    fix: Answer `tasks/cancel` for a completed, failed or cancelled task with -32602.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/tasks#task-cancellation
    protocols: [2025-11-25]
    requires: { capabilities: [tasks.cancel] }
    check: ended-task
    examples:
      pass:
        - capabilities: { tools: {}, tasks: { cancel: {}, requests: { tools: { call: {} } } } }
          replies:
            tools/call:
              result:
                task: { taskId: a, status: working, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T12:00:00Z" }
            tasks/get:
              result: { taskId: a, status: completed, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T12:00:00Z" }
            tasks/cancel:
              error: { code: -32602, message: Too late }
          steps: [{ request: tools/call, params: { name: echo, arguments: { value: a }, task: {} } }]
      fail:
        - capabilities: { tools: {}, tasks: { cancel: {}, requests: { tools: { call: {} } } } }
          replies:
            tools/call:
              result:
                task: { taskId: a, status: working, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T12:00:00Z" }
            tasks/get:
              result: { taskId: a, status: completed, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T12:00:00Z" }
            tasks/cancel:
              result: { taskId: a, status: cancelled, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T12:00:00Z" }
          steps: [{ request: tools/call, params: { name: echo, arguments: { value: a }, task: {} } }]
          finds: "`tasks/cancel` of a completed task"
        - capabilities: { tools: {}, tasks: { cancel: {}, requests: { tools: { call: {} } } } }
          replies:
            tools/call:
              result:
                task: { taskId: a, status: working, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T12:00:00Z" }
            tasks/get:
              result: { taskId: a, status: failed, ttl: null, createdAt: "2025-11-25T10:00:00Z", lastUpdatedAt: "2025-11-25T12:00:00Z" }
            tasks/cancel:
              error: { code: -32603, message: Too late }
          steps: [{ request: tools/call, params: { name: echo, arguments: { value: a }, task: {} } }]

  - id: protocol/task-cursor
    title: A made-up cursor for tasks gets -32602
    why: A client with a stale cursor must learn that it has to start again. For tasks this is a MUST.
    fix: Answer `tasks/list` with a cursor that you did not give out with -32602.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/tasks#protocol-errors
    protocols: [2025-11-25]
    requires: { capabilities: [tasks.list] }
    steps:
      - request: tasks/list
        params: { cursor: mcp-conform-no-such-name }
        error: -32602
    examples:
      pass:
        - capabilities: { tasks: { list: {}, cancel: {} } }
          replies:
            tasks/list:
              error: { code: -32602, message: Refused }
      fail:
        - capabilities: { tasks: { list: {}, cancel: {} } }
          replies:
            tasks/list:
              result: { tasks: [] }
