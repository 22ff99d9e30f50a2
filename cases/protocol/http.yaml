# Streamable HTTP: statuses, headers and sessions.
cases:
  - id: protocol/http-origin
    title: A foreign Origin is refused
    why: >-
      Without this check, any web page that the user opens can reach a local server through DNS rebinding. A server
      that is not on loopback may mean to allow every origin, and only warns. So does one that allows the origin `null`
      but refuses a foreign `Host`, or that lets a foreign origin through the CORS preflight and no further.
    fix: >-
      On every request, compare the whole `Origin` header with a list of your own, not with `Host`, and answer others
      with status 403.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#security-warning
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#security--endpoint
    requires: { transport: [http, sse] }
    check: http-origin
    examples:
      pass:
        - {}
        - transport: sse
        - protocols: [2025-11-25]
        - protocols: [2025-11-25]
          faults: [one-session-only]
        - protocols: [2025-11-25]
          faults: [get-is-a-page]
      fail:
        - faults: [any-origin]
        - transport: sse
          faults: [any-origin]
        - faults: [origin-by-prefix]
          finds: "http://localhost.mcp-conform.invalid"
        - faults: [origin-by-suffix]
          finds: "http://mcp-conform-localhost"
        - faults: [origin-by-address]
          finds: "http://203.0.113.7"
        - faults: [origin-may-equal-host]
          finds: both Origin and Host
        - faults: [null-origin]
          finds: Origin `null` and a foreign Host
        - faults: [null-origin-on-own-host]
          finds: Origin `null`, which any page can send
        - faults: [origin-of-other-scheme]
          finds: an unknown browser extension
        - faults: [deletes-despite-refusal]
          protocols: [2025-11-25]
          finds: its session was gone
        - faults: [fails-on-null-origin]
          finds: got HTTP 500, not 403
        - faults: [any-origin-on-listen]
          finds: "`subscriptions/listen` from a foreign Origin was served"
        - faults: [any-origin-on-listen]
          capabilities: { resources: { subscribe: true } }
          finds: "`subscriptions/listen` from a foreign Origin was served"
        - faults: [any-origin-on-preflight]
          finds: preflight
        - protocols: [2025-11-25]
          faults: [any-origin-on-get]
          finds: GET
        - protocols: [2025-11-25]
          faults: [any-origin-on-resume]
          finds: GET (with Last-Event-ID)
        - protocols: [2025-11-25]
          faults: [any-origin-on-reply]
          finds: A reply from a foreign Origin
        - transport: sse
          faults: [any-origin-on-get]
          finds: The GET stream
        - protocols: [2025-11-25]
          faults: [any-origin-on-delete]
          finds: DELETE
        - protocols: [2025-11-25]
          faults: [any-origin-without-session]
          finds: initialize

  - id: protocol/http-preflight
    title: A web page that is let in can send the protocol's headers
    why: >-
      A browser sends only the headers that the CORS preflight allows, and shows a page only those that the response
      exposes. A client in a browser then fails right after it connects. A server without CORS is skipped.
    fix: >-
      Name `Content-Type` and the `Mcp-` headers in `Access-Control-Allow-Headers`, and `Mcp-Session-Id` in
      `Access-Control-Expose-Headers`.
    sources:
      - https://fetch.spec.whatwg.org/#http-cors-protocol
      - https://github.com/netdata/netdata/pull/22258
    level: warning
    requires: { transport: http }
    check: http-preflight
    examples:
      pass:
        - {}
        - protocols: [2025-11-25]
      fail:
        - faults: [preflight-omits-headers]
          finds: mcp-method, mcp-name, mcp-protocol-version
        - protocols: [2025-11-25]
          faults: [preflight-omits-headers]
          finds: mcp-protocol-version, mcp-session-id
        - faults: [hides-session-from-pages]
          protocols: [2025-11-25]
          finds: Access-Control-Expose-Headers

  - id: protocol/http-content-type
    title: A reply is JSON or an event stream
    why: >-
      A client picks its parser by the content type, and gives up on any other. An HTTP error with no reply hides the cause
      from the model. A 5xx or 422 of that sort fails if a method gets it twice, and others warn.
    fix: Answer a request with `application/json` or `text/event-stream`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#sending-messages-to-the-server
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#sending-messages
    requires: { transport: http }
    check: http-content-type
    examples:
      pass:
        - {}
      fail:
        - faults: [plain-content-type]

  - id: protocol/http-media-types
    title: Accept and Content-Type are taken in their usual spellings
    why: >-
      A client may list the two types of `Accept` in any order. Many HTTP libraries add a charset to `Content-Type`, and
      a refusal of that only warns.
    fix: Parse these headers with your HTTP library, and do not compare them as whole strings.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#sending-messages-to-the-server
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#sending-messages
    requires: { transport: http }
    check: http-media-types
    examples:
      pass:
        - {}
      fail:
        - faults: [compares-whole-media-types]
          finds: text/event-stream, application/json

  - id: protocol/http-notification
    title: An accepted notification gets status 202 and no body
    why: With any other success, clients look for a reply in the body and report a parse error.
    fix: Answer a POST that holds a notification or a reply with an empty 202.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#sending-messages-to-the-server
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#sending-messages
    requires: { transport: http }
    check: http-notification
    examples:
      pass:
        - protocols: [2025-11-25]
      fail:
        - protocols: [2025-11-25]
          faults: [notification-gets-200]
        - protocols: [2026-07-28]
          faults: [notification-gets-200]
          steps:
            - notify: notifications/other

  - id: protocol/http-get
    title: GET opens an event stream or gets status 405
    why: >-
      Clients open this stream right after the handshake. They take 405 as "there is none", and anything else as a
      failed connection.
    fix: Answer GET with `text/event-stream`, on which no replies travel, or with status 405.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#listening-for-messages-from-the-server
    protocols: { to: 2025-11-25 }
    requires: { transport: http }
    check: http-get
    examples:
      pass:
        - {}
      fail:
        - faults: [get-is-a-page]

  - id: protocol/http-one-stream
    title: A message goes out on one stream only
    why: >-
      A client reads all its streams, so it shows a log line twice or fetches a list twice. A single copy only warns,
      since a server may have said the same thing twice. Notices of a change all look alike, and count from the third copy.
      A notification has no id, so one text that a server sends equally often on each kind of stream counts as copied.
    fix: Send what belongs to a request on that request's stream, and anything else on the GET stream.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#multiple-connections
    protocols: { to: 2025-11-25 }
    requires: { transport: http }
    check: http-one-stream
    examples:
      pass:
        - sends:
            ping:
              - { jsonrpc: "2.0", method: notifications/message, params: { level: info, data: hello } }
          steps: [{ request: ping }, { request: ping }]
      fail:
        - faults: [broadcasts]
          sends:
            ping:
              - { jsonrpc: "2.0", method: notifications/message, params: { level: info, data: hello } }
          steps: [{ request: ping }, { request: ping }, { request: tools/list }]
        - faults: [broadcasts]
          sends:
            prompts/list:
              - { jsonrpc: "2.0", id: own, method: ping }
          steps: [{ request: prompts/list }, { request: tools/list }]
          finds: The same request

  - id: protocol/http-event-ids
    title: No two events of a session have the same id
    why: A client resumes a broken stream by the id of its last event alone, so a shared id gets it the wrong stream.
    fix: Put the name of the stream into each event id, or count through all streams of the session.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#resumability-and-redelivery
    protocols: { to: 2025-11-25 }
    requires: { transport: http }
    check: http-event-ids
    examples:
      pass:
        - faults: [replies-on-streams]
          steps: [{ request: ping }, { request: ping }]
      fail:
        - faults: [replies-on-streams, event-ids-restart]
          steps: [{ request: ping }, { request: ping }]

  - id: protocol/http-resume
    title: A resumed stream replays only its own messages
    why: A client that resumes one stream would get the replies to other requests a second time.
    fix: Keep each stored event with its stream, and replay only those of the stream that `Last-Event-ID` names.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#resumability-and-redelivery
    protocols: { to: 2025-11-25 }
    requires: { transport: http }
    check: http-resume
    examples:
      pass:
        - faults: [replies-on-streams]
        - faults: [replies-on-streams, one-session-only]
      fail:
        - faults: [replies-on-streams, replays-all-streams]
          finds: the stream of another request

  - id: protocol/http-session-id
    title: A session id is visible ASCII and hard to guess
    why: The id travels in a header, and whoever guesses it can act in the session.
    fix: Use a random UUID or the like.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#session-management
    protocols: { to: 2025-11-25 }
    requires: { transport: http }
    check: http-session-id
    examples:
      pass:
        - {}
      fail:
        - faults: [spaced-session-id]
        - faults: [short-session-id]

  - id: protocol/http-second-session
    title: Two clients can be connected at once
    why: >-
      A second window, or a client that comes back without having ended its session, connects while a session is open.
      Clients that share a session id can read and end each other's work.
    fix: Make a new session, with a transport and an id of its own, for each `initialize`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#streamable-http
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#session-management
      - https://github.com/barryyip0625/mcp-discord/issues/41
    level: warning
    protocols: { to: 2025-11-25 }
    requires: { transport: http }
    check: http-second-session
    examples:
      pass:
        - {}
      fail:
        - faults: [one-session-only]
          finds: HTTP 500
        - faults: [fixed-session-id]
          finds: the session id of the first
        - faults: [new-session-ends-others]
          finds: the first client

  - id: protocol/http-session-required
    title: A request without its session id gets status 400
    why: The status tells a client that it left something out, and not that the server is broken.
    fix: Answer a request that lacks `Mcp-Session-Id` with status 400.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#session-management
    level: warning
    protocols: { to: 2025-11-25 }
    requires: { transport: http }
    check: http-session-required
    examples:
      pass:
        - {}
      fail:
        - faults: [missing-session-is-500]
        - faults: [streams-without-session]
          finds: GET without the session id

  - id: protocol/http-session-end
    title: A request in an ended session gets status 404
    why: >-
      Only 404 makes a client start a new session. On any other status it keeps failing until its user reconnects.
      Another status for DELETE only warns.
    fix: Answer an `Mcp-Session-Id` that you no longer know with status 404.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#session-management
    protocols: { to: 2025-11-25 }
    requires: { transport: http }
    check: http-session-end
    examples:
      pass:
        - {}
        - faults: [fixed-session-id]
        - faults: [sessions-end-later]
      fail:
        - faults: [sessions-never-end]
        - faults: [resumes-without-session]
          finds: GET (with Last-Event-ID)
        - faults: [replies-need-no-session]
          finds: A reply in a session
        - faults: [revives-sessions]
          finds: "`initialize` in a session that was ended"
        - faults: [fixed-session-id, sessions-never-end]
          finds: not 404
        - faults: [ended-session-streams]
          finds: GET
        - faults: [ended-session-streams]
          finds: DELETE

  - id: protocol/http-version-header
    title: An unknown version header gets status 400
    why: >-
      A server that ignores the header answers in a revision that the client did not ask for. On DELETE that only warns.
    fix: Answer an `MCP-Protocol-Version` that you do not support with status 400.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#protocol-version-header
    protocols: { from: 2025-06-18, to: 2025-11-25 }
    requires: { transport: http }
    check: http-version-header
    examples:
      pass:
        - {}
      fail:
        - faults: [ignores-headers]
        - faults: [version-header-on-post-only]
          finds: GET
        - faults: [resumes-without-session]
          finds: GET (with Last-Event-ID)
        - faults: [version-header-on-post-only]
          finds: DELETE
        - faults: [replies-need-no-session]
          finds: A reply with
        - faults: [takes-empty-version]
          finds: an empty MCP-Protocol-Version

  - id: protocol/http-request-headers
    title: Headers that do not mirror the body are refused
    why: >-
      Gateways route and authorise by these headers. A server that goes by the body alone can be made to do what the
      gateway would have refused.
    fix: >-
      Compare `MCP-Protocol-Version`, `Mcp-Method` and `Mcp-Name` with the body, and answer a missing or different one
      with -32020.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#server-validation
    protocols: { from: 2026-07-28 }
    requires: { transport: http }
    check: http-request-headers
    examples:
      pass:
        - {}
        - protocols: [2026-07-28]
      fail:
        - faults: [ignores-headers]
        - faults: [checks-discover-only]
          finds: "`tools/list` with no Mcp-Method"
        - faults: [checks-discover-only]
          finds: "`tools/list` with another version"
        - faults: [takes-older-version-header]
          finds: and 2026-07-28 in its body
        - faults: [checks-start-of-version]
          finds: 2026-07-28-draft, and 2026-07-28 in its body
        - faults: [compares-first-word]
          finds: "with Mcp-Method: tools/list"
        - faults: [compares-start-of-method]
          finds: more behind Mcp-Method
        - faults: [name-header-on-calls-only]
          finds: a query behind Mcp-Name
        - faults: [trusts-unreadable-name]
          finds: malformed Base64
        - faults: [trusts-unreadable-name]
          finds: unencoded UTF-8
        - faults: [name-header-on-calls-only]
          finds: "`prompts/get` with another name"
        - faults: [name-header-on-calls-only]
          finds: Mcp-Name in capitals
        - faults: [name-header-on-calls-only]
          finds: Mcp-Name cut short
        - faults: [name-header-on-calls-only]
          finds: a slash behind Mcp-Name
        - faults: [name-header-on-calls-only]
          finds: Mcp-Name percent-encoded
        - faults: [name-header-on-calls-only]
          finds: the Base64 marker in capitals
        - faults: [ignores-headers]
          finds: an empty Mcp-Method
        - faults: [name-header-on-calls-only]
          finds: an empty Mcp-Name
        - faults: [mismatch-lacks-id]
          finds: lacks its id
        - faults: [errors-lose-string-ids]
          finds: and the id "mcp-conform-no-such-name",
        - faults: [errors-lose-blank-ids]
          finds: and the id 0,
        - faults: [trusts-encoded-name]
          finds: another name in Base64
        - faults: [ignores-headers]
          finds: "MCP-Protocol-Version: 2099-01-01"

  - id: protocol/http-encoded-name
    title: A name in Base64 is decoded
    why: >-
      Clients must encode a name or URI that is not plain ASCII, so a server that compares the raw header refuses all
      of those.
    fix: Decode `=?base64?…?=` before you compare a header with the body.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#value-encoding
    protocols: { from: 2026-07-28 }
    requires: { transport: http }
    check: http-encoded-name
    examples:
      pass:
        - {}
      fail:
        - faults: [literal-name-header]
        - capabilities: { resources: {} }
          faults: [literal-name-header]
          finds: resources/read

  - id: protocol/http-error-status
    title: Protocol errors come with their HTTP status
    why: Clients tell the eras and transports apart by the status together with the error.
    fix: Send -32601 with status 404, and -32020, -32021 and -32022 with status 400.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#protocol-version-header
    protocols: { from: 2026-07-28 }
    requires: { transport: http }
    check: http-error-status
    examples:
      pass:
        - replies:
            tools/list:
              error: { code: -32601, message: Refused }
      fail:
        - faults: [errors-with-200]
          replies:
            tools/list:
              error: { code: -32601, message: Refused }

  - id: protocol/http-no-sessions
    title: No session is handed out
    why: 2026-07-28 has no sessions, and a client that speaks it does not send the id back.
    fix: Leave `Mcp-Session-Id` out of the response to a 2026-07-28 request.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#earlier-streamable-http-revisions
    level: warning
    protocols: { from: 2026-07-28 }
    requires: { transport: http }
    check: http-no-sessions
    examples:
      pass:
        - {}
      fail:
        - faults: [session-in-modern]

  - id: protocol/http-old-traffic
    title: What an older client sends is turned away or ignored
    why: >-
      An older client opens a GET stream, ends its session with DELETE, and sends headers that this revision dropped.
    fix: Answer GET and DELETE with status 405, and ignore `Mcp-Session-Id` and `Last-Event-ID`.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#earlier-streamable-http-revisions
    level: warning
    protocols: { from: 2026-07-28 }
    requires: { transport: http }
    check: http-old-traffic
    examples:
      pass:
        - protocols: [2026-07-28]
      fail:
        - protocols: [2026-07-28]
          faults: [get-is-a-page]
        - protocols: [2026-07-28]
          faults: [session-in-modern]
          finds: got a session id back

  - id: protocol/http-streams
    title: An event stream asks proxies not to buffer it
    why: A proxy such as nginx otherwise holds back progress and notifications until the stream ends.
    fix: >-
      Add the header `X-Accel-Buffering: no` to every event stream.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#receiving-messages
    level: warning
    protocols: { from: 2026-07-28 }
    requires: { transport: http }
    check: http-streams
    examples:
      pass:
        - sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/other }
      fail:
        - faults: [buffered-streams]
          sends:
            tools/list:
              - { jsonrpc: "2.0", method: notifications/other }
