cases:
  - id: client/undeclared-required
    title: Every required name is a declared property
    why: OpenAI's strict mode closes each object, so a name that is only in `required` could never be sent.
    fix: Add the name to `properties`, or take it out of `required`.
    shape:
      each: input-subschema
      when: { type: object, anyOf: [{ required: [type] }, { required: [properties] }] }
      check: required-are-declared
    clients:
      - client: openai-strict
        effect: request
        note: Strict mode refuses the schema.
        basis: source
        date: "2026-08-21"
        source: https://github.com/openai/openai-node/blob/7b7d6ca71130d37ec09792c50056b47861f2eccf/src/lib/transform.ts
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { type: string } }
                required: [word]
      fail:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { type: string } }
                required: [word, language]
