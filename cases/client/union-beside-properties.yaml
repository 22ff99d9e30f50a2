cases:
  - id: client/union-beside-properties
    title: No object has anyOf, oneOf or allOf beside its properties
    why: Codex's code mode declares such an object from its branches alone.
    fix: Repeat the properties in each branch, or check their rule in the handler.
    shape:
      each: input-subschema
      when: { type: object, required: [properties], properties: { properties: { minProperties: 1 } } }
      must:
        properties: { anyOf: false, oneOf: false, allOf: false }
      message: ${tool} has `${key}` beside `properties` in `${name}`
    clients:
      - client: codex
        effect: silent
        note: The model is not told of the properties.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { id: { anyOf: [{ type: string }, { type: number }] }, type: { type: string } }
      fail:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { range: { type: object, properties: { from: { type: number } }, anyOf: [{ required: [from] }] } }
