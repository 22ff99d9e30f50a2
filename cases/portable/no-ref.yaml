cases:
  - id: portable/no-ref
    title: Input schemas spell out their parameters, with no $ref
    why: >-
      The specification allows `$ref`, but a client that does not resolve it cannot see the type of the
      argument.
    fix: Inline the definition. `mcp-conform fix -- COMMAND` prints the result.
    fix_in:
      pydantic: >-
        Declare the field as `Annotated[User, WithJsonSchema(User.model_json_schema())]`, at each level of
        nesting.
      zod: Remove `.meta({ id })` from the nested schema. With Zod 3, build a new `z.object()` for each use.
      schemars: Put `#[schemars(inline)]` on the nested type.
    shape:
      each: input
      check: no-references
      with: { cyclic: false }
    clients:
      - client: langchain
        when: { not: { pattern: "^#(/|$)" } }
        effect: server
        note: It follows only a JSON Pointer, so the agent's run ends before its first request.
        basis: run
        date: "2026-12-31"
      - client: claude-desktop
        kind: value
        effect: call
        note: Cowork sends the argument as a JSON string, not as an object.
        basis: report
        date: "2026-07-26"
        source: https://github.com/anthropics/claude-code/issues/81477
      - client: claude-code
        kind: value
        fixed: by 2.1.358, which was run
        effect: call
        note: 2.1.7 sent the argument as a JSON string.
        basis: report
        date: "2026-01-15"
        source: https://github.com/anthropics/claude-code/issues/18260
      - client: gemini
        when: { not: { pattern: "^#/\\$?(defs|definitions)/[^/]+$" } }
        effect: request
        note: A reference must point straight at a definition.
        basis: docs
        date: "2026-10-29"
        source: https://docs.cloud.google.com/gemini-enterprise-agent-platform/models/tools/function-calling
      - client: gemini
        fixed: the Vertex documentation now lists `$ref`
        effect: request
        note: >-
          `$ref` was an unknown field.
        basis: report
        date: "2025-04-28"
        source: https://github.com/pydantic/pydantic-ai/issues/1598
    run_on: [ai-sdk, claude-code, codex, codex-functions, copilot, gemini-cli, google-adk, langchain, openai-agents,
      opencode, pydantic-ai, qwen-code, strands]
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { user: { type: object, properties: { name: { type: string } } } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { $ref: { type: object, default: { $ref: "#/$defs/User" } } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: {}
                $defs: { Unused: { items: { $ref: "#/$defs/Name" } }, Name: { type: string } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { next: { $ref: "#" } } }
      fail:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { user: { $ref: "#/$defs/User" } }
                $defs: { User: { type: object, properties: { name: { type: string } } } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { billing: { type: object }, shipping: { $ref: "#/properties/billing" } }
