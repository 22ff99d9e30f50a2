# What a protected server advertises, so that a client can find out how to sign in.
cases:
  - id: auth/challenge
    title: The 401 leads to the resource metadata
    why: >-
      It is all that a new client has to go on. In 2025-06-18 the challenge must give the address. Since then a
      well-known address will also do.
    fix: >-
      Send `WWW-Authenticate: Bearer resource_metadata="ADDRESS"` with every 401, with the quotes.
    sources:
      - https://modelcontextprotocol.io/specification/2025-06-18/basic/authorization#authorization-server-location
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements
    protocols: { from: 2025-06-18 }
    requires: { transport: [http, sse] }
    check: auth-challenge
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
        - { oauth: true, faults: [well-known-only] }
        - token: quokka-key-0123456789
          headers: { Authorization: Bearer quokka-key-0123456789 }
          faults: [oauth]
      fail:
        - { oauth: true, faults: [well-known-only], protocols: [2025-06-18], finds: no `resource_metadata` }
        - { oauth: true, faults: [no-resource-metadata], finds: no well-known address }
        - { oauth: true, faults: [dead-metadata-link], finds: leads nowhere }
        - { oauth: true, faults: [no-challenge], finds: no `Bearer` challenge }
        - { oauth: true, faults: [unquoted-challenge], finds: lacks a quote }

  - id: auth/challenge-scope
    title: The 401 names a scope
    why: Without one, a client asks the user for every scope that the server lists.
    fix: Add `scope="..."` to the challenge, with the least that a client needs to begin.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#protected-resource-metadata-discovery-requirements
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization#scope-selection-strategy
    level: warning
    protocols: { from: 2025-11-25 }
    requires: { transport: [http, sse] }
    check: auth-documents
    with:
      challenge:
        must: { required: [scope], properties: { scope: { pattern: '\S' } } }
        message: The 401 names no `scope`
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [challenge-without-scope] }

  - id: auth/resource-metadata
    title: The server has resource metadata
    why: >-
      A client learns from it where to sign in. A server that has only the authorization server of 2025-03-26 warns
      unless `--oauth` is given, since its key may have nothing to do with that.
    fix: Serve the document of RFC 9728 at `/.well-known/oauth-protected-resource`, and ask for no token there.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#authorization-server-location
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-location
    protocols: { from: 2025-06-18 }
    requires: { transport: [http, sse] }
    check: auth-resource-metadata
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
        - { oauth: true, faults: [well-known-only] }
      fail:
        - { oauth: true, faults: [no-resource-metadata], finds: not to be found }
        - token: quokka-key-0123456789
          headers: { Authorization: Bearer quokka-key-0123456789 }
          faults: [no-resource-metadata]
          finds: as in 2025-03-26

  - id: auth/authorization-servers
    title: The resource metadata names an authorization server
    why: RFC 9728 leaves this member optional, but without it a client has nowhere to sign in.
    fix: List the issuer in `authorization_servers`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#authorization-server-location
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-location
    protocols: { from: 2025-06-18 }
    requires: { transport: [http, sse] }
    check: auth-documents
    with:
      resource_metadata:
        must:
          required: [authorization_servers]
          properties: { authorization_servers: { type: array, minItems: 1, items: { type: string } } }
        message: "`authorization_servers` is no list of one address or more"
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [no-authorization-servers] }

  - id: auth/resource
    title: The resource metadata is that of this server
    why: >-
      A client must not use metadata whose `resource` is another address, or it could get a token for one server and
      hand it to another. A path above the server's only warns, since some clients take it.
    fix: Set `resource` to the address that clients are given. Behind a proxy, that is the public one.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#canonical-server-uri
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization#canonical-server-uri
    protocols: { from: 2025-06-18 }
    requires: { transport: [http, sse] }
    check: auth-resource
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
        - { oauth: true, faults: [oauth], transport: sse }
      fail:
        - { oauth: true, faults: [wrong-resource], finds: resource.invalid }

  - id: auth/offline-access
    title: The server does not ask for the scope offline_access
    why: That scope gets a client a refresh token, which is the client's concern. No request needs it.
    fix: List `offline_access` in the metadata of the authorization server alone.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization#refresh-tokens
    level: warning
    protocols: { from: 2026-07-28 }
    requires: { transport: [http, sse] }
    check: auth-documents
    with:
      challenge:
        must: { properties: { scope: { not: { pattern: '(^| )offline_access( |$)' } } } }
        message: The 401 asks for `offline_access`
      resource_metadata:
        must: { properties: { scopes_supported: { items: { not: { const: offline_access } } } } }
        message: "`scopes_supported` lists `offline_access`"
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [lists-offline-access], finds: scopes_supported }
        - { oauth: true, faults: [asks-for-offline-access], finds: The 401 }

  - id: auth/server-metadata
    title: Each authorization server has metadata
    why: >-
      A client learns its endpoints from it. OpenID discovery will do from 2025-11-25. In 2025-03-26 the metadata is at
      the MCP server's own origin, and a server that has `/authorize` and `/token` in its place only warns.
    fix: >-
      Serve the document of RFC 8414 at `/.well-known/oauth-authorization-server`, followed by the issuer's path if it
      has one.
    sources:
      - https://modelcontextprotocol.io/specification/2025-03-26/basic/authorization#server-metadata-discovery
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-server-metadata
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
        - { oauth: true, faults: [openid-discovery] }
        - { oauth: true, faults: [no-resource-metadata], protocols: [2025-03-26] }
      fail:
        - { oauth: true, faults: [no-server-metadata], finds: not to be found }
        - { oauth: true, faults: [no-server-metadata], protocols: [2025-03-26], finds: origin has no }
        - { oauth: true, faults: [openid-discovery], protocols: [2025-06-18], finds: OpenID discovery alone }
        - { oauth: true, faults: [no-response-types], finds: response_types_supported }

  - id: auth/issuer
    title: The issuer is exactly the one that the server names
    why: A client must not use the metadata otherwise. It compares the two as strings, so a final slash counts.
    fix: Write the same string in `authorization_servers` and in `issuer`.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery
    protocols: { from: 2025-06-18 }
    requires: { transport: [http, sse] }
    check: auth-issuer
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
        - { oauth: true, faults: [openid-discovery] }
      fail:
        - { oauth: true, faults: [issuer-with-slash] }
        - { oauth: true, faults: [wrong-issuer], finds: issuer.invalid }

  - id: auth/pkce-advertised
    title: The authorization server says that it takes PKCE with S256
    why: A client must refuse to sign in otherwise. A server that has no code flow needs none.
    fix: List `S256` in `code_challenge_methods_supported`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#authorization-code-protection
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/security-considerations#authorization-code-protection
    protocols: { from: 2025-11-25 }
    requires: { transport: [http, sse] }
    check: auth-documents
    with:
      server_metadata:
        must:
          anyOf:
            - required: [code_challenge_methods_supported]
              properties: { code_challenge_methods_supported: { type: array, contains: { const: S256 } } }
            - required: [grant_types_supported]
              properties: { grant_types_supported: { not: { contains: { const: authorization_code } } } }
        message: "`code_challenge_methods_supported` does not list `S256`"
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [pkce-not-advertised] }

  - id: auth/https-endpoints
    title: The authorization server's endpoints use HTTPS
    why: Codes, tokens and passwords would cross the network in the clear. Plain HTTP on loopback passes.
    fix: Publish `https` addresses. Behind a proxy that ends TLS, set the public address by hand.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#communication-security
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/security-considerations#communication-security
    protocols: { from: 2025-03-26 }
    requires: { transport: [http, sse] }
    check: auth-https-endpoints
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - token: quokka-key-0123456789
          headers: { Authorization: Bearer quokka-key-0123456789 }
          faults: [plain-http-endpoint]
          finds: token_endpoint

  - id: auth/registration
    title: The authorization server registers clients
    why: In these revisions it is the only way for a client that the server does not know yet.
    fix: Offer the dynamic registration of RFC 7591, and name it as `registration_endpoint`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-06-18/basic/authorization#dynamic-client-registration
    level: warning
    protocols: [2025-03-26, 2025-06-18]
    requires: { transport: [http, sse] }
    check: auth-documents
    with:
      server_metadata:
        must: { required: [registration_endpoint], properties: { registration_endpoint: { type: string } } }
        message: There is no `registration_endpoint`
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - token: quokka-key-0123456789
          headers: { Authorization: Bearer quokka-key-0123456789 }
          faults: [no-registration]

  - id: auth/client-id-documents
    title: The authorization server takes client ID metadata documents
    why: >-
      With these, a client that the server does not know yet names itself by an address. They take the place of dynamic
      registration, which 2026-07-28 deprecates.
    fix: Support them, and set `client_id_metadata_document_supported` to true.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#client-id-metadata-documents
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/client-registration#client-id-metadata-documents
    level: warning
    protocols: { from: 2025-11-25 }
    requires: { transport: [http, sse] }
    check: auth-documents
    with:
      server_metadata:
        must:
          required: [client_id_metadata_document_supported]
          properties: { client_id_metadata_document_supported: { const: true } }
        message: "`client_id_metadata_document_supported` is not true"
    examples:
      pass:
        - { oauth: true, faults: [oauth] }
      fail:
        - { oauth: true, faults: [no-client-documents] }
