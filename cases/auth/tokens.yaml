# What a protected server does with a token that is missing, or not good enough.
cases:
  - id: auth/no-token
    title: A request with no token gets status 401, and no data
    why: >-
      Anyone who can reach the server could use it, and a client starts to sign in only on a 401. A server that
      advertises no OAuth may refuse with any status, and only warns if it lets the request in.
    fix: Check the token in front of every route, for every method and for GET and DELETE too.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#error-handling
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/security-considerations#access-token-privilege-restriction
    requires: { transport: [http, sse] }
    check: auth-no-token
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
        - { oauth: true, faults: [oauth], protocols: [2025-11-25] }
        - { oauth: true, faults: [oauth], transport: sse }
        - token: quokka-key-0123456789
          headers: { Authorization: Bearer quokka-key-0123456789 }
      fail:
        - { oauth: true, faults: [token-is-optional], finds: with no token was served }
        - { oauth: true, faults: [token-is-optional], protocols: [2025-11-25], finds: initialize }
        - { oauth: true, faults: [list-needs-no-token], protocols: [2026-07-28], finds: tools/list }
        - { oauth: true, faults: [call-needs-no-token], protocols: [2026-07-28], finds: tools/call }
        - { oauth: true, faults: [stream-needs-no-token], transport: sse, finds: GET }
        - { oauth: true, faults: [missing-token-is-403], finds: "HTTP 403, not 401" }
        - token: quokka-key-0123456789
          headers: { Authorization: Bearer quokka-key-0123456789 }
          finds: with no token was served
          faults: [token-is-optional, no-resource-metadata, no-server-metadata]

  - id: auth/session-without-token
    title: A session id does not stand in for a token
    why: >-
      Session ids end up in logs and proxies. Whoever learns one could go on in the user's name, also after the token
      has expired or was revoked.
    fix: Check the token on every request, and not only on the one that opens the session.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#token-requirements
    protocols: { to: 2025-11-25 }
    requires: { transport: [http, sse] }
    check: auth-session-without-token
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
        - { oauth: true, faults: [oauth], transport: sse }
      fail:
        - { oauth: true, faults: [session-stands-for-token], finds: with a session id and no token }
        - { oauth: true, faults: [session-stands-for-token], transport: sse }
        - { oauth: true, faults: [call-needs-no-token], finds: tools/call }
        - { oauth: true, faults: [stream-needs-no-token], finds: GET }
        - { oauth: true, faults: [delete-needs-no-token], finds: DELETE }

  - id: auth/made-up-token
    title: A token that nobody issued gets status 401
    why: >-
      A server that takes it is not protected at all. One that refuses it with another status leaves its clients stuck
      once a token is revoked, since they renew a token only on a 401. The real token is also tried with one character
      changed, and with no signature if it is a JWT. A server that advertises no OAuth only warns.
    fix: >-
      Verify the whole token, with its signature, and turn every failure of that into a 401. In the TypeScript SDK, a
      verifier must throw `InvalidTokenError`, since any other error becomes a 500.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#token-handling
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization#token-handling
    requires: { transport: [http, sse] }
    check: auth-made-up-token
    examples:
      pass:
        - { oauth: true, faults: [jwt-tokens] }
        - { oauth: true, faults: [oauth] }
        - { oauth: true, faults: [oauth], transport: sse }
        - token: quokka-key-0123456789
          headers: { Authorization: Bearer quokka-key-0123456789 }
      fail:
        - { oauth: true, faults: [takes-any-token], finds: with a made-up token was served }
        - { oauth: true, faults: [takes-any-token], transport: sse }
        - { oauth: true, faults: [takes-any-token, list-needs-no-token], protocols: [2026-07-28] }
        - { oauth: true, faults: [compares-token-start], finds: one character }
        - { oauth: true, faults: [takes-unsigned-jwts], finds: an unsigned JWT }
        - { oauth: true, faults: [bad-token-is-500], finds: "HTTP 500, not 401" }
        - token: quokka-key-0123456789
          headers: { Authorization: Bearer quokka-key-0123456789 }
          faults: [takes-any-token, no-resource-metadata, no-server-metadata]

  - id: auth/malformed-token
    title: A malformed Authorization header gets status 400 or 401
    why: >-
      A check that runs only for a well-formed `Bearer` header can be passed by with any other. A server that advertises
      no OAuth may refuse with any status, and only warns if it lets the request in.
    fix: Refuse the request unless the header holds a valid bearer token.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#error-handling
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization#error-handling
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-malformed-token
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [takes-other-schemes], finds: was served }
        - { oauth: true, faults: [bad-token-is-500], finds: not 400 or 401 }
        - token: quokka-key-0123456789
          headers: { Authorization: Bearer quokka-key-0123456789 }
          faults: [takes-other-schemes, no-resource-metadata, no-server-metadata]

  - id: auth/expired-token
    title: An expired token gets status 401
    why: >-
      A token that has leaked would work for ever. The case waits 10 seconds at most, so it needs tokens that are as
      short-lived as that. Within five minutes of a token's end it only warns, since clocks may differ.
    fix: Compare the token's end with the time on every request.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#token-handling
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization#token-handling
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-expired-token
    examples:
      pass:
        - { oauth: true, faults: [short-lived-tokens], protocols: [2026-07-28] }
      fail:
        - { oauth: true, faults: [short-lived-tokens, ignores-expiry], protocols: [2026-07-28], finds: expired }

  - id: auth/audience
    title: A token for another resource is refused
    why: >-
      Any other server that uses the same authorization server could take the tokens that it is sent, and act with them
      here. The case is skipped if the authorization server issues no token for another resource. A refusal with status
      403 only warns, since the specification also has that for too few permissions.
    fix: >-
      Bind each token to the `resource` that it was requested for, compare the whole of that with the server's own
      address, and answer any other with 401. An authorization server that serves this server alone can refuse another
      `resource` with `invalid_target`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#token-audience-binding-and-validation
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/security-considerations#token-audience-binding-and-validation
    protocols: { from: 2025-06-18 }
    requires: { transport: [http, sse] }
    check: auth-audience
    examples:
      pass:
        - { oauth: true, faults: [jwt-tokens] }
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [any-audience], finds: "requested for https://mcp-conform.invalid/mcp" }
        - { oauth: true, faults: [audience-by-prefix], finds: /mcp-mcp-conform-other }

  - id: auth/insufficient-scope
    title: Too little scope gets status 403, and a challenge that says what is lacking
    why: >-
      On a 401 a client gets the same token again, and goes round in circles. With a 403 that names the scopes it can
      ask the user for more. A challenge that lacks something, or names one scope at a time, only warns. So does a
      server that serves a token with none of the scopes that it asks for.
    fix: >-
      Answer with status 403 and `WWW-Authenticate: Bearer error="insufficient_scope"`, with every scope that the
      request needs in `scope`, and with `resource_metadata`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#scope-challenge-handling
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization#scope-challenge-handling
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-insufficient-scope
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
        - { oauth: true, faults: [oauth], transport: sse }
        - { oauth: true, faults: [silent-on-scope] }
        - { oauth: true, faults: [bare-403], protocols: [2025-06-18] }
      fail:
        - { oauth: true, faults: [little-scope-is-401], finds: "HTTP 401, not 403" }
        - { oauth: true, faults: [bare-403], finds: insufficient_scope }
        - { oauth: true, faults: [scopes-one-by-one], finds: and only then for }
        - { oauth: true, faults: [ignores-scope], finds: a token without it was served }
        - { oauth: true, faults: [ignores-scope, silent-on-scope], finds: a token without it was served }

  - id: auth/token-in-query
    title: A token in the query is not taken
    why: >-
      Addresses end up in logs and in a browser's history. The specification forbids clients to send a token there, so a
      server that takes one only warns.
    fix: Read the token from the `Authorization` header alone.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#token-requirements
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization#token-requirements
    level: warning
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-token-in-query
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [token-in-query] }
        - { oauth: true, faults: [token-in-query], protocols: [2025-11-25] }
        - { oauth: true, faults: [token-in-query], transport: sse }
