cases:
  - id: client/json-numbers
    title: Numbers in JSON text survive being written anew
    why: Some clients parse a text that is JSON and write it again, so a price of `1.10` reaches the model as `1.1`.
    fix: Where the digits matter, send the number as a string.
    shape:
      each: result
      check: json-numbers-are-plain
    clients:
      - client: [copilot, pydantic-ai]
        effect: silent
        note: The model gets the number in another spelling.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools: [{ name: lookup, inputSchema: { type: object, properties: {} } }]
          results:
            lookup:
              content: [{ type: text, text: '{"price": "1.10", "weight": 2.5, "stock": 3}' }]
          steps: [{ call: lookup }]
        - tools: [{ name: lookup, inputSchema: { type: object, properties: {} } }]
          results:
            lookup:
              content: [{ type: text, text: It costs 1.10. }]
          steps: [{ call: lookup }]
      fail:
        - tools: [{ name: lookup, inputSchema: { type: object, properties: {} } }]
          results:
            lookup:
              content: [{ type: text, text: '{"price": 1.10}' }]
          steps: [{ call: lookup }]
