cases:
  - id: client/output-compiles
    title: Output schemas compile in Ajv
    why: >-
      The TypeScript clients compile each output schema with Ajv. It reads patterns as JavaScript does under the
      `u` flag, and refuses the keyword `id`, and `nullable` with no `type`.
    fix:
      - at: /pattern$
        text: >-
          In a pattern, write `^` and `$` for `\A` and `\Z`, use no inline flags and no `(?P<name>`, and escape only
          characters that need it.
      - { at: /id$, text: Remove `id`. }
      - { at: /nullable$, text: Replace `nullable` with `anyOf`. }
    shape:
      each: output-subschema
      must:
        properties:
          id: false
          # Steps over valid escapes and character classes, then finds a group or an escape that JavaScript lacks.
          pattern:
            not:
              type: string
              pattern: '^(?:\\[\s\S]|\[(?:\\[\s\S]|[^\]\\])*\]|[^\\\[])*(?:\(\?(?:P|[aimsx]+\))|\\-)|^(?:\\[\s\S]|[^\\])*\\[AZzh_#:@ ,;=!<>%&~"]'
        if: { not: { required: [type] } }
        then: { properties: { nullable: false } }
      message: Ajv cannot compile the `${key}` in the outputSchema of ${tool}
    clients:
      - client: opencode
        effect: server
        note: The schema does not compile, so every tool vanishes.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        effect: server
        note: >-
          `tools/list` fails, so every tool vanishes.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-2
        effect: call
        note: Every call is refused for an invalid output schema.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
      - client: gemini-cli
        fixed: lenient since 2025-11-20
        effect: server
        note: An output schema that did not compile lost all the server's tools.
        basis: report
        date: "2025-11-18"
        source: https://github.com/google-gemini/gemini-cli/issues/13326
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema:
                type: object
                properties: { id: { type: string, nullable: true, pattern: '^(?<year>\d{4})[\-/]\.\\A$' } }
          results:
            lookup:
              content: []
              structuredContent: {}
          steps: [{ call: lookup }]
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { day: { type: string, pattern: '^\d+\-\d+$' } } }
          results:
            lookup:
              content: []
              structuredContent: {}
          steps: [{ call: lookup }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { day: { type: string, pattern: '(?P<year>\d{4})' } } }
          results:
            lookup:
              content: []
              structuredContent: {}
          steps: [{ call: lookup }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { day: { nullable: true, anyOf: [{ type: string }] } } }
          results:
            lookup:
              content: []
              structuredContent: {}
          steps: [{ call: lookup }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { day: { id: day, type: string } } }
          results:
            lookup:
              content: []
              structuredContent: {}
          steps: [{ call: lookup }]
