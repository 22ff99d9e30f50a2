cases:
  - id: portable/enum-values
    title: Enums in input schemas hold only strings that are not empty
    level: warning
    why: Gemini's schema type has no other kind of enum.
    fix:
      - when: { contains: { not: { type: [string, "null"] } } }
        text: Use strings, or a plain type with the choices in its description.
      - when: { contains: { enum: ["", null] } }
        text: Take the empty string and null out of the list, and make the parameter optional.
    shape:
      each: input-subschema
      must:
        properties: { enum: { not: { type: array, contains: { not: { type: string, minLength: 1 } } } } }
      message: ${tool} has the enum ${value} for `${name}`, whose members are not all non-empty strings
    clients:
      - client: gemini
        effect: request
        note: The API answers 400.
        basis: report
        date: "2026-09-18"
        source: https://github.com/chrisdoc/hevy-mcp/issues/1161
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { level: { type: string, enum: [low, high] } } }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { level: { type: integer, enum: [1, 2] } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { level: { type: string, enum: ["", high] } } }
