cases:
  - id: client/unsupported-keyword
    title: Input schemas use only keywords that the client knows
    why: Some model APIs take a subset of JSON Schema and refuse the rest. Others drop it before the model sees it.
    fix:
      - { kind: const, text: Use `enum` in place of `const`. }
      - { kind: oneOf, text: Use `anyOf` in place of `oneOf`. }
      - kind: &exclusive [exclusiveMinimum, exclusiveMaximum]
        text: Use `minimum` or `maximum` in place of an exclusive bound.
      - Where the client knows no keyword for it, say it in the description and check it in the handler.
    fix_in:
      pydantic:
        - { kind: *exclusive, text: Use `Field(ge=1)` in place of `Field(gt=0)`. }
        - { kind: uniqueItems, text: Use `list` in place of `set`. }
      zod:
        - { kind: *exclusive, text: Use `.min(1)` in place of `.positive()`. }
        - { kind: const, text: 'Use `z.enum(["a"])` in place of `z.literal("a")`.' }
    shape:
      each: input-subschema
      check: no-keywords
      with:
        anywhere: [const, exclusiveMinimum, exclusiveMaximum, multipleOf, uniqueItems, patternProperties, propertyNames,
          contains, dependencies, minProperties, maxProperties, minimum, maximum, minLength, maxLength, minItems, maxItems,
          pattern, format, default, additionalItems, examples, deprecated, readOnly, writeOnly, contentEncoding,
          contentMediaType, $id, $comment]
        # At the root these fall under portable/root-combinator and portable/root-keyword.
        nested: [oneOf, allOf, not, if]
    clients:
      - client: codex
        # Zod gives every record `propertyNames: {type: string}`, which forbids nothing.
        when: &says-something { not: { const: { type: string } } }
        not_at: /(const|oneOf|allOf|\$id|\$comment)$
        effect: silent
        note: The keyword never reaches the model.
        basis: run
        date: "2026-12-25"
      - client: codex-functions
        when: *says-something
        not_at: /(const|oneOf|allOf|minItems|\$id|\$comment)$
        effect: silent
        note: The keyword never reaches the model.
        basis: run
        date: "2026-12-25"
      - client: copilot
        when: *says-something
        not_at: /(const|oneOf|allOf|default|examples|deprecated|readOnly|writeOnly|\$id|\$comment)$
        effect: silent
        note: The keyword is moved into a description.
        basis: run
        date: "2026-12-25"
      - client: ai-sdk
        when: { anyOf: [{ type: boolean }, { required: [type], properties: { type: { not: { const: string } } } }] }
        kind: propertyNames
        effect: server
        note: The OpenAI provider throws unless the names have a string schema, so no tool reaches the model.
        basis: run
        date: "2027-01-02"
      - client: ai-sdk
        when: *says-something
        kind: propertyNames
        effect: silent
        note: The keyword is removed.
        basis: run
        date: "2026-12-25"
      - client: qwen-code
        kind: uniqueItems
        effect: silent
        note: The keyword is removed.
        basis: run
        date: "2026-12-25"
      - client: qwen-code
        kind: [minLength, maxLength, minItems, maxItems]
        when: { minimum: 1999 }
        root: { not: { required: [$id] } }
        effect: silent
        note: A bound of 1,999 or more is removed, if the schema compiles in Ajv's strict mode.
        basis: run
        date: "2026-12-31"
      - client: gemini
        kind: [const, exclusiveMinimum, exclusiveMaximum, multipleOf, uniqueItems, patternProperties, propertyNames,
          contains, dependencies, oneOf, allOf, not, if, additionalItems, examples, deprecated, readOnly, writeOnly,
          contentEncoding, contentMediaType, $id, $comment]
        effect: request
        note: The field is unknown, and an unknown field fails the request.
        basis: source
        date: "2026-08-21"
        source: https://github.com/googleapis/js-genai/blob/6e9b35c45e21f0d37179a24d29dca01ebed698e6/src/types.ts
      - client: gemini
        kind: format
        when: { not: { enum: [enum, date-time] } }
        beside: { properties: { type: { const: string } } }
        effect: request
        note: Only `enum` and `date-time` were accepted on strings; the SDK's documentation now lists more.
        basis: disputed
        date: "2025-06-17"
        source: https://github.com/hideya/langchain-mcp-tools-ts/issues/36
      - client: openai-strict
        kind: [uniqueItems, patternProperties, propertyNames, contains, dependencies, minProperties, maxProperties, not, if,
          contentEncoding, contentMediaType, additionalItems]
        effect: request
        note: Strict mode does not support the keyword.
        basis: source
        date: "2026-08-21"
        source: https://github.com/openai/openai-node/blob/7b7d6ca71130d37ec09792c50056b47861f2eccf/src/lib/transform.ts
      - client: openai-strict
        kind: $id
        not_at: ^/inputSchema/\$id$
        effect: request
        note: Strict mode takes `$id` only at the root.
        basis: source
        date: "2026-08-21"
        source: https://github.com/openai/openai-node/blob/7b7d6ca71130d37ec09792c50056b47861f2eccf/src/lib/transform.ts
      - client: openai-strict
        kind: allOf
        when: { minItems: 2, contains: { not: { anyOf: [{ required: [properties] }, { required: [$ref] }] } } }
        effect: request
        note: Strict mode takes `allOf` only where it can be merged into one object.
        basis: source
        date: "2026-08-21"
        source: https://github.com/openai/openai-node/blob/7b7d6ca71130d37ec09792c50056b47861f2eccf/src/lib/transform.ts
      - client: openai-strict
        kind: format
        when: { not: { enum: [date-time, time, date, duration, email, hostname, ipv4, ipv6, uuid] } }
        beside: { properties: { type: { not: { enum: [integer, number] } } } }
        effect: request
        note: Strict mode takes nine formats, and this is not one of them.
        basis: report
        date: "2026-05-06"
        source: https://github.com/cyanheads/git-mcp-server/issues/47
      - client: vscode
        kind: [minLength, maxLength, pattern, default, format, minimum, maximum, multipleOf, patternProperties,
          propertyNames, minProperties, maxProperties, contains, maxItems, uniqueItems]
        effect: silent
        note: For GPT-4 models the keyword is removed.
        basis: source
        date: "2026-03-29"
        source: https://github.com/microsoft/vscode-copilot-chat/blob/31acd00a86424e2ee6e980e54919cf31fbf88030/src/extension/tools/common/toolSchemaNormalizer.ts
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { const: { type: string, enum: [a] } } }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { count: { type: integer, exclusiveMinimum: 0 } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { link: { type: string, format: uri } } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { tags: { type: array, items: { type: string }, uniqueItems: true } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { size: { type: integer, default: 10 } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { tags: { type: array, items: { type: string }, minItems: 1 } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { sizes: { type: object, propertyNames: { pattern: ^x }, additionalProperties: { type: integer } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { labels: { type: object, propertyNames: false } } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { file: { type: string, contentEncoding: base64 } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { type: string, examples: [tea] } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { id: { oneOf: [{ type: string }, { type: integer }] } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { kind: { type: string, const: book } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { type: string, deprecated: true } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { text: { type: string, maxLength: 2000 } }
