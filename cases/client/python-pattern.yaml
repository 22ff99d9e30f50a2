cases:
  - id: client/python-pattern
    title: Patterns in output schemas compile in Python
    why: >-
      The Python SDK checks each result against its output schema, and reads patterns with `re`. That has neither
      JavaScript's named groups nor Unicode classes.
    fix: Leave the name out of a group, and write a range of characters in place of `\p{..}`.
    shape:
      each: output-subschema
      must:
        properties:
          # Steps over escapes and character classes, then finds (?<name>, \p{ or \P{.
          pattern:
            not:
              type: string
              pattern: '^(?:\\[\s\S]|\[(?:\\[\s\S]|[^\]\\])*\]|[^\\\[])*\(\?<[^=!]|^(?:\\[\s\S]|[^\\])*\\[pP]\{'
      message: Python cannot compile the pattern of `${name}` in the outputSchema of ${tool}
    clients:
      - client: [google-adk, langchain, openai-agents, pydantic-ai, strands]
        effect: call
        note: Each result is refused, since the schema cannot check it.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: &none { type: object, properties: {} }
              outputSchema: { type: object, properties: { year: { type: string, pattern: '^(\d{4})[(?<a]?$' } } }
          results: &empty { lookup: { content: [], structuredContent: {} } }
          steps: &steps [{ call: lookup }]
      fail:
        - tools:
            - name: lookup
              inputSchema: *none
              outputSchema: { type: object, properties: { year: { type: string, pattern: '^(?<year>\d{4})$' } } }
          results: *empty
          steps: *steps
        - tools:
            - name: lookup
              inputSchema: *none
              outputSchema: { type: object, properties: { word: { type: string, pattern: '^\p{L}+$' } } }
          results: *empty
          steps: *steps
