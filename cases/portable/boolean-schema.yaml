cases:
  - id: portable/boolean-schema
    title: No property's schema is a bare true or false
    why: Clients expect an object for each property, and one that is not can cost them the whole tool list.
    fix:
      - when: &anything { const: true }
        text: Give the property a real type. An empty schema loads everywhere, but some clients call it a string.
      - when: { const: false }
        text: Leave the property out, and refuse it in the handler.
    fix_in:
      schemars:
        when: *anything
        text: Replace `serde_json::Value` with a concrete type, such as `serde_json::Map<String, Value>`.
    shape:
      each: property
      check: property-is-object
    clients:
      - client: opencode
        at: ^/inputSchema/properties/[^/]*$
        effect: server
        note: >-
          `tools/list` fails, so every tool vanishes.
        basis: run
        date: "2026-12-25"
      - client: gemini-cli
        at: ^/[^/]+/properties/[^/]*$
        effect: server
        note: >-
          `tools/list` fails, so every tool vanishes.
        basis: run
        date: "2026-12-25"
      - client: [codex, codex-functions]
        at: ^/inputSchema/
        effect: silent
        note: The model is told that the value is a string.
        basis: run
        date: "2026-12-25"
      - client: strands
        at: ^/inputSchema(/properties/[^/]*)+$
        effect: silent
        note: The model is told that the value is a string.
        basis: run
        date: "2026-12-25"
      - client: copilot
        at: ^/inputSchema/
        when: { const: false }
        effect: silent
        note: The model is told that any value will do.
        basis: run
        date: "2026-12-25"
      - client: ts-sdk-1
        at: ^/[^/]+/properties/[^/]*$
        effect: server
        note: >-
          `tools/list` fails, so every tool vanishes.
        basis: run
        date: "2026-12-25"
        source: https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.29.0/src
      - client: claude-code
        at: ^/[^/]+/properties/[^/]*$
        fixed: by 2.1.358, which was run
        effect: server
        note: Every tool vanished, while the server still showed as connected.
        basis: report
        date: "2026-09-08"
        source: https://github.com/anthropics/claude-code/issues/92900
      - client: claude-desktop
        at: ^/[^/]+/properties/[^/]*$
        effect: server
        note: None of the server's tools load.
        basis: report
        date: "2026-07-31"
        source: https://github.com/anthropics/claude-code/issues/82949
      - client: openai-strict
        at: ^/inputSchema/
        effect: request
        note: Strict mode does not support boolean schemas.
        basis: source
        date: "2026-08-21"
        source: https://github.com/openai/openai-node/blob/7b7d6ca71130d37ec09792c50056b47861f2eccf/src/lib/transform.ts
      - client: gemini
        at: ^/inputSchema/
        effect: request
        note: The API answers 400.
        basis: report
        date: "2026-09-08"
        source: https://github.com/github/copilot-cli/issues/4623
    examples:
      pass:
        - tools:
            - name: save_settings
              inputSchema:
                type: object
                properties: { settings: { type: object, properties: { theme: { type: string } } } }
                required: [settings]
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { properties: { type: object, additionalProperties: true } } }
      fail:
        - tools:
            - name: save_settings
              inputSchema: { type: object, properties: { settings: true }, required: [settings] }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: { user: { type: object, properties: { secret: false } } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { value: true } }
