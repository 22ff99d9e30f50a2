cases:
  - id: portable/tool-name
    title: Tool names are 1 to 64 letters, digits, underscores and hyphens
    why: The specification also allows dots and 128 characters, but model APIs do not.
    fix: >-
      Rename the tool with letters, digits and `_`. Keep it short: clients put the server's name in front.
    shape:
      each: tool
      must:
        properties: { name: { pattern: "^[A-Za-z0-9_-]{1,64}$" } }
      message: the tool name ${value} is not 1 to 64 letters, digits, `_` and `-`
    clients:
      - client: [gemini-cli, qwen-code]
        when: { maxLength: 0 }
        effect: tool
        note: A tool with an empty name is left out.
        basis: run
        date: "2026-12-25"
      - client: openai-agents
        when: { maxLength: 0 }
        effect: call
        note: A call to a tool with an empty name ends the agent's run.
        basis: run
        date: "2026-12-25"
      - client: strands
        effect: call
        note: The model is offered the tool, but each call is refused for its name.
        basis: run
        date: "2026-12-25"
      - client: claude-code
        when: { minLength: 116 }
        effect: tool
        note: The tool is left out once its name and the server's pass 128 characters.
        basis: run
        date: "2026-12-25"
      - client: [claude-code, codex, codex-functions, opencode]
        when: { pattern: "[^A-Za-z0-9_-]" }
        effect: silent
        note: Other characters become `_`.
        basis: run
        date: "2026-12-25"
      - client: [codex, codex-functions]
        when: { not: { minLength: 1, maxLength: 115 } }
        effect: silent
        note: The end of a very long name is replaced, and an empty name changes the prefix.
        basis: run
        date: "2026-12-25"
      - client: [copilot, qwen-code]
        when: { minLength: 1 }
        effect: silent
        note: Other characters are replaced, and a long name is shortened.
        basis: run
        date: "2026-12-25"
      - client: gemini-cli
        when: { not: { pattern: "^[A-Za-z0-9_.:-]{1,52}$" } }
        effect: silent
        note: Other characters than dots and colons become `_`, and the middle of a long name is cut.
        basis: run
        date: "2026-12-25"
      - client: anthropic
        when: { not: { pattern: "^[A-Za-z0-9_-]{1,128}$" } }
        effect: request
        note: The API answers 400.
        basis: docs
        date: "2026-12-25"
        source: https://platform.claude.com/docs/agents-and-tools/tool-use/define-tools
      - client: claude-desktop
        effect: server
        note: All of the server's tools are withheld.
        basis: report
        date: "2026-08-02"
        source: https://github.com/evoila/meho/issues/2745
      - client: openai
        effect: request
        note: The API answers 400.
        basis: docs
        date: "2026-08-21"
        source: https://github.com/openai/openai-node/blob/7b7d6ca71130d37ec09792c50056b47861f2eccf/src/resources/shared.ts
      - client: bedrock
        effect: request
        note: The Converse API refuses the request.
        basis: docs
        date: "2026-12-25"
        source: https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_ToolSpecification.html
      - client: gemini
        when: { not: { pattern: "^[A-Za-z_][A-Za-z0-9_.:-]{0,127}$" } }
        effect: request
        note: The API answers 400.
        basis: docs
        date: "2026-08-21"
        source: https://github.com/googleapis/js-genai/blob/6e9b35c45e21f0d37179a24d29dca01ebed698e6/src/types.ts
      - client: cursor
        when: { minLength: 59 }
        effect: tool
        note: The tool is left out once its name and the server's reach 60 characters.
        basis: report
        date: "2026-02-27"
        source: https://github.com/ComposioHQ/composio/issues/2788
      - client: vscode
        effect: silent
        note: Other characters become `_`, and a long name is cut.
        basis: source
        date: "2026-12-25"
        source: https://github.com/microsoft/vscode/blob/0052d689f910e056718b44fdecc7a5e1ad2c3b66/src/vs/workbench/contrib/mcp/common/mcpServer.ts
    examples:
      pass:
        - tools:
            - name: shelf_list
              inputSchema: { type: object, properties: {} }
        - tools:
            - name: a_word_that_goes_on_and_on_that_goes_on_and_on_that_goes_on_andx
              inputSchema: { type: object, properties: {} }
      fail:
        - tools:
            - name: shelf.list
              inputSchema: { type: object, properties: {} }
        - tools:
            - name: a_title_that_goes_on_and_on_that_goes_on_and_on_that_goes_on_andx
              inputSchema: { type: object, properties: {} }
        - tools:
            - name: a_label_that_goes_on_and_on_that_goes_on_and_on_that_goes_on_and_on_that_goes_on_and_on_that_goes_on_and_on_that_goe
              inputSchema: { type: object, properties: {} }
