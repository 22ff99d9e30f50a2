# These watch every message that the upstream gets, in all scenarios. `proxy` runs them too.
cases:
  - id: client-side/messages
    title: Everything that is sent is a JSON-RPC message in UTF-8
    why: A server may end the connection over a line that it cannot read. Only 2025-03-26 has batches.
    fix: Write one message a line or a body, and send logs elsewhere.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic#messages
    check: sent-messages

  - id: client-side/params
    title: The `params` of each message have the members and types that the schema gives
    why: Servers validate them. An optional member may be absent, but not null.
    fix: Send the member with the type that the finding names, or leave it out if it is optional.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/schema
    check: sent-params

  - id: client-side/ids
    title: No id is used twice in a session, and no progress token by two open requests
    why: >-
      The server cannot tell whose reply, progress or cancellation it is. In 2026-07-28 an id is free again once it is
      answered.
    fix: Count the ids up.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic#requests
    check: sent-ids

  - id: client-side/handshake
    title: >-
      `initialize` comes first, and `notifications/initialized` follows its answer
    why: A server may refuse every request until it has had both.
    fix: Wait for the answer, send the notification, and only then send other requests.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle#initialization
    protocols: { to: 2025-11-25 }
    check: sent-handshake

  - id: client-side/request-meta
    title: Each request says its version, its capabilities and its client
    why: There is no handshake, so the server knows only what the request says. Lacking `clientInfo` only warns.
    fix: Add the three `io.modelcontextprotocol/` keys to the `_meta` of every request.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic#meta
    protocols: { from: 2026-07-28 }
    check: sent-meta

  - id: client-side/capabilities
    title: Only capabilities that were declared are used
    why: A server may fail on a method that it never offered. Before 2025-06-18 this only warns.
    fix: Look at the `capabilities` of the answer to `initialize` first, and declare your own there.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle#operation
    protocols: { to: 2025-11-25 }
    check: sent-capabilities

  - id: client-side/cursors
    title: A cursor goes back as it came
    why: >-
      It is opaque: one that is decoded, trimmed or made up leads to an error or to the wrong page.
    fix: Keep `nextCursor` as a string, and send no cursor for the first page.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/pagination
    check: sent-cursors

  - id: client-side/cancellations
    title: A cancellation names a request that was sent, and never `initialize`
    why: With another id, or the same id as another type, the work goes on.
    fix: Put the id of the request in `requestId`, as the same JSON value.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/cancellation#behavior-requirements
    check: sent-cancellations

  - id: client-side/responses
    title: Each response answers an open request of the server, once and in its shape
    why: A notification gets no response, and in 2026-07-28 a client sends none at all.
    fix: Answer only messages that have an `id` and a `method`. Give `{}` for a ping, and `file://` URIs for roots.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic#responses
    check: sent-responses

  - id: client-side/http-headers
    title: Each HTTP request has `Accept`, `Content-Type` and the agreed version
    why: >-
      A server refuses a POST that does not take both kinds of response, and takes one without a version for 2025-03-26.
    fix: >-
      Send `Accept: application/json, text/event-stream`, and from 2025-06-18 `MCP-Protocol-Version` after `initialize`.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#streamable-http
    protocols: { from: 2025-03-26 }
    check: sent-http-headers

  - id: client-side/http-mirrors
    title: The headers of a request mirror its body
    why: A server must refuse a request whose version, method, name or marked parameters differ from its headers.
    fix: >-
      Send `MCP-Protocol-Version`, `Mcp-Method`, `Mcp-Name` and `Mcp-Param-*`, in Base64 where a header cannot hold the
      value.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#request-metadata
    protocols: { from: 2026-07-28 }
    check: sent-http-mirrors

  - id: client-side/http-session
    title: The session id is sent back with every request, and not with a new `initialize`
    why: Without it the server cannot tell whose request it is.
    fix: Keep the `Mcp-Session-Id` of the answer to `initialize` for POST, GET and DELETE, until it gets 404.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#session-management
    protocols: { from: 2025-03-26, to: 2025-11-25 }
    check: sent-http-session

  - id: client-side/http-session-end
    title: A session that is no longer needed is ended with DELETE
    why: Otherwise the server keeps it until it expires.
    fix: Send DELETE with the session id when the client is closed.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#session-management
    protocols: { from: 2025-03-26, to: 2025-11-25 }
    level: warning
    check: sent-http-session-end

  - id: client-side/http-retry
    title: A stream is resumed only once its `retry` is over
    why: The server closes the connection to be rid of it for that long.
    fix: Wait for the milliseconds of the stream's last `retry` field before the GET.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#sending-messages-to-the-server
    protocols: 2025-11-25
    check: sent-http-retry
