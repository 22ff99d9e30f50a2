cases:
  - id: portable/type-list
    title: Input schemas give one type, not a list
    level: warning
    why: Gemini's schema type holds one `type`, and Cursor refuses valid values for a list of them.
    fix:
      - when: &nullable { contains: { const: "null" } }
        text: >-
          Leave "null" out, and leave an optional parameter out of `required`. Only OpenAI's strict mode wants null
          instead.
      - when: { anyOf: [{ minItems: 3 }, { minItems: 2, not: *nullable }] }
        text: For a value of several types, use `anyOf` with a type in each branch.
      - when: { maxItems: 1 }
        text: Write the one type without a list.
    fix_in:
      zod:
        when: *nullable
        text: Use `.optional()` in place of `.nullable()`.
      schemars:
        when: *nullable
        text: >-
          On an `Option<T>` field, put `#[serde(default, skip_serializing_if = "Option::is_none")]` and
          `#[schemars(with = "T")]`.
    shape:
      each: input-subschema
      must:
        properties: { type: { not: { type: array } } }
      message: ${tool} gives the list of types ${value} in `${name}`
    clients:
      - client: gemini-cli
        when: { minItems: 2, maxItems: 2, contains: { const: "null" } }
        effect: silent
        note: One type and null become that type with `nullable`, which JSON Schema does not have.
        basis: run
        date: "2026-12-25"
      - client: gemini
        effect: request
        note: The API answers 400, also after clients split the list and leave `items` behind.
        basis: report
        date: "2026-09-09"
        source: https://github.com/anomalyco/opencode/issues/48073
      - client: cursor
        when: { contains: { const: "null" } }
        effect: call
        note: Valid values are refused before the call is sent.
        basis: report
        date: "2025-11-13"
        source: https://github.com/cursor/cursor/issues/3778
      - client: vscode
        when: { minItems: 3, contains: { const: "null" } }
        effect: silent
        note: For Gemini models, null is dropped from the list.
        basis: source
        date: "2026-03-29"
        source: https://github.com/microsoft/vscode-copilot-chat/blob/31acd00a86424e2ee6e980e54919cf31fbf88030/src/extension/tools/common/toolSchemaNormalizer.ts
    examples:
      pass:
        - tools:
            - name: export_columns
              inputSchema: { type: object, properties: { columns: { type: array, items: { type: string } } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { type: { type: string, enum: [a, b] } } }
      fail:
        - tools:
            - name: export_columns
              inputSchema:
                type: object
                properties: { columns: { type: [array, "null"], items: { type: string } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { id: { type: [string, number, "null"] } } }
