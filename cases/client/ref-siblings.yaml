cases:
  - id: client/ref-siblings
    title: Only description and default stand beside a $ref
    why: Gemini refuses any other keyword there.
    fix: Inline the definition. `mcp-conform fix -- COMMAND` prints the result.
    shape:
      each: input-subschema
      when: { type: object, required: [$ref] }
      must:
        not: { not: { propertyNames: { enum: [$ref, description, default] } } }
      message: ${tool} has other keywords beside the `$ref` of `${name}`
    clients:
      - client: gemini
        effect: request
        note: The API answers 400.
        basis: report
        date: "2026-02-05"
        source: https://github.com/anomalyco/opencode/issues/12295
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { $ref: "#/$defs/Word", description: A word } }
                $defs: { Word: { type: string } }
      fail:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { $ref: "#/$defs/Word", title: Word } }
                $defs: { Word: { type: string } }
