# What the authorization server does with codes, redirects and refresh tokens. These need `--oauth`.
cases:
  - id: auth/pkce
    title: A code is of no use without its PKCE verifier
    why: >-
      A code travels through the browser, where another program can catch it. The verifier is all that keeps that
      program from getting the token. A refusal with a status of 500 or more only warns.
    fix: >-
      Demand a `code_challenge` in every request for approval. At the token endpoint, demand the `code_verifier` and
      compare its SHA-256 with that.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#authorization-code-protection
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/security-considerations#authorization-code-protection
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-pkce
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [any-verifier], finds: a wrong `code_verifier` }
        - { oauth: true, faults: [verifier-is-optional], finds: no `code_verifier` }
        - { oauth: true, faults: [challenge-as-verifier], finds: its `code_challenge` }
        - { oauth: true, faults: [pkce-is-optional], finds: left PKCE out }

  - id: auth/code-reuse
    title: A code can be used only once
    why: >-
      A code stays in the browser's history and in logs, and could be turned into a second token. A refusal with a
      status of 500 or more only warns.
    fix: Mark a code as used before the token is issued, and answer it with `invalid_grant` from then on.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#authorization-code-protection
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/security-considerations#authorization-code-protection
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-code-reuse
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [codes-last], finds: got a token }
        - { oauth: true, faults: [used-code-is-500], finds: HTTP 500 }

  - id: auth/unregistered-redirect
    title: An address that is not registered gets no redirect
    why: A link could send the user's code to someone else, or lead the user from a trusted site to a forged one.
    fix: >-
      Before anything else, compare the whole `redirect_uri` with those of the client. Only the port of a loopback
      address may differ. Show an error page if none matches.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#open-redirection
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/security-considerations#open-redirection
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-unregistered-redirect
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [any-redirect], finds: "not registered, with a code" }
        - { oauth: true, faults: [redirect-by-prefix], finds: /callback/mcp-conform-no-such-name }
        - { oauth: true, faults: [redirect-by-page], finds: "not registered, with a code" }
        - { oauth: true, faults: [errors-go-anywhere], finds: a bad `response_type` }

  - id: auth/https-redirect
    title: A redirect address uses HTTPS or loopback
    why: >-
      The code would cross the network in the clear. If such an address can be registered, but no code is seen to go
      there, the case only warns.
    fix: Refuse to register an `http` address whose host is not loopback.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#communication-security
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/security-considerations#communication-security
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-https-redirect
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [plain-http-redirects], finds: a code was sent there }

  - id: auth/refresh-rotation
    title: A public client's refresh token is replaced at each use
    why: >-
      Such a client has no secret, so a copy of its refresh token would work for good, and unnoticed. A server may take
      the last one once more, in case its answer was lost. So the case tries the one before that, at once, and a period
      of grace that covers it too fails. In 2025-03-26 the case only warns.
    fix: Issue a new refresh token with each access token, and refuse the old one from then on.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#token-theft
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/security-considerations#token-theft
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-refresh-rotation
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
        - { oauth: true, faults: [forgives-one-refresh] }
      fail:
        - { oauth: true, faults: [refresh-never-rotates], finds: the same refresh token }
        - { oauth: true, faults: [old-refresh-tokens-last], finds: two renewals ago }

  - id: auth/token-lifetime
    title: An access token lasts for a day at most
    why: >-
      A token that has leaked works until it expires. The specification asks for short-lived tokens and names no
      figure, so the day is our choice.
    fix: Issue access tokens for an hour or so, with a refresh token.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#token-theft
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/security-considerations#token-theft
    level: warning
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-token-lifetime
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [long-lived-tokens], finds: 8760 hours }

  - id: auth/iss-parameter
    title: A redirect names its issuer
    why: >-
      A client that knows several authorization servers tells by `iss` which one has answered. Having none only warns.
      One that is wrong, or at odds with the metadata, makes a client drop the answer.
    fix: >-
      Add `iss` to every redirect, errors included, and set `authorization_response_iss_parameter_supported` to true.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization#authorization-response-validation
    protocols: { from: 2026-07-28 }
    requires: { transport: [http, sse] }
    check: auth-iss-parameter
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [no-iss], finds: has no `iss` }
        - { oauth: true, faults: [no-iss-on-errors], finds: The redirect with an error lacks }
        - { oauth: true, faults: [iss-not-advertised], finds: is not true }
        - { oauth: true, faults: [wrong-iss], finds: issuer.invalid }
