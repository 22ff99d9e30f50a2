cases:
  - id: client/result-format
    title: Structured results keep to the formats of their output schema
    why: To the specification `format` is only an annotation, but clients that validate results assert it.
    fix: Send the value in its format, or take `format` out of the schema.
    fix_in:
      pydantic:
        kind: date-time
        text: >-
          A `date-time` needs `Z` or an offset. Declare the field as `AwareDatetime`, and use
          `datetime.now(timezone.utc)`.
    shape:
      each: result
      check: formats-hold
      with:
        # Formats that the clients' validator reads as the standard does. It passes over any that is not listed.
        standard: [date, uri, uri-reference, uri-template, ipv4, ipv6, regex, json-pointer, relative-json-pointer]
        # Formats that it reads in its own way.
        as:
          date-time: { pattern: '^\d{4}-((0[13578]|1[02])-31|(0[13-9]|1[0-2])-30|(0[1-9]|1[0-2])-(0[1-9]|[12]\d))[Tt\s]([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?([Zz]|[+-]([01]\d|2[0-3])(:?[0-5]\d)?)$' }
          time: { pattern: '^([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?([Zz]|[+-]([01]\d|2[0-3])(:?[0-5]\d)?)$' }
          duration: { pattern: '^P((\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+S)?)?|\d+W)$', not: { type: string, pattern: '[PT]$' } }
          email: { format: email, pattern: '^[^"]+@[^\[]+\.[^.]+$' }
          hostname: { pattern: '^([A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?(\.|$))+$', maxLength: 254 }
          uuid: { pattern: '^(urn:uuid:)?[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$' }
          int32: { minimum: -2147483648, maximum: 2147483647, multipleOf: 1 }
          int64: { multipleOf: 1 }
    clients:
      - client: [gemini-cli, opencode]
        effect: call
        note: The call fails with -32602.
        basis: run
        date: "2026-12-25"
      - client: cursor
        effect: call
        note: The call fails with -32602.
        basis: report
        date: "2025-10-22"
        source: https://github.com/Wh1isper/mcp-email-server/issues/64
      - client: ts-sdk-1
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
    examples:
      pass:
        - tools:
            - name: last_backup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { at: { type: string, format: date-time } }, required: [at] }
          results:
            last_backup:
              content: [{ type: text, text: "{\"at\":\"2026-03-04T05:06:07Z\"}" }]
              structuredContent: { at: "2026-03-04T05:06:07Z" }
          steps: [{ call: last_backup }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema:
                type: object
                properties: { at: { type: string, format: date-time }, link: { type: string, format: iri } }
          results:
            lookup:
              content: []
              structuredContent: { at: "2026-03-04 05:06:07+0100", link: not a link }
          steps: [{ call: lookup }]
      fail:
        - tools:
            - name: last_backup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { at: { type: string, format: date-time } }, required: [at] }
          results:
            last_backup:
              content: [{ type: text, text: "{\"at\":\"2026-03-04T05:06:07\"}" }]
              structuredContent: { at: "2026-03-04T05:06:07" }
          steps: [{ call: last_backup }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema:
                type: object
                properties: { id: { anyOf: [{ type: string, format: uuid }, { type: "null" }] } }
          results:
            lookup:
              content: []
              structuredContent: { id: "7" }
          steps: [{ call: lookup }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { to: { type: string, format: email } } }
          results:
            lookup:
              content: []
              structuredContent: { to: root@localhost }
          steps: [{ call: lookup }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { wait: { type: string, format: duration } } }
          results:
            lookup:
              content: []
              structuredContent: { wait: PT1.5S }
          steps: [{ call: lookup }]
