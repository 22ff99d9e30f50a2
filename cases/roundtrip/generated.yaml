# What generated calls find. The calls are made once; each case reports one sort of fault.
order: 10
cases:
  - id: roundtrip/callable
    title: Each tool that --call allows can be tested in full
    why: >-
      A tool that could not be called has not passed. With no valid arguments to send it is not judged; one that
      refuses every generated call, or outlasts its budget, warns.
    fix: >-
      Put a `default` or `examples` that work in the schema, which generated calls prefer, or write a case with
      arguments that the tool accepts.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#calling-tools
    check: generated-calls-accepted
    examples:
      pass:
        - call: echo
      fail:
        - call: open
          finds: refused every generated call
          tools:
            - name: open
              inputSchema: { type: object, properties: { path: { type: string } }, required: [path] }
          results:
            open: { content: [{ type: text, text: "No file {{/path}}" }], isError: true }

  - id: roundtrip/escaping
    title: Backslashes and other signs come back as they were sent
    why: >-
      A model copies what it reads. Shown four backslashes for one, it writes four back, and the SQL, path or regular
      expression that it was editing breaks. The same goes for `$$` and `%%` that are expanded on their way.
    fix: >-
      Let the JSON library do all escaping and unescaping, exactly once. Keep values out of replacement patterns, format
      strings and shell commands.
    sources:
      - https://github.com/supabase/mcp/issues/311
      - https://github.com/bitbonsai/mcpvault/issues/149
    check: payload-escaping
    examples:
      pass:
        - call: echo
        - { call: echo, faults: [fences-text] }
      fail:
        - { call: echo, faults: [encodes-twice], finds: encoded twice }
        - { call: echo, faults: [doubled-backslashes], finds: doubled }
        - { call: echo, faults: [corrupts-text-only], finds: doubled }
        - { call: echo, faults: [halved-backslashes], finds: halved }
        - { call: echo, faults: [interprets-escapes], finds: interpreted }
        - { call: echo, faults: [expands-dollars], finds: expanded }

  - id: roundtrip/characters
    title: Every character comes back
    why: >-
      Messages are UTF-8 and a JSON string can hold any character. A stream or a database in another encoding, or a
      C string, loses data with no error.
    fix: Use UTF-8 from end to end, and refuse what cannot be stored.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/transports
      - https://www.rfc-editor.org/rfc/rfc8259#section-8.1
    check: payload-characters
    examples:
      pass:
        - call: echo
        - { call: echo, faults: [refuses-nul] }
      fail:
        - { call: echo, faults: [wrong-code-page], finds: wrong code page }
        - { call: echo, faults: [replaces-characters], finds: characters replaced }
        - { call: echo, faults: [cuts-at-nul], finds: cut at NUL }

  - id: roundtrip/unchanged
    title: Values come back with no other change
    why: >-
      Trimming, normalising, rounding and the like may be what a tool is for, so they only warn. Where they are not,
      a model loses data without being told.
    fix: Give values back as they were sent, or accept this warning where the change is meant.
    sources:
      - https://www.rfc-editor.org/rfc/rfc8259#section-6
    check: payload-unchanged
    examples:
      pass:
        - call: echo_value
      fail:
        - { call: echo, faults: [trims], finds: trimmed }
        - { call: echo, faults: [parses-strings], finds: parsed as JSON }
        - { call: echo_value, faults: [rounds-numbers], finds: rounded }
        - { call: echo_value, faults: [drops-proto-key], finds: key dropped }

  - id: roundtrip/accepted
    title: A value that the schema allows is accepted
    why: >-
      A model knows only the schema. When a parameter takes a plain word and refuses another valid value, the model
      cannot tell what to send.
    fix: Accept the value, or state the limit in the inputSchema.
    sources:
      - https://github.com/blockscout/mcp-server/issues/224
    check: payload-accepted
    examples:
      pass:
        - call: echo_note
          tools: [{ name: echo_note, inputSchema: { type: object, properties: { note: { type: string } } } }]
          results:
            echo_note: { content: [{ type: text, text: "{{/note}}" }] }
      fail:
        - call: echo_note
          faults: [refuses-json-strings]
          finds: like an array
          tools:
            - name: echo_note
              inputSchema: { type: object, properties: { note: { anyOf: [{ type: string }, { type: "null" }] } } }
        - { call: echo, faults: [refuses-nul], finds: is refused }

  - id: roundtrip/survives
    title: No valid value hangs or ends the server
    why: A value that a model may send at any time must not cost the user the whole server.
    fix: Catch the failure and answer with `isError`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#error-handling
    check: payload-survived
    examples:
      pass:
        - call: echo
      fail:
        - { call: echo, faults: [dies-on-nul], finds: NUL }
        - { call: echo, faults: [crash-on-call], finds: ends the server }

  - id: roundtrip/every-revision
    title: Calls that work on one revision work on the others
    why: >-
      A client picks one of the revisions that a server offers. If every call is refused there, the server is of no use
      to that client, however well it serves others.
    fix: Serve calls on each revision that is offered, or stop offering the one that does not work.
    sources:
      - https://modelcontextprotocol.io/specification/2026-07-28/basic/versioning
    check: calls-on-every-revision
    examples:
      pass:
        - { call: echo, protocol: &both [2026-07-28, 2025-11-25] }
      fail:
        - { call: echo, protocol: *both, faults: [refuses-modern-calls], finds: refused on 2026-07-28 }
        - { call: echo, protocol: *both, faults: [fails-legacy-calls], finds: refused on 2025-11-25 }
