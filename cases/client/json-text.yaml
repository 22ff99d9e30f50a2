cases:
  - id: client/json-text
    title: A result that is only JSON text is a JSON object
    why: gemini-cli copies JSON text into a missing `structuredContent`, where its SDK then demands an object.
    fix: Wrap the value in an object, and return it as `structuredContent` too.
    shape:
      each: result
      check: json-text-is-object
    clients:
      - client: gemini-cli
        effect: call
        note: The SDK refuses the result.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
          results:
            lookup:
              content: [{ type: text, text: '{"shelves":["maps"]}' }]
          steps: [{ call: lookup }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
          results:
            lookup:
              content: [{ type: text, text: "[maps]" }]
          steps: [{ call: lookup }]
        - tools: [{ name: echo, inputSchema: { type: object } }]
          results: { echo: { content: [{ type: text, text: "{{/text}}" }] } }
          steps: [{ call: echo, arguments: { text: "[1]" } }]
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
          results:
            lookup:
              content: [{ type: text, text: '["maps"]' }]
          steps: [{ call: lookup }]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
          results:
            lookup:
              content: [{ type: text, text: "42" }]
          steps: [{ call: lookup }]
