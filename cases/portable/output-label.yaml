cases:
  - id: portable/output-label
    title: Output schemas carry no label older than 2019-09
    sdks:
      - { sdk: ts-sdk-1, says: draft-07/schema }
    level: warning
    why: >-
      A client compiles the output schema before it calls the tool, and refuses the call if it does not know the
      label.
    fix: Leave `$schema` out. `mcp-conform fix -- COMMAND` prints the result.
    fix_in:
      zod: >-
        With Zod 4, add `.meta({ $schema: undefined })` to the root object.
    shape:
      each: output
      must:
        properties: { $schema: { not: { type: string, pattern: "draft-0[467]" } } }
      message: ${tool} labels its outputSchema ${value}
    clients:
      - client: claude-desktop
        effect: call
        note: The tool is listed, but every call is refused for an unsupported dialect.
        basis: report
        date: "2026-08-14"
        source: https://github.com/perplexityai/modelcontextprotocol/issues/132
      - client: ts-sdk-2
        when: { pattern: draft-04 }
        effect: call
        note: Every call is refused for an unsupported dialect.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
      - client: ts-sdk-2
        fixed: in 2.0.0
        effect: call
        note: Pre-releases refused every call.
        basis: report
        date: "2026-07-25"
        source: https://github.com/nicobailon/pi-mcp-adapter/issues/217
    examples:
      pass:
        - tools:
            - name: count_words
              inputSchema: { type: object, properties: { text: { type: string } }, required: [text] }
              outputSchema: { type: object, properties: { words: { type: integer } }, required: [words] }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {}, $schema: "http://json-schema.org/draft-07/schema#" }
              outputSchema: { type: object, properties: { words: { type: number } } }
      fail:
        - tools:
            - name: count_words
              inputSchema: { type: object, properties: { text: { type: string } }, required: [text] }
              outputSchema:
                $schema: "http://json-schema.org/draft-07/schema#"
                type: object
                properties: { words: { type: integer } }
                required: [words]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: {}, $schema: "http://json-schema.org/draft-04/schema#" }
          results:
            lookup:
              content: []
              structuredContent: {}
          steps: [{ call: lookup }]
