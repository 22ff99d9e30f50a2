# The tool list, asked for again before any tool is called.
order: -10
cases:
  - id: drift/list-is-stable
    title: The tool list is the same when asked for twice
    why: >-
      Clients cache the list, and every change costs them their prompt cache. One change that was announced passes.
      A list that changes at every request warns, and from 2026-07-28 fails, since no request may change it.
    fix: Keep times, counters and random values out of tool definitions.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/server/tools#capabilities
    requires: { capabilities: [tools] }
    check: list-stable
    examples:
      pass:
        - {}
        - faults: [list-order-varies]
      fail:
        - faults: [list-varies-by-request]
          finds: changes each time it is asked for
        - faults: [list-grows-later, list-changed-never-sent]
          finds: with no notification

  - id: drift/order-is-stable
    title: The tools come in the same order each time
    level: warning
    why: >-
      Tools go into the model's prompt in the order listed, so another order misses the prompt cache.
      2026-07-28 says that the order should be deterministic.
    fix: Keep the tools in a list or a sorted map, not in a hash map.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/server/tools#capabilities
    requires: { capabilities: [tools] }
    check: list-order-stable
    examples:
      pass:
        - {}
        - page_size: 2
      fail:
        - faults: [list-order-varies]
          finds: another order

  - id: drift/same-on-every-connection
    title: Two connections get the same tool list
    protocols: ["2026-07-28"]
    why: >-
      From 2026-07-28 the list may depend on a request's credentials, but not on its connection. On stdio that takes a
      second process, so there it is tested only with `--cases cases/caching/new-process.yaml`.
    fix: Build the list from the server's own state and the request alone.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/server/tools#capabilities
    requires: { capabilities: [tools], transport: [http] }
    check: list-same-on-connections
    examples:
      pass:
        - {}
      fail:
        - faults: [list-varies-by-request]
          finds: different tool lists
