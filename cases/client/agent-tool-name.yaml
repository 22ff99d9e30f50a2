cases:
  - id: client/agent-tool-name
    title: Tool names start with a letter and have no hyphen
    why: Bedrock's agent API has a narrower rule for names than its Converse API, and Codex rewrites hyphens.
    fix: Start the name with a letter, and use `_` in place of `-`.
    shape:
      each: tool
      must:
        properties: { name: { anyOf: [{ pattern: "^[A-Za-z]\\w*$" }, { not: { pattern: "^[\\w-]{1,64}$" } }] } }
      message: the tool name ${value} has a hyphen or does not start with a letter
    clients:
      - client: [codex, codex-functions]
        when: { pattern: "-" }
        effect: silent
        note: A hyphen becomes `_`.
        basis: run
        date: "2026-12-25"
      - client: bedrock
        level: warning
        effect: request
        note: Only the agent API refuses the name; Converse takes it.
        basis: docs
        date: "2026-12-25"
        source: https://docs.aws.amazon.com/bedrock/latest/APIReference/API_agent_ToolSpecification.html
    examples:
      pass:
        - tools:
            - name: get_user
              inputSchema: { type: object, properties: {} }
      fail:
        - tools:
            - name: get-order
              inputSchema: { type: object, properties: {} }
