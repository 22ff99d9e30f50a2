# What the specification asks of the tool list and of each tool's definition.
cases:
  - id: tools/list
    title: Declared tools can be listed
    why: A client asks for the list as soon as it sees the capability, and has no tools if that fails.
    fix: Answer `tools/list` without depending on a back end, or do not declare `tools`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#listing-tools
      - https://modelcontextprotocol.io/specification/2026-07-28/server/tools#capabilities
    requires: { capabilities: [tools] }
    check: tools-list
    examples:
      pass:
        - {}
      fail:
        - faults: [list-fails]
        - replies:
            tools/list:
              result: { resultType: complete }

  - id: tools/definitions
    title: Each tool has the members of its revision
    why: >-
      The SDKs validate the whole list, so one bad definition loses every tool. An optional member may be absent, but
      not null.
    fix: >-
      Give each tool a `name` and an `inputSchema` with `"type": "object"`, and every other member the type that the
      finding names.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#tool
      - https://modelcontextprotocol.io/specification/2026-07-28/server/tools#tool
    shape:
      each: tool
      check: tool-members
    clients:
      - client: gemini-cli
        not_at: ^/[^/]+/(properties/|\$schema)
        effect: server
        note: >-
          It is built on the TypeScript SDK 1.23, whose `tools/list` fails.
        basis: source
        date: "2026-08-21"
        source: https://github.com/google-gemini/gemini-cli/blob/5411f113cafae26161b4969b0237b8e1e024e2c2/packages/core/src/tools/mcp-client.ts
      - client: pydantic-ai
        at: ^/outputSchema(/type)?$
        effect: server
        note: The list cannot be read, so every tool vanishes.
        basis: run
        date: "2026-12-25"
      - client: pydantic-ai
        at: ^(/inputSchema(/type)?)?$
        effect: server
        note: The list cannot be read, so every tool vanishes.
        basis: run
        date: "2026-12-25"
      - client: [google-adk, openai-agents, strands]
        at: ^(/(inputSchema|outputSchema)(/type)?)?$
        effect: server
        note: >-
          `tools/list` fails, so every tool vanishes.
        basis: run
        date: "2026-12-25"
      - client: ai-sdk
        at: ^(/inputSchema|/description)?$
        effect: server
        note: >-
          `tools/list` fails, so every tool vanishes.
        basis: run
        date: "2026-12-25"
      - client: claude-code
        at: ^(/inputSchema(/type)?)?$
        effect: tool
        note: The tool is left out.
        basis: run
        date: "2026-12-25"
      - client: claude-code
        at: ^/outputSchema(/type)?$
        effect: call
        note: A result whose structure is no object is refused.
        basis: run
        date: "2026-12-25"
      - client: copilot
        at: ^(/inputSchema)?$
        effect: silent
        note: The model gets a schema of the client's making.
        basis: run
        date: "2026-12-25"
      - client: [codex, codex-functions, langchain]
        at: ^(/inputSchema)?$
        effect: server
        note: The list cannot be read, so every tool vanishes.
        basis: run
        date: "2026-12-25"
      - client: [langchain, opencode, qwen-code]
        at: ^/outputSchema(/type)?$
        effect: call
        note: A result whose structure is no object is refused.
        basis: run
        date: "2026-12-25"
      - client: [opencode, qwen-code]
        not_at: ^/outputSchema|^/[^/]+/(properties/|\$schema)
        effect: server
        note: The list cannot be read, so every tool vanishes.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        not_at: ^/[^/]+/(properties/|\$schema)
        effect: server
        note: >-
          `tools/list` fails, so every tool vanishes.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-2
        not_at: ^/[^/]+/(properties/|\$schema)
        effect: server
        note: >-
          `tools/list` fails, so every tool vanishes.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
      - client: openai
        at: ^/inputSchema(/type)?$
        effect: request
        note: The API answers 400 unless the root is an object.
        basis: report
        date: "2026-01-14"
        source: https://github.com/langchain-ai/langchainjs/issues/9804
    examples:
      pass:
        - {}
        - protocols: [2026-07-28]
          tools:
            - name: a
              inputSchema: { type: object }
              outputSchema: { type: array }
      fail:
        - tools:
            - { name: a }
        - tools:
            - name: a
              inputSchema: { $schema: "http://json-schema.org/draft-07/schema#" }
        - tools:
            - { name: a, description: null, inputSchema: { type: object } }
        - protocols: [2025-11-25]
          tools:
            - name: a
              inputSchema: { type: object }
              outputSchema: { type: array }

  - id: tools/valid-schemas
    title: Each schema is valid in its dialect
    why: >-
      Clients and model APIs compile these schemas, and refuse the tool or the whole request if one is invalid. With
      no `$schema` the dialect is 2020-12; before 2025-11-25, Draft-07 passes too.
    fix: Mend the keyword that the finding names. Prefer keywords that mean the same in 2020-12 and Draft-07.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/index#json-schema-usage
    shape:
      each: tool
      check: valid-schemas
    clients:
      - client: pydantic-ai
        at: ^/inputSchema/
        beside:
          not:
            patternProperties:
              ^(required|enum|prefixItems|allOf|anyOf|oneOf)$: { type: [array, "null"] }
              ^(properties|patternProperties|\$defs)$: { type: [object, "null"] }
              ^(additionalProperties|propertyNames|contains)$: { type: [object, boolean, "null"] }
              ^items$: { type: [object, boolean, array, "null"] }
              ^type$: { type: [string, array, "null"], items: { type: string } }
              ^minItems$: { type: [integer, "null"] }
        effect: server
        note: A keyword whose value is of the wrong JSON type ends the agent's run before its first request.
        basis: run
        date: "2026-12-31"
      - client: copilot
        at: ^/inputSchema/.*/required$
        effect: silent
        note: The schema is rewritten.
        basis: run
        date: "2026-12-25"
      - client: [codex, codex-functions]
        at: ^/inputSchema/.*/required$
        effect: tool
        note: The schema cannot be converted, and the tool is left out.
        basis: run
        date: "2026-12-25"
      - client: [codex, codex-functions]
        at: ^/inputSchema/.*/type$
        effect: silent
        note: An unknown type is removed.
        basis: run
        date: "2026-12-25"
      - client: [google-adk, langchain, openai-agents, pydantic-ai, strands]
        at: ^/outputSchema/
        effect: call
        note: Each result is refused, since the schema cannot check it.
        basis: run
        date: "2026-12-25"
      - client: anthropic
        at: ^/inputSchema/
        effect: request
        note: The API answers 400.
        basis: report
        date: "2026-08-17"
        source: https://github.com/hyperdxio/hyperdx/pull/2925
      - client: claude-code
        at: ^/inputSchema/
        root: { properties: { $schema: { pattern: 2020-12 } } }
        effect: tool
        note: From 2.1.216 the tool is left out.
        basis: docs
        date: "2026-12-25"
        source: https://code.claude.com/docs/en/mcp
      - client: claude-code
        at: ^/inputSchema/
        effect: silent
        note: From 2.1.300 the tool is sent again without its parameters.
        basis: docs
        date: "2026-12-25"
        source: https://code.claude.com/docs/en/mcp
      - client: vscode
        at: ^/inputSchema/
        not_at: /\$defs/
        beside: { properties: { items: { not: { type: array } } } }
        effect: tool
        note: The tool is left out unless its schema is valid Draft-07.
        basis: source
        date: "2026-12-25"
        source: https://github.com/microsoft/vscode/blob/0052d689f910e056718b44fdecc7a5e1ad2c3b66/src/vs/workbench/contrib/mcp/common/mcpServer.ts
      - client: ts-sdk-1
        at: ^/outputSchema/.*/(type|required|exclusiveMinimum|exclusiveMaximum)$
        effect: server
        note: The schema does not compile, so `tools/list` fails.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-2
        at: ^/outputSchema/.*/(type|required|exclusiveMinimum|exclusiveMaximum|items)$
        effect: call
        note: Every call is refused for an invalid output schema.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
    examples:
      pass:
        - {}
        - protocols: [2025-06-18]
          tools:
            - name: a
              inputSchema: { type: object, properties: { pair: { type: array, items: [{ type: string }] } } }
      fail:
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { type: text } } }
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { type: string, required: true } } }
        - tools:
            - name: a
              inputSchema: { type: object }
              outputSchema: { type: object, properties: { a: { type: string, required: true } } }
          results: { a: { content: [], structuredContent: {} } }
          steps: [{ call: a }]
        - tools:
            - name: a
              inputSchema: { type: object, properties: { pair: { type: array, items: [{ type: string }] } } }

  - id: tools/references-resolve
    title: Each reference leads to a schema
    why: >-
      A client cannot compile a schema whose reference leads nowhere, and must not fetch one from the network. A
      reference to another document only warns.
    fix: >-
      Keep each definition inside the schema that refers to it. When you nest a schema in another, move its `$defs` to
      the new root.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/index#ref-resolution
    shape:
      each: tool
      check: references-resolve
    clients:
      - client: langchain
        kind: reachable
        at: ^/inputSchema/
        effect: server
        note: The agent's run ends before its first request.
        basis: run
        date: "2026-12-31"
      - client: langchain
        at: ^/inputSchema/
        not_at: /\$defs/
        effect: server
        note: It follows the references of unused `definitions` too, so the agent's run ends.
        basis: run
        date: "2026-12-31"
      - client: codex
        kind: reachable
        at: ^/inputSchema/
        effect: silent
        note: The model is told that any value will do.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        kind: reachable
        at: ^/outputSchema/
        effect: server
        note: The schema does not compile, so `tools/list` fails.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-2
        kind: reachable
        at: ^/outputSchema/
        effect: call
        note: Every call is refused for an invalid output schema.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
      - client: claude-code
        kind: reachable
        at: ^/outputSchema/
        fixed: by 2.1.233, which was run
        effect: server
        note: Fetching the tools failed.
        basis: report
        date: "2026-07-09"
        source: https://github.com/anthropics/claude-code/issues/76040
      - client: gemini-cli
        kind: reachable
        at: ^/outputSchema/
        fixed: lenient since 2025-11-20
        effect: server
        note: All the server's tools were lost.
        basis: report
        date: "2025-11-18"
        source: https://github.com/google-gemini/gemini-cli/issues/13326
    examples:
      pass:
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { $ref: "#/$defs/A" } }, $defs: { A: { type: string } } }
        - tools:
            - name: a
              inputSchema: { type: object, properties: { $ref: { type: object, default: { $ref: "#/gone" } } } }
      fail:
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { $ref: "#/$defs/Gone" } } }
        - tools:
            - name: a
              inputSchema: { type: object }
              outputSchema: { type: object, properties: { a: { $ref: "#/$defs/Gone" } } }
          results: { a: { content: [], structuredContent: {} } }
          steps: [{ call: a }]
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { $ref: "https://example.com/a.json" } } }
        - tools:
            - name: a
              inputSchema: { type: object, properties: {}, definitions: { Unused: { $ref: "#/definitions/Gone" } } }

  - id: tools/names
    title: Tool names use the recommended characters
    why: Names end up in model APIs and HTTP headers, which restrict them.
    fix: Use 1 to 128 ASCII letters, digits, underscores, hyphens and dots.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#tool-names
    level: warning
    protocols: { from: 2025-11-25 }
    shape:
      each: tool
      message: The name ${value} is not 1 to 128 letters, digits, underscores, hyphens and dots
      must:
        properties:
          name: { pattern: "^[A-Za-z0-9_.-]{1,128}$" }
    examples:
      pass:
        - tools:
            - { name: admin.tools-list_2, inputSchema: { type: object } }
      fail:
        - tools:
            - { name: search files, inputSchema: { type: object } }
        - tools:
            - { name: "", inputSchema: { type: object } }

  - id: tools/unique-names
    title: No two tools have the same name
    why: A call names its tool and nothing else, so only one of them can ever be reached.
    fix: Rename or remove one of them.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#tool-names
    level: warning
    shape:
      each: names
      check: unique-names
    clients:
      - client: qwen-code
        effect: server
        note: The list is refused, so every tool vanishes.
        basis: run
        date: "2026-12-31"
      - client: strands
        effect: server
        note: The agent cannot be made.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - {}
      fail:
        - tools:
            - { name: a, inputSchema: { type: object } }
            - { name: a, inputSchema: { type: object } }

  - id: tools/header-annotations
    title: Each x-mcp-header is valid
    why: A client on HTTP must drop a tool whose annotation breaks these rules.
    fix: >-
      Put `x-mcp-header` only on a string, integer or boolean reached through `properties` alone, with a header name
      that the tool uses once. Keep an integer within ±(2^53 - 1).
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/server/tools#x-mcp-header
    protocols: { from: 2026-07-28 }
    shape:
      each: tool
      check: header-annotations
    examples:
      pass:
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { type: string, x-mcp-header: Region } } }
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { type: integer, maximum: 9007199254740991, x-mcp-header: A } } }
      fail:
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { type: string, x-mcp-header: My Region } } }
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { type: number, x-mcp-header: A } } }
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { type: array, items: { type: string, x-mcp-header: A } } } }
        - tools:
            - name: a
              inputSchema:
                type: object
                properties: { a: { type: string, x-mcp-header: Id }, b: { type: string, x-mcp-header: ID } }
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { type: integer, enum: [1, 9007199254740992], x-mcp-header: A } } }
        - tools:
            - name: a
              inputSchema: { type: object, properties: { a: { type: integer, maximum: 9223372036854775807, x-mcp-header: A } } }
