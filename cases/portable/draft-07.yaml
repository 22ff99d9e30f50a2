cases:
  - id: portable/draft-07
    title: Schemas mean the same to a Draft-07 validator
    why: >-
      The specification allows JSON Schema 2020-12 and makes it the default. Many clients still read every
      schema as Draft-07: they refuse a newer label, and pass over newer keywords or misread them.
    fix:
      - { kind: label, text: Leave `$schema` out. }
      - kind: [tuple, closed-tuple]
        text: In place of a tuple, use one `items` schema with `minItems` and `maxItems`, or an object.
      - { kind: keyword, text: Use keywords that mean the same in both dialects. }
      - { kind: [ref-sibling, anchor], text: Inline the definition. }
      - { kind: [label, ref-sibling, anchor], text: "`mcp-conform fix -- COMMAND` prints the result." }
      - kind: [tuple, closed-tuple, keyword]
        text: "`mcp-conform fix -- COMMAND` rewrites a tuple or a keyword only where the meaning stays."
      - Do not add a Draft-07 label, which breaks other clients.
      - kind: [tuple, closed-tuple, keyword, ref-sibling, anchor]
        text: >-
          If your clients all read 2020-12, accept this with `--profile spec`, or record it with
          `--baseline FILE --update-baseline`.
    fix_in:
      pydantic:
        kind: [tuple, closed-tuple]
        text: Replace `tuple[int, int]` with `Annotated[list[int], Field(min_length=2, max_length=2)]`.
      zod:
        - { kind: label, text: "Add `.meta({ $schema: undefined })` to the root object." }
        - { kind: [tuple, closed-tuple], text: Replace `z.tuple()` with `z.array().length()`. }
      schemars:
        - { kind: label, text: Generate with `SchemaSettings::default().with(|s| s.meta_schema = None)`. }
        - { kind: [tuple, closed-tuple], text: "Replace `(T, T)` with `[T; 2]`." }
    sdks:
      - { sdk: [rmcp, ts-sdk-2], kind: label, says: as 2020-12 }
    shape:
      each: schema
      check: reads-as-draft-07
    clients:
      - client: [gemini-cli, qwen-code]
        kind: closed-tuple
        at: ^/inputSchema/
        root: { properties: { $schema: { not: { const: "https://json-schema.org/draft/2020-12/schema" } } } }
        effect: call
        note: Without a 2020-12 label, arguments are checked as Draft-07, which refuses a valid tuple.
        basis: run
        date: "2026-12-25"
      - client: [gemini-cli, opencode]
        kind: closed-tuple
        at: ^/outputSchema/
        effect: call
        note: Results are checked as Draft-07, which refuses a valid tuple.
        basis: run
        date: "2026-12-25"
      - client: [codex, codex-functions]
        kind: [tuple, closed-tuple, keyword]
        at: ^/inputSchema/
        effect: silent
        note: The keyword never reaches the model, and a tuple is shown as a list of strings.
        basis: run
        date: "2026-12-25"
      - client: copilot
        kind: [closed-tuple, keyword]
        at: ^/inputSchema/
        effect: silent
        note: The keyword is moved into a description.
        basis: run
        date: "2026-12-25"
      - client: [codex, codex-functions]
        kind: anchor
        at: ^/inputSchema/
        effect: silent
        note: The anchor is removed, so the model is not told the type.
        basis: run
        date: "2026-12-25"
      - client: langchain
        kind: anchor
        at: ^/inputSchema/
        effect: server
        note: It follows only a JSON Pointer, so the agent's run ends before its first request.
        basis: run
        date: "2026-12-31"
      - client: draft-07
        kind: label
        effect: tool
        note: The validator does not know the label and cannot compile the schema.
        basis: report
        date: "2025-10-11"
        source: https://github.com/punkpeye/fastmcp/issues/189
      - client: draft-07
        kind: closed-tuple
        effect: call
        note: >-
          `items` is applied to every element, so valid tuples are refused.
        basis: docs
        date: "2026-12-25"
        source: https://json-schema.org/draft-07/draft-handrews-json-schema-validation-01
      - client: draft-07
        level: error
        effect: silent
        note: The keyword is not applied, so values that it forbids get through.
        basis: docs
        date: "2026-12-25"
        source: https://json-schema.org/draft-07/draft-handrews-json-schema-validation-01
      - client: vscode
        kind: label
        at: ^/inputSchema/
        fixed: in its validator, vscode-json-languageservice 5.6.3
        effect: tool
        note: The tool was left out, with a message about `$dynamicRef`.
        basis: report
        date: "2025-06-12"
        source: https://github.com/microsoft/vscode/issues/251315
      - client: vscode
        kind: closed-tuple
        at: ^/inputSchema/
        not_at: /(\$defs|definitions)/
        beside: { properties: { type: { const: array }, items: { const: false } }, required: [type] }
        effect: request
        note: >-
          `items: false` counts as no `items`, which blocks the chat request.
        basis: source
        date: "2026-03-29"
        source: https://github.com/microsoft/vscode-copilot-chat/blob/31acd00a86424e2ee6e980e54919cf31fbf88030/src/extension/tools/common/toolSchemaNormalizer.ts
      - client: gemini
        kind: [label, tuple, closed-tuple, keyword]
        at: ^/inputSchema/
        effect: request
        note: The field is unknown, and an unknown field fails the request.
        basis: source
        date: "2026-08-21"
        source: https://github.com/googleapis/js-genai/blob/6e9b35c45e21f0d37179a24d29dca01ebed698e6/src/types.ts
      - client: openai-strict
        kind: [tuple, closed-tuple, keyword, ref-sibling, anchor]
        at: ^/inputSchema/
        effect: request
        note: Strict mode does not support the keyword.
        basis: source
        date: "2026-08-21"
        source: https://github.com/openai/openai-node/blob/7b7d6ca71130d37ec09792c50056b47861f2eccf/src/lib/transform.ts
      - client: cursor
        kind: closed-tuple
        at: ^/outputSchema/
        effect: call
        note: Results are checked as Draft-07, which refuses every element of the tuple.
        basis: report
        date: "2026-09-05"
        source: https://github.com/ScriptedAlchemy/agent-bundle/pull/580
      - client: ts-sdk-1
        kind: closed-tuple
        at: ^/outputSchema/
        effect: call
        note: Results are checked as Draft-07, which refuses a valid tuple.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-1
        kind: [tuple, keyword]
        at: ^/outputSchema/
        effect: silent
        note: Results are checked as Draft-07, so the keyword is not applied.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
    run_on: [ai-sdk, claude-code, codex, codex-functions, copilot, gemini-cli, google-adk, langchain, openai-agents,
      opencode, pydantic-ai, qwen-code, strands]
    examples:
      pass:
        - tools:
            - name: define_word
              inputSchema: { type: object, properties: { word: { type: string } }, required: [word] }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { type: string } }
                $schema: "http://json-schema.org/draft-07/schema#"
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { prefixItems: { $ref: "#/$defs/Word", description: A word } }
                $defs: { Word: { type: string } }
      fail:
        - tools:
            - name: define_word
              inputSchema:
                $schema: "https://json-schema.org/draft/2020-12/schema"
                type: object
                properties: { word: { type: string } }
                required: [word]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {}, $schema: "https://json-schema.org/draft/2019-09/schema" }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { $ref: "#word" } }
                $defs: { Word: { $anchor: word, type: string } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { from: { type: string }, to: { type: string } }
                dependentRequired: { from: [to] }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { size: { $ref: "#/$defs/Size", maximum: 9 } }
                $defs: { Size: { type: number } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema:
                type: object
                properties: { pair: { type: array, prefixItems: [{ type: string }, { type: number }], items: false } }
          results:
            lookup:
              content: [{ type: text, text: '{"pair":["a",1]}' }]
              structuredContent: { pair: [a, 1] }
          steps: [{ call: lookup }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { size: { type: number } }, unevaluatedProperties: false }
          results:
            lookup:
              content: [{ type: text, text: '{"extra":1}' }]
              structuredContent: { extra: 1 }
          steps: [{ call: lookup }]
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { pair: { type: array, prefixItems: [{ type: string }, { type: number }], items: false } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { pair: { type: array, prefixItems: [{ type: string }, { type: number }], items: {} } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { $schema: "https://json-schema.org/draft/2020-12/schema", type: object, properties: { size: { type: number } } }
