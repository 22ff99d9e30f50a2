cases:
  - id: client/large-integer
    title: Integers in structured results fit a double
    why: JavaScript clients read every number as a double, which holds integers exactly only up to 2^53.
    fix: Send the number as a string.
    shape:
      each: result
      check: exact-as-doubles
    clients:
      - client: claude-code
        effect: silent
        note: The model is given a rounded number.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        effect: silent
        note: The caller is given a rounded number.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: ts-sdk-2
        effect: silent
        note: The caller is given a rounded number.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/3924de99df834302d89f5997a1b64ca268282284/packages
    examples:
      pass:
        - tools:
            - name: newest_event
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { id: { type: string } }, required: [id] }
          results:
            newest_event:
              content: [{ type: text, text: "{\"id\":\"1152921504606846977\"}" }]
              structuredContent: { id: "1152921504606846977" }
          steps: [{ call: newest_event }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
          results:
            lookup:
              content: [{ type: text, text: "9007199254740993" }]
              structuredContent: { id: 9007199254740991 }
          steps: [{ call: lookup }]
        - steps: [{ call: echo_value, arguments: { value: 9007199254740993 } }]
      fail:
        - tools:
            - name: newest_event
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { id: { type: integer } }, required: [id] }
          results:
            newest_event:
              content: [{ type: text, text: "{\"id\":1152921504606846977}" }]
              structuredContent: { id: 1152921504606846977 }
          steps: [{ call: newest_event }]
