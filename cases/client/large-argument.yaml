cases:
  - id: client/large-argument
    title: Integer parameters fit a double
    why: >-
      JavaScript clients read every number as a double, which holds integers exactly only up to 2^53. A larger id
      reaches the server as another number.
    fix: Take an id as a string. For a number that is never so large, give a `maximum` of at most 9007199254740991.
    shape:
      each: input-subschema
      when:
        type: object
        required: [type]
        properties:
          type: { anyOf: [{ const: integer }, { type: array, contains: { const: integer } }] }
          enum: false
          const: false
      must:
        not:
          properties: { maximum: { minimum: 9007199254740993 } }
          anyOf:
            - required: [maximum]
            - { required: [format], properties: { format: { enum: [int64, uint64] } } }
      message: ${tool} takes integers past 2^53 in `${name}`
    clients:
      - client: [ai-sdk, claude-code, codex, gemini-cli, opencode, qwen-code]
        effect: silent
        note: The server gets a rounded number.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { id: { type: string }, count: { type: integer } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { id: { type: integer, format: int64, maximum: 9007199254740991 } }
      fail:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { id: { type: integer, format: int64 } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { id: { type: integer, maximum: 9223372036854775807 } }
