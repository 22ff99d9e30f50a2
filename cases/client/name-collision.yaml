cases:
  - id: client/name-collision
    title: Tool names stay distinct when a client rewrites them
    why: >-
      Clients replace the characters that model APIs refuse. Where two names come out
      alike, only one of the tools is kept, and a call meant for the other reaches it.
    fix: Rename one of the tools, so that they differ in a letter or a digit.
    shape:
      each: names
      check: distinct-rewritten-names
      with:
        first-stays: { keeps: _-, writes: _, stays: first }
        last-stays: { keeps: _-, writes: _, stays: last }
        dots-kept: { keeps: "_-.:", writes: _, stays: last }
        hyphens: { keeps: _-, writes: "-", stays: last-sorted }
    clients:
      - client: claude-code
        kind: first-stays
        effect: tool
        note: The later tool is left out, and its name calls the earlier one.
        basis: run
        date: "2026-12-25"
      - client: opencode
        kind: last-stays
        effect: tool
        note: The earlier tool is left out.
        basis: run
        date: "2026-12-25"
      - client: gemini-cli
        kind: dots-kept
        effect: tool
        note: The earlier tool is left out. Dots and colons are not rewritten.
        basis: run
        date: "2026-12-25"
      - client: copilot
        kind: hyphens
        effect: tool
        note: Other characters become `-`, and only the tool whose name sorts last is kept.
        basis: run
        date: "2026-12-25"
      - client: [codex, codex-functions]
        kind: [first-stays, last-stays]
        effect: silent
        note: Both tools are kept, with a hash after each name.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools:
            - { name: get_shelf, description: Gives the first., inputSchema: &none { type: object, properties: {} } }
            - { name: get_shelves, description: Gives the second., inputSchema: *none }
      # Each pair is here in both orders.
      fail:
        - tools:
            - { name: get.item, description: Gives the first., inputSchema: *none }
            - { name: get_item, description: Gives the second., inputSchema: *none }
        - tools:
            - { name: put_item, description: Gives the first., inputSchema: *none }
            - { name: put.item, description: Gives the second., inputSchema: *none }
        - tools:
            - { name: read page, description: Gives the first., inputSchema: *none }
            - { name: read/page, description: Gives the second., inputSchema: *none }
        - tools:
            - { name: send/mail, description: Gives the first., inputSchema: *none }
            - { name: send mail, description: Gives the second., inputSchema: *none }
        - tools:
            - { name: open.door, description: Gives the first., inputSchema: *none }
            - { name: open-door, description: Gives the second., inputSchema: *none }
        - tools:
            - { name: shut-door, description: Gives the first., inputSchema: *none }
            - { name: shut.door, description: Gives the second., inputSchema: *none }
        - tools:
            - { name: "find:user", description: Gives the first., inputSchema: *none }
            - { name: find.user, description: Gives the second., inputSchema: *none }
        - tools:
            - { name: seek.user, description: Gives the first., inputSchema: *none }
            - { name: "seek:user", description: Gives the second., inputSchema: *none }
