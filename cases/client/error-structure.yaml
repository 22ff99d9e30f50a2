cases:
  - id: client/error-structure
    title: An error's structuredContent fits the output schema, or is absent
    why: >-
      The output schema describes successes, but the TypeScript SDK 1 checks errors against it too, and hides
      the real error.
    fix: Leave `structuredContent` out of error results, and say what went wrong in `content`.
    check: error-structure-valid
    clients:
      - client: [gemini-cli, opencode]
        effect: silent
        note: The model gets -32602 in place of the tool's error.
        basis: run
        date: "2026-12-25"
      - client: [ai-sdk, claude-code, codex-functions, langchain, openai-agents, pydantic-ai, strands]
        effect: silent
        note: The model gets only the error's text, or only its structure.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        effect: call
        note: The caller gets -32602 in place of the tool's error.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
    examples:
      pass:
        - tools: [{ name: lookup, inputSchema: { type: object }, outputSchema: { type: object, required: [word] } }]
          results:
            lookup: { isError: true, content: [{ type: text, text: no such word }] }
          steps: [{ call: lookup, fails: true }]
      fail:
        - tools: [{ name: lookup, inputSchema: { type: object }, outputSchema: { type: object, required: [word] } }]
          results:
            lookup: { isError: true, content: [{ type: text, text: no such word }], structuredContent: { code: 404 } }
          steps: [{ call: lookup, fails: true }]
