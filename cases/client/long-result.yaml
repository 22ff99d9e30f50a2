cases:
  - id: client/long-result
    title: Results are short enough to reach the model whole
    why: Clients cut a long result, or save it to a file and show the model only its start.
    fix: Keep a result within 20,000 bytes. Give a page at a time, with a way to ask for the next.
    shape:
      each: result
      check: result-size
      with:
        over-50k: { of: characters, most: 50000 }
        over-40k: { of: characters, most: 40000 }
        over-28k: { of: characters, most: 28000 }
        over-50kib: { of: bytes, most: 51200 }
        over-48kb: { of: bytes, most: 48000 }
        over-40kb: { of: bytes, most: 40000 }
        over-20kib: { of: bytes, most: 20480 }
        lines: { of: lines, most: 2000 }
    clients:
      - client: copilot
        kind: [over-20kib, over-40kb, over-48kb, over-50kib]
        effect: silent
        note: Past 20,480 bytes it is saved to a file, and the model gets its start.
        basis: run
        date: "2026-12-25"
      - client: qwen-code
        kind: [over-28k, over-40k, over-50k]
        effect: silent
        note: Past 28,000 characters it is saved to a file, and the model gets its start.
        basis: run
        date: "2026-12-25"
      - client: gemini-cli
        kind: [over-40k, over-50k]
        effect: silent
        note: Past 40,000 characters its middle is cut.
        basis: run
        date: "2026-12-25"
      - client: codex
        kind: [over-40kb, over-48kb, over-50kib]
        effect: silent
        note: Past about 40,000 bytes its middle is cut.
        basis: run
        date: "2026-12-25"
      - client: codex-functions
        kind: [over-48kb, over-50kib]
        effect: silent
        note: Past about 48,000 bytes its middle is cut.
        basis: run
        date: "2026-12-25"
      - client: claude-code
        kind: over-50k
        effect: silent
        note: Past 50,000 characters it is saved to a file, and the model gets its start.
        basis: run
        date: "2026-12-25"
      - client: opencode
        kind: [over-50kib, lines]
        effect: silent
        note: Past 51,200 bytes or 2,000 lines its end is cut.
        basis: run
        date: "2026-12-25"
    examples:
      # Each {{/p}} stands for the 1,000 characters of the argument.
      pass:
        - tools: &tools [{ name: read, inputSchema: { type: object, properties: { p: { type: string } } } }]
          steps: &page
            - call: read
              arguments:
                p: >-
                  The library opens at nine and closes at five, and the reading room is on the second floor of it.
                  The library opens at nine and closes at five, and the reading room is on the second floor of it.
                  The library opens at nine and closes at five, and the reading room is on the second floor of it.
                  The library opens at nine and closes at five, and the reading room is on the second floor of it.
                  The library opens at nine and closes at five, and the reading room is on the second floor of it.
                  The library opens at nine and closes at five, and the reading room is on the second floor of it.
                  The library opens at nine and closes at five, and the reading room is on the second floor of it.
                  The library opens at nine and closes at five, and the reading room is on the second floor of it.
                  The library opens at nine and closes at five, and the reading room is on the second floor of it.
                  The library opens at nine and closes at five, and the reading room is on the second floor of it.
                  The library opens at nine and.
          results:
            read:
              content:
                - type: text
                  text: >-
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
        # Between two markers stands a value that `--call` has stored.
        - tools: *tools
          steps: *page
          results:
            read:
              content:
                - type: text
                  text: >-
                    zb2c3dq {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} qb2c3dz
      fail:
        - tools: *tools
          steps: *page
          results:
            read:
              content:
                - type: text
                  text: >-
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
        - tools: *tools
          steps: *page
          results:
            read:
              content:
                - type: text
                  text: >-
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}}
        - tools: *tools
          steps: *page
          results:
            read:
              content:
                - type: text
                  text: >-
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}}
        - tools: *tools
          steps: *page
          results:
            read:
              content:
                - type: text
                  text: >-
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
        - tools: *tools
          steps: *page
          results:
            read:
              content:
                - type: text
                  text: >-
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
        - tools: *tools
          steps: [{ call: read, arguments: { p: "a\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\na\n" } }]
          results:
            read:
              content:
                - type: text
                  text: >-
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
                    {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}} {{/p}}
