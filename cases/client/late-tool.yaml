cases:
  - id: client/late-tool
    title: Every tool is in the first list
    why: >-
      The specification lets a server add tools and announce that with `notifications/tools/list_changed`, but
      some clients list only once. Their model never gets the new tools.
    fix: List every tool from the start. One that cannot be used yet can answer with an error that says what to do first.
    check: no-late-tools
    clients:
      - client: [ai-sdk, codex, codex-functions, google-adk, langchain, qwen-code, strands]
        effect: tool
        note: The list is not fetched again.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools: [&unlock { name: unlock, description: Adds a tool., inputSchema: { type: object, properties: {} } }]
          protocols: ["2025-11-25"]
          steps: [{ call: unlock }]
      fail:
        - tools: [*unlock]
          after:
            unlock:
              tools: [*unlock, { name: roll_die, description: Comes late., inputSchema: { type: object, properties: {} } }]
          protocols: ["2025-11-25"]
          steps: [{ call: unlock }]
          finds: roll_die is added to the tool list later
        - faults: [list-grows-later]
          protocols: ["2026-07-28"]
          steps: [{ call: get }]
