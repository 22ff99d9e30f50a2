cases:
  - id: portable/long-tool-name
    title: Tool names leave room for the server's name
    level: warning
    why: >-
      Clients put the server's name in front of a tool's, and limit the two together. Names past 64 characters
      fall under `portable/tool-name`.
    fix: Shorten the name. Even with a server name of one letter, 57 characters is the most that fits everywhere.
    shape:
      each: tool
      must:
        properties: { name: { not: { type: string, pattern: "^[A-Za-z0-9_-]{58,64}$" } } }
      message: the tool name ${value} leaves no room for the server's name
    clients:
      - client: [copilot, gemini-cli, qwen-code]
        effect: silent
        note: Beside a server name of six letters, the name is shortened.
        basis: run
        date: "2026-12-25"
      - client: cursor
        when: { minLength: 59 }
        effect: tool
        note: The tool is left out once its name and the server's reach 60 characters.
        basis: report
        date: "2026-02-27"
        source: https://github.com/ComposioHQ/composio/issues/2788
      - client: vscode
        when: { minLength: 59 }
        effect: silent
        note: The name is cut.
        basis: source
        date: "2026-12-25"
        source: https://github.com/microsoft/vscode/blob/0052d689f910e056718b44fdecc7a5e1ad2c3b66/src/vs/workbench/contrib/mcp/common/mcpServer.ts
    examples:
      pass:
        - tools:
            - name: a_name_that_goes_on_and_on_a_name_that_goes_on_and_on_a_n
              inputSchema: { type: object, properties: {} }
      fail:
        - tools:
            - name: a_heading_that_goes_on_and_on_that_goes_on_and_on_that_goes
              inputSchema: { type: object, properties: {} }
