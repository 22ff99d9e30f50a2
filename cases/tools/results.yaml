# These judge every successful result of a call, whichever case made it.
cases:
  - id: tools/structured-content-present
    title: A tool with an outputSchema returns structuredContent
    why: The specification requires it, and clients on the TypeScript SDK fail the whole call without it.
    fix: Return `structuredContent`, or take the `outputSchema` away.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#output-schema
      - https://github.com/kingpanther13/Hubitat-local-MCP-server/pull/291
    protocols: { from: 2025-06-18 }
    check: structured-content-present
    clients:
      - client: gemini-cli
        kind: missing
        effect: call
        note: The call fails, unless the text is the structure's JSON.
        basis: run
        date: "2026-12-25"
      - client: [google-adk, langchain, openai-agents, opencode, pydantic-ai, strands]
        effect: call
        note: The call fails.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        effect: call
        note: The call fails with -32600.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-2
        effect: call
        note: The call fails with -32600.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
    examples:
      pass:
        - steps: &battery [{ call: get_battery }]
          tools: &tools
            - name: get_battery
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { percent: { type: integer } }, required: [percent] }
          results: &sound
            get_battery:
              content: [{ type: text, text: '{"percent":80}' }]
              structuredContent: { percent: 80 }
      fail:
        - steps: *battery
          tools: *tools
          results:
            get_battery: { content: [{ type: text, text: '{"percent":80}' }] }
        - steps: *battery
          tools: *tools
          results:
            get_battery: { content: [{ type: text, text: Nearly full. }] }

  - id: tools/structured-content-valid
    title: structuredContent is valid under the outputSchema
    why: The specification requires it, and a client that validates throws the result away.
    fix: Make the result and the `outputSchema` agree. A member that can be null must say so in the schema.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#output-schema
    protocols: { from: 2025-06-18 }
    check: structured-content-valid
    clients:
      - client: [gemini-cli, langchain, opencode, pydantic-ai]
        kind: mismatch
        effect: call
        note: The call fails. In LangChain and Pydantic AI that ends the agent's run.
        basis: run
        date: "2026-12-25"
      - client: [langchain, pydantic-ai]
        effect: call
        note: The call fails, and that ends the agent's run.
        basis: run
        date: "2026-12-25"
      - client: [google-adk, openai-agents, strands]
        effect: call
        note: The call fails.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        kind: mismatch
        effect: call
        note: The call fails with -32602.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-2
        effect: call
        note: The call fails with -32602.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
      - client: cursor
        kind: mismatch
        effect: call
        note: The call fails, also for a field that a closed schema does not declare.
        basis: report
        date: "2025-11-30"
        source: https://github.com/Dokploy/mcp/issues/13
    examples:
      pass:
        - { steps: *battery, tools: *tools, results: *sound }
      fail:
        - steps: *battery
          tools: *tools
          results:
            get_battery: { content: [{ type: text, text: full }], structuredContent: { percent: full } }

  - id: tools/structured-content-object
    title: structuredContent is an object before 2026-07-28
    why: Only 2026-07-28 allows other values. Clients of the earlier revisions refuse an array or null.
    fix: 'Wrap the value, as in `{"result": ...}`, and leave `structuredContent` out rather than sending null.'
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#structured-content
    protocols: { from: 2025-06-18, to: 2025-11-25 }
    check: structured-content-object
    clients:
      - client: [claude-code, gemini-cli, google-adk, langchain, openai-agents, opencode, pydantic-ai, qwen-code, strands]
        effect: call
        note: The result cannot be parsed.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        effect: call
        note: The result cannot be parsed.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-2
        effect: call
        note: The result cannot be parsed.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
    examples:
      pass:
        - { steps: *battery, tools: *tools, results: *sound }
      fail:
        - steps: *battery
          tools: *tools
          results:
            get_battery: { content: [{ type: text, text: "[80]" }], structuredContent: [80] }
        - steps: *battery
          tools: [{ name: get_battery, inputSchema: { type: object, properties: {} } }]
          results:
            get_battery: { content: [{ type: text, text: "[80]" }], structuredContent: [80] }

  - id: tools/text-matches-structure
    title: The text and the structure of a result carry the same data
    why: >-
      The specification recommends the serialised structure in a text block. Some clients show a model only the text
      and others only the structure, so data in one of them alone is lost somewhere.
    fix: Put the same data in both, or return text alone.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#structured-content
      - https://github.com/dondai44423/donsetch/issues/27
    level: warning
    protocols: { from: 2025-06-18 }
    check: text-matches-structure
    clients:
      - client: [claude-code, codex-functions, pydantic-ai]
        kind: [only-in-text, text-differs]
        effect: silent
        note: The text never reaches the model.
        basis: run
        date: "2026-12-25"
      - client: [ai-sdk, gemini-cli, langchain, openai-agents, strands]
        kind: [only-in-structure, text-differs, no-text]
        effect: silent
        note: >-
          `structuredContent` never reaches the model, so a result with no text arrives empty.
        basis: run
        date: "2026-12-25"
      - client: opencode
        kind: [only-in-structure, text-differs]
        effect: silent
        note: Beside a text, `structuredContent` never reaches the model.
        basis: run
        date: "2026-12-25"
      - client: claude-desktop
        kind: no-text
        effect: silent
        note: A result with empty `content` shows nothing.
        basis: report
        date: "2026-01-29"
        source: https://github.com/seuros/action_mcp/issues/181
    examples:
      pass:
        - steps: &notice [{ call: read_notice }]
          tools: &board [{ name: read_notice, inputSchema: { type: object, properties: {} } }]
          results:
            read_notice:
              content: [{ type: text, text: '{"language":"en","body":"The library opens at nine."}' }]
              structuredContent: { language: en, body: The library opens at nine. }
        - steps: *notice
          tools: *board
          results:
            read_notice:
              content: [{ type: text, text: The library opens at nine. }]
              structuredContent: { result: The library opens at nine. }
      fail:
        - steps: *notice
          tools: *board
          results:
            read_notice:
              content: [{ type: text, text: The library opens at nine. }]
              structuredContent: { language: en }
        - steps: *notice
          tools: *board
          finds: says far more
          results:
            read_notice:
              content:
                - type: text
                  text: >-
                    Notice 12. The library opens at nine and closes at five, on every day but Sunday. The reading room
                    on the second floor is shut until the roof has been mended. Books that were due last week may be
                    brought back this week with no fine. The lift is out of order, so ask at the desk for anything
                    that is kept in the cellar, and allow an hour for it to be fetched.
              structuredContent: { id: 12 }
        - steps: *notice
          tools: *board
          finds: no text
          results:
            read_notice: { content: [], structuredContent: { language: en } }

  - id: tools/json-in-string
    title: A result holds no JSON document inside a JSON string
    why: >-
      Each layer of JSON doubles the backslashes that a model sees, and a program must parse twice. A fence against
      prompt injection belongs in the text, beside clean structuredContent.
    fix: Put the data itself in the result, and serialise once.
    sources:
      - https://github.com/supabase/mcp/issues/311
    level: warning
    check: json-in-string
    examples:
      pass:
        - steps: &select [{ call: select_literal, arguments: { value: 'one\two' } }]
          tools: &database
            - name: select_literal
              inputSchema: { type: object, properties: { value: { type: string } }, required: [value] }
          results:
            select_literal:
              content: [{ type: text, text: '{"rows":[{"value":"one\\two"}]}' }]
              structuredContent: { rows: [{ value: 'one\two' }] }
        - { steps: [{ call: echo, arguments: { value: '{"sent": "so"}' } }], faults: [fences-text] }
        - steps: [{ call: select_literal, arguments: { value: '{"sent": "so"}' } }]
          tools: *database
          results:
            select_literal:
              content: [{ type: text, text: '{"stored": "{\"SENT\": \"SO\"}"}' }]
      fail:
        - steps: *select
          tools: *database
          results:
            select_literal:
              content: [{ type: text, text: '{"output": "Rows follow: [{\"value\": \"one\\\\two\"}]"}' }]
        - { steps: [{ call: echo, arguments: { value: a } }], faults: [fences-structure], finds: fence }
