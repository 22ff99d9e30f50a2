# Flaws on a call that a listed tool has accepted. This follows the generated calls of --call.
order: 60
cases:
  - id: protocol/guarded-call
    title: A call of a listed tool is checked like any other request
    why: >-
      The checks of `Origin`, `_meta` and the headers exist to keep a tool from running. The other cases try them only on
      requests that do nothing.
    fix: Check every request in one place, before you look its tool up.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/index#_meta
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#server-validation
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#security-warning
    check: guarded-call
    examples:
      pass:
        - { call: get_time, tools: &reader [{ name: get_time, inputSchema: { type: object } }] }
        - { call: get_time, tools: *reader, transport: http }
        - { call: get_time, tools: *reader, transport: http, protocols: [2025-11-25] }
      fail:
        - { call: get_time, tools: *reader, faults: [trusts-listed-calls], finds: in an unknown version }
        - { call: get_time, tools: *reader, faults: [listed-calls-need-no-name], transport: http, finds: with no Mcp-Name }
