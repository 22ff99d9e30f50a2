cases:
  - id: client/reopened-object
    title: A closed object has properties, and requires them all
    why: Qwen Code takes `additionalProperties` out of any other, so its model is not told that the object is closed.
    fix: Leave `additionalProperties` out, and ignore unknown arguments in the handler.
    shape:
      each: input-subschema
      check: closed-requires-all
    clients:
      - client: qwen-code
        kind: optional
        effect: silent
        note: Beside an optional property, the keyword is removed.
        basis: run
        date: "2026-12-31"
      - client: qwen-code
        kind: empty
        root: { not: { required: [$id] } }
        effect: silent
        note: The keyword is removed, if the schema compiles in Ajv's strict mode.
        basis: run
        date: "2026-12-31"
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { type: string } }
                required: [word]
                additionalProperties: false
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { word: { type: string } }, additionalProperties: false }
          finds: does not require `word`
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {}, additionalProperties: false }
          finds: names no property
