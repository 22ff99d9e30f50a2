cases:
  - id: portable/ref-cycle
    title: Input schemas are not recursive
    level: warning
    why: >-
      A reference that leads to a cycle cannot be inlined away, so clients that stumble on `$ref` keep
      stumbling.
    fix: Spell out as many levels as callers need, or take a flat list of nodes that name their parents.
    shape:
      each: input
      check: no-references
      with: { cyclic: true }
    clients:
      - client: langchain
        when: { not: { pattern: "^#(/|$)" } }
        effect: server
        note: It follows only a JSON Pointer, so the agent's run ends before its first request.
        basis: run
        date: "2026-12-31"
      - client: [codex, langchain]
        effect: silent
        note: Below the first levels, the model is told that any value will do.
        basis: run
        date: "2026-12-25"
      - client: claude-desktop
        kind: value
        effect: call
        note: Cowork sends the argument as a JSON string, not as an object.
        basis: report
        date: "2026-07-26"
        source: https://github.com/anthropics/claude-code/issues/81477
      - client: gemini
        effect: request
        note: Some recursive schemas work, and others end in an error about depth.
        basis: disputed
        date: "2025-08-05"
        source: https://github.com/google-gemini/gemini-cli/pull/5609
      - client: gemini-cli
        effect: request
        note: Some recursive schemas work, and others end in an error about depth.
        basis: disputed
        date: "2025-08-05"
        source: https://github.com/google-gemini/gemini-cli/pull/5609
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { user: { $ref: "#/$defs/User" } }
                $defs: { User: { type: object } }
      fail:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { tree: { $ref: "#/$defs/Node" } }
                $defs: { Node: { type: object, properties: { next: { $ref: "#/$defs/Node" } } } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { tree: { $ref: "#node" } }
                $defs: { Node: { $anchor: node, type: object, properties: { next: { $ref: "#node" } } } }
