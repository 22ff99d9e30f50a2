cases:
  - id: portable/root-properties
    title: Every input schema has properties, even an empty one
    level: warning
    why: >-
      The specification allows a bare `type: object`, but OpenAI refuses it from clients that pass it on
      unchanged.
    fix: >-
      Add `properties: {}`. `mcp-conform fix -- COMMAND` prints the result.
    fix_in:
      schemars: Give a struct with no fields `#[schemars(extend("properties" = {}))]`.
    shape:
      each: input
      when:
        not: { anyOf: [{ required: [anyOf] }, { required: [oneOf] }, { required: [allOf] }, { required: [$ref] }] }
      must: { required: [properties] }
      message: ${tool} has no `properties` in its inputSchema
    clients:
      - client: openai
        effect: request
        note: The API answers 400.
        basis: report
        date: "2025-05-14"
        source: https://github.com/Azure/azure-mcp/issues/197
    examples:
      pass:
        - tools:
            - name: check_health
              inputSchema: { type: object, properties: {} }
      fail:
        - tools:
            - name: check_health
              inputSchema: { type: object }
