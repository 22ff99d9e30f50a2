cases:
  - id: portable/pattern-syntax
    title: Patterns in input schemas use no look-around and no Unicode classes
    level: warning
    why: OpenAI checks each `pattern` and has refused both.
    fix: Use a plainer pattern, and check the rest in the handler.
    fix_in:
      zod:
        - beside: { required: [format], properties: { format: { const: email } } }
          text: "Pass a plain pattern, as in `z.email({ pattern: z.regexes.html5Email })`."
        - A check in `.refine()` does not show in the schema.
    shape:
      each: input-subschema
      must:
        properties:
          # Steps over escapes and character classes, then finds (?= (?! (?<= (?<! \p{ or \P{.
          pattern:
            not:
              type: string
              pattern: '^(?:\\[\s\S]|\[(?:\\[\s\S]|[^\]\\])*\]|[^\\\[])*\(\?<?[=!]|^(?:\\[\s\S]|[^\\])*\\[pP]\{'
      message: ${tool} has a pattern with look-around or a Unicode class in `${name}`
    clients:
      - client: ai-sdk
        when: { pattern: '\(\?<?[=!]' }
        effect: silent
        note: A pattern with look-around is removed.
        basis: run
        date: "2026-12-25"
      - client: openai
        when: { pattern: '\\[pP]\{' }
        effect: request
        note: The API answers 400 for `\p{..}`.
        basis: report
        date: "2026-09-09"
        source: https://github.com/BerriAI/litellm/pull/40485
      - client: openai
        effect: request
        note: The API answers 400 for look-around, by several reports; one later probe did not see it.
        basis: report
        date: "2026-09-10"
        source: https://github.com/cline/cline/pull/14019
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { code: { type: string, pattern: '^(?<area>[(?=])\(?=\\p{2}$' } }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { email: { type: string, pattern: '^(?!\.)\S+$' } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { word: { type: string, pattern: '^\p{L}+$' } } }
