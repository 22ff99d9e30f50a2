cases:
  - id: portable/missing-type
    title: Every parameter has a type
    level: warning
    why: Clients guess the type of a schema that gives none, and they usually guess string.
    fix:
      - Add `type`.
      - when: { anyOf: [{ required: [enum] }, { required: [const] }] }
        text: It is needed beside `enum` and `const` too.
      - For a value of several types, use `anyOf` with a type in each branch.
    fix_in:
      pydantic:
        when: &any { properties: { enum: false, const: false, properties: false, items: false } }
        text: Replace `Any` with a concrete type or a union.
      zod:
        when: *any
        text: Replace `z.any()` and `z.unknown()` with a concrete type or a union.
      schemars:
        when: *any
        text: Replace `serde_json::Value` with a concrete type, such as `serde_json::Map<String, Value>`.
    shape:
      each: input
      check: all-typed
    clients:
      - client: codex-functions
        when:
          not: { properties: { enum: { items: { type: string } }, const: { type: string } } }
        effect: silent
        note: Numbers in an untyped `enum` or `const` are called strings.
        basis: run
        date: "2026-12-25"
      - client: [codex, codex-functions]
        when: { required: [description], propertyNames: { enum: [description, title, default, examples] } }
        effect: silent
        note: A schema with no hint of its type is emptied, description included.
        basis: run
        date: "2026-12-25"
      - client: strands
        at: ^/inputSchema(/properties/[^/]*)+$
        when:
          not:
            anyOf:
              - { required: [enum], properties: { enum: { items: { type: string } } } }
              - { required: [const], properties: { const: { type: string } } }
        effect: silent
        note: The model is told that the value is a string.
        basis: run
        date: "2026-12-25"
      - client: codex-functions
        when: { anyOf: [{ required: [items] }, { required: [properties] }] }
        effect: silent
        note: A type is guessed from the other keywords.
        basis: run
        date: "2026-12-25"
      - client: gemini
        effect: request
        note: Vertex answers 400.
        basis: report
        date: "2025-07-17"
        source: https://github.com/google-gemini/gemini-cli/issues/4400
      - client: claude-code
        at: ^/inputSchema/properties/[^/]*$
        when: { properties: { enum: false, const: false, properties: false, items: false } }
        fixed: by 2.1.358, which was run
        effect: silent
        note: Values arrived as strings.
        basis: report
        date: "2026-08-15"
        source: https://github.com/anthropics/claude-code/issues/82652
      - client: gemini-cli
        fixed: on 2025-09-26
        effect: tool
        note: The tool was skipped.
        basis: report
        date: "2025-08-06"
        source: https://github.com/google-gemini/gemini-cli/issues/6718
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { id: { anyOf: [{ type: string }, { type: number }] }, type: { type: string } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { kind: { type: string } }
                if: { properties: { kind: { const: a } } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { range: { type: object, properties: { from: { type: number } }, anyOf: [{ required: [from] }] } }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { value: { description: Any value } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { level: { enum: [1, 2] } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { rows: { type: array, items: {} } } }
