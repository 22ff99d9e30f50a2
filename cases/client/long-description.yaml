cases:
  - id: client/long-description
    title: Tool descriptions are short enough to reach the model whole
    why: >-
      Clients cut a long description, so its end is lost. Codex does so at 1,000 bytes, but only for a server that
      comes with an agent plugin.
    fix: Put what matters first, and keep the description within 1,000 bytes.
    shape:
      each: tool
      must:
        properties: { description: { maxLength: 1000 } }
      message: ${tool} has a description of over 1,000 characters
    clients:
      - client: claude-code
        when: { minLength: 16385 }
        effect: silent
        note: It is cut at 16,384 characters, or at 4,096 where tool search is switched off.
        basis: docs
        date: "2026-12-25"
        source: https://code.claude.com/docs/en/mcp
      - client: openai
        when: { minLength: 1025 }
        effect: request
        note: Over 1,024 characters was refused in 2025, perhaps only on Azure.
        basis: disputed
        date: "2025-03-11"
        source: https://github.com/modelcontextprotocol/servers/issues/799
    examples:
      pass:
        - tools:
            - name: lookup
              description: Looks up one word.
              inputSchema: { type: object, properties: {} }
      fail:
        - tools:
            - name: lookup
              description: >-
                  This sentence is here only to make the description long. This sentence is here only to make the
                  description long. This sentence is here only to make the description long. This sentence is here
                  only to make the description long. This sentence is here only to make the description long. This
                  sentence is here only to make the description long. This sentence is here only to make the
                  description long. This sentence is here only to make the description long. This sentence is here
                  only to make the description long. This sentence is here only to make the description long. This
                  sentence is here only to make the description long. This sentence is here only to make the
                  description long. This sentence is here only to make the description long. This sentence is here
                  only to make the description long. This sentence is here only to make the description long. This
                  sentence is here only to make the description long. This sentence is here only to make the
                  description long. This sentence is here only to make the description long. This sentence is here
                  only to make the description long. This sentence is here only to make the description long.
              inputSchema: { type: object, properties: {} }
