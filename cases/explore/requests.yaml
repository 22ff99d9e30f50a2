# Requests that go beyond the usual ones. They call no listed tool, and are sent only when --call is given.
order: 60
cases:
  - id: explore/request-in-pieces
    title: A large request arrives, wherever it is cut on its way
    why: >-
      Pipes and networks deliver a long message in several reads, which may end inside a character. A server that loses
      or garbles a part works in every test with short arguments, and fails on the first real document.
    fix: Collect bytes until the message is whole, with no small limit, and only then decode it.
    sources:
      - https://github.com/microsoft/agent-governance-toolkit/pull/3482
    check: request-in-pieces
    examples:
      pass:
        - call: get
        - { call: get, transport: http }
        - { call: get, transport: sse }
      fail:
        - { call: get, faults: [drops-long-lines], finds: 80 kB }
        - { call: get, faults: [parses-each-read], finds: parse error }
        - { call: get, faults: [decodes-each-read], finds: A character is replaced }

  - id: explore/template-decoding
    title: A variable of a resource template is percent-decoded
    why: >-
      A client writes `road map` into a URI as `road%20map`. A server that does not decode that finds nothing whose name
      has a space or an accent.
    fix: Percent-decode each variable once, after the URI has been matched to the template.
    sources:
      - https://www.rfc-editor.org/rfc/rfc6570#section-3.2.1
      - https://github.com/ag2ai/ag2/issues/3249
    level: warning
    check: template-decoding
    examples:
      pass:
        - { call: get_note, store: true }
        - { call: get_note, store: true, capabilities: &no-completions { tools: {}, resources: {} } }
      fail:
        - { call: get_note, store: true, faults: [keeps-percent-escapes], finds: Shopping%20list }
        - call: get_note
          store: true
          capabilities: *no-completions
          faults: [keeps-percent-escapes]
          finds: comes back as it is
