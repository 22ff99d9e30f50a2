# To its clients a proxy is a server. These watch what it says to the harness in all scenarios, with the checks of `run`.
cases:
  - id: proxy/only-messages
    title: The proxy sends its client nothing but messages
    why: A log line on stdout breaks the client's reader.
    fix: Write logs to stderr.
    check: only-messages

  - id: proxy/envelopes
    title: Each message of the proxy is well-formed JSON-RPC
    why: Clients drop a message that lacks `jsonrpc`, or that has both a result and an error.
    fix: Keep the envelope of each message that you pass on.
    check: envelopes

  - id: proxy/message-ids
    title: Each request gets one reply, under the client's own id
    why: A client waits for ever for a reply whose id has another value or type.
    fix: Put the client's id back into the reply, as the same JSON value.
    check: message-ids
