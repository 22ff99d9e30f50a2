cases:
  - id: proxy/results
    title: Every block of a result, its `_meta` and `isError` come out as they went in
    why: A failure that loses `isError` reads as a success, and a block that is dropped is never seen.
    fix: Pass the result on as it came.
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
      - { call: failing, fails: true, unchanged: reply }
      - { call: rich, unchanged: reply }
      - { call: empty, unchanged: reply }
      - { call: empty, unchanged: [request, reply], message: when it is called again }

  - id: proxy/newer-content
    title: Audio and links to resources come out as they went in
    why: A proxy that knows only text and images loses the block, or the whole result.
    fix: Pass on every type of content that the revision has.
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
      - { call: rich, unchanged: reply }

  - id: proxy/request-meta
    title: The `_meta` of a request reaches the upstream
    why: Traces and extensions travel there. Dropping it warns.
    fix: Pass `_meta` on, and change only the progress token and the protocol's own keys.
    upstream:
      tools: &two [{ name: first, inputSchema: { type: object } }, { name: second, inputSchema: { type: object } }]
    steps:
      - request: tools/call
        params:
          name: first
          arguments: {}
          _meta: { com.example/tenant: { id: 7 }, traceparent: 00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01 }
        unchanged: request

  - id: proxy/structured-values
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

  - id: proxy/errors
    title: An error comes out with its code, message and data
    why: A client decides by the code whether to try again, and the model mends its call by the message.
    fix: Pass the upstream's error on as it is, and keep your own codes for your own failures.
    upstream:
      tools:
        - { name: invalid, inputSchema: { type: object } }
        - { name: broken, inputSchema: { type: object } }
        - { name: over_quota, inputSchema: { type: object } }
        - { name: disabled, inputSchema: { type: object } }
        - { name: refused, inputSchema: { type: object } }
      rules:
        - method: tools/call
          params: { name: invalid }
          error: { code: -32602, message: The city is unknown, data: { field: city, near: [Oslo] } }
        - { method: tools/call, params: { name: broken }, error: { code: -32603, message: The back end is down } }
        - { method: tools/call, params: { name: over_quota }, error: { code: 4029, message: The quota is used up } }
        - { method: tools/call, params: { name: disabled }, error: { code: -32601, message: Calls are turned off } }
        - { method: tools/call, params: { name: refused }, error: { code: -32600, message: The request is refused } }
    steps:
      - { call: invalid, fails: true, unchanged: [request, reply] }
      - { call: broken, fails: true, unchanged: [request, reply] }
      - { call: over_quota, fails: true, unchanged: [request, reply] }
      # Over HTTP in 2026-07-28, this error has the status 404.
      - { call: disabled, fails: true, unchanged: reply }
      - { request: tools/list, message: after an error }
      # Over HTTP this has the status 400, whose body the older revisions do not oblige a client to read.
      - { call: refused, fails: true, unchanged: reply, level: warning }

  - id: proxy/resources
    title: A resource comes out as it went in
    why: Text and Base64 must survive as a tool's result does.
    fix: Pass the URI and the contents on unchanged.
    requires: { capabilities: resources }
    upstream: {}
    steps:
      - { request: resources/list, expect: { at: /resources/0, exists: true } }
      - request: resources/list
        expect: { at: /resources, some: { at: /uri, equals: "faulty://notes/welcome" } }
        or_skip: the proxy does not list the resources under their own URIs
      - { request: resources/read, params: { uri: "faulty://notes/welcome" }, unchanged: [request, reply] }
      - { request: resources/read, params: { uri: "faulty://images/pixel" }, unchanged: [request, reply] }

  - id: proxy/prompts
    title: A prompt gets its arguments, and comes out as it went in
    why: The arguments are text, even where they look like JSON.
    fix: Pass the arguments and the messages on unchanged.
    requires: { capabilities: prompts }
    upstream: {}
    steps:
      - request: prompts/list
        expect: { at: /prompts, like: [{ name: greet, arguments: [{ name: name, required: true }] }] }
      - { request: prompts/get, params: { name: greet, arguments: { name: 'C:\new é' } }, unchanged: [request, reply] }
      - { request: prompts/get, params: { name: greet, arguments: { name: "[1]" } }, unchanged: [request, reply] }

  - id: proxy/overlapping-calls
    title: Each of two open calls gets its own reply
    why: The upstream may answer the later call first.
    fix: Match replies to requests by id, and not by their order.
    upstream:
      tools: *two
      rules:
        - { method: tools/call, params: { name: first }, delay: 0.3, result: { content: [{ type: text, text: one }] } }
        - { method: tools/call, result: { content: [{ type: text, text: two }] } }
    steps:
      - parallel:
          - { call: first, expect: { at: /content/0/text, equals: one } }
          - { call: second, expect: { at: /content/0/text, equals: two } }

  - id: proxy/ids
    title: A reply has the id of its request, whatever that id is
    why: A client may use strings, or count from 0. It waits for ever for a reply under another id.
    fix: Keep the client's id as the JSON value that it is, and test whether it is there, not whether it is truthy.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic#requests
    protocols: { to: 2025-11-25 }
    upstream: { tools: *two }
    steps:
      - raw: '{"jsonrpc": "2.0", "id": 0, "method": "tools/list"}'
        expect: &listed { at: /tools, exists: true }
        message: no list comes under the id 0
      # proxy/message-ids judges the type of the ids that come back.
      - raw: '{"jsonrpc": "2.0", "id": "700", "method": "tools/list"}'
        expect: *listed
        message: no list comes under the id "700"
      - raw: '{"jsonrpc": "2.0", "id": "a/b c", "method": "tools/list"}'
        expect: *listed
        message: no list comes under the id "a/b c"

  - id: proxy/progress
    title: Progress comes out under the caller's own token
    why: Clients extend their timeouts by it, so a long call fails without it. Dropping it warns.
    fix: Give the upstream a progress token, and put the caller's back into each notification.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/progress
    upstream:
      tools: *two
      rules:
        - method: tools/call
          sends:
            - jsonrpc: "2.0"
              method: notifications/progress
              params: { progressToken: "{{/params/_meta/progressToken}}", progress: 0.5, total: 2, message: Reading. }
            - jsonrpc: "2.0"
              method: notifications/progress
              params: { progressToken: "{{/params/_meta/progressToken}}", progress: 2, total: 2 }
          delay: 0.2
    steps:
      - request: tools/call
        params: { name: first, arguments: {}, _meta: { progressToken: the-callers-token } }
        unchanged: [reply, progress]
      - request: tools/call
        params: { name: first, arguments: {}, _meta: { progressToken: 0 } }
        unchanged: [reply, progress]
        message: with the token 0

  - id: proxy/cancellation
    title: A cancellation reaches the upstream, with the id that the call has there
    why: Otherwise the upstream goes on with work that nobody waits for.
    fix: Map `requestId` as you map the id of the call. Over HTTP in 2026-07-28, a closed response is the cancellation.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/cancellation
    level: warning
    upstream:
      tools: *two
      rules: [{ method: tools/call, params: { name: first }, delay: 10 }]
    steps:
      - { call: first, cancel_after: 0.5 }
      - { received: tools/call, capture: { id: /id }, or_skip: the call was cancelled before it reached the upstream }
      - received: notifications/cancelled
        within: 2
        expect: { at: /params/requestId, equals: "${id}" }
        message: after the client has cancelled its call
      - { call: second, arguments: { n: 2 }, unchanged: reply, message: after a cancelled call }

  - id: proxy/ping
    title: A ping from the upstream is answered
    why: A server may end a session whose client does not answer. The proxy may answer, or pass the ping on.
    fix: Tell a request from a reply by its `method`, in both directions.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/ping
    protocols: { to: 2025-11-25 }
    upstream:
      tools: *two
      rules: [{ method: tools/call, sends: [{ jsonrpc: "2.0", id: "{{/id}}", method: ping }], delay: 0.3 }]
    steps:
      - { call: first, arguments: { n: 1 }, unchanged: reply, message: after a ping with the id of the call }
      - { received: response, expect: { at: /result, exists: true }, message: for a ping }

  - id: proxy/questions
    title: A question of the upstream reaches the client, and its answer comes back
    why: Tools that need roots, elicitation or sampling do not work behind a proxy that keeps them from the client.
    fix: Declare the client's capabilities to the upstream, and pass its requests and their responses on.
    level: warning
    protocols: { to: 2025-11-25 }
    upstream:
      tools: *two
      rules: [{ method: tools/call, asks: [{ method: roots/list }] }]
    steps:
      - received: initialize
        within: 0.1
        expect: { at: /params/capabilities/roots, exists: true }
        message: the client has declared `roots`
      - { call: first, answers: { roots: &roots { roots: [{ uri: "file:///work", name: work }] } } }
      - { received: response, expect: { at: /result, like: *roots } }

  - id: proxy/elicitation
    title: A form comes out as it went in, and so does its answer or its refusal
    why: A user who is shown another form gives answers that the tool cannot use. Without any, the tool waits for ever.
    fix: Pass the `params` of the upstream's requests on unchanged, and the client's responses too, errors included.
    protocols: { from: 2025-06-18, to: 2025-11-25 }
    upstream:
      tools: *two
      rules:
        - method: tools/call
          params: { name: first }
          asks:
            - &form
              method: elicitation/create
              params:
                message: Where to?
                requestedSchema: { type: object, properties: { city: { type: string, minLength: 1 } }, required: [city] }
        # The client has no sampling, so this gets an error.
        - { method: tools/call, asks: [{ method: sampling/createMessage, params: { messages: [], maxTokens: 1 } }] }
    steps:
      - received: initialize
        within: 0.1
        expect: { at: /params/capabilities/elicitation, exists: true }
        or_skip: the proxy does not declare `elicitation` to its upstream
      - { call: first, answers: &answers { elicitation: &filled { action: accept, content: { city: Oslo } } }, unchanged: questions }
      - { received: response, expect: { at: /result, like: *filled } }
      - { call: second, message: after the client has refused a request }

  - id: proxy/input-responses
    title: The questions of `input_required` come out as they went in, and the answers reach the upstream
    why: In 2026-07-28 this is the only way in which a tool can ask anything.
    fix: Pass `inputRequests` out and `inputResponses` in, unchanged.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/mrtr
    protocols: { from: 2026-07-28 }
    upstream:
      tools: *two
      rules:
        - method: tools/call
          params: { _meta: { io.modelcontextprotocol/clientCapabilities: { elicitation: null } } }
          error: { code: -32021, message: Elicitation is not declared, data: { requiredCapabilities: { elicitation: {} } } }
        - &asking
          method: tools/call
          params: { name: first }
          times: 1
          result: { resultType: input_required, inputRequests: { where: *form } }
        - { <<: *asking, params: { name: second } }
    steps:
      # A proxy may keep its client's capabilities to itself.
      - { call: first, answers: *answers, level: warning }
      - { call: second, answers: *answers, unchanged: questions }
      - received: tools/call
        within: 0.5
        expect: { at: /params, like: { name: second, inputResponses: { where: *filled } } }
        message: in the second round

  - id: proxy/notifications
    title: Logs, and changes of the lists of prompts and resources, are passed on
    why: A client that was told of these capabilities relies on the notifications.
    fix: Pass on each notification whose capability you declare.
    level: warning
    protocols: { to: 2025-11-25 }
    requires: { capabilities: [logging, prompts.listChanged, resources.listChanged] }
    upstream:
      tools: *two
      rules:
        - method: tools/call
          sends:
            - { jsonrpc: "2.0", method: notifications/message, params: { level: error, data: { disk: full } } }
            - { jsonrpc: "2.0", method: notifications/prompts/list_changed }
            - { jsonrpc: "2.0", method: notifications/resources/list_changed }
    steps:
      - { request: logging/setLevel, params: { level: info } }
      - call: first
      - { wait: notifications/message, until: 2, expect: { like: { level: error, data: { disk: full } } } }
      - { wait: notifications/prompts/list_changed, within: 2 }
      - { wait: notifications/resources/list_changed, within: 2 }

  - id: proxy/request-state
    title: A call that needs a second round gets through, with its `requestState`
    why: The state is all that the upstream remembers of the first round.
    fix: Pass `input_required` results out, and `requestState` and `inputResponses` in.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/mrtr
    protocols: { from: 2026-07-28 }
    upstream:
      tools: *two
      rules: [{ method: tools/call, times: 1, result: { resultType: input_required, requestState: &state ' {"a": 1.0} ' } }]
    steps:
      - { call: first, arguments: { n: 1 }, unchanged: [request, reply] }
      - { received: tools/call, expect: { at: /params/requestState, equals: *state }, message: in the second round }

  - id: proxy/crash-in-call
    title: A call does not wait for ever for a stdio server that has crashed
    why: No reply can come any more, so the caller would only learn of it from its own timeout.
    fix: When the server's stdout closes, fail every open request.
    requires: { transport: stdio }
    upstream:
      tools: [{ name: crash, inputSchema: { type: object } }]
      faults: [crash-on-call]
    steps:
      - request: tools/list
      - { call: crash, fails: maybe, or_skip: the proxy ends with its upstream }
