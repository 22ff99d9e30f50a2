# Calls as a busy client makes them: several at once, and some given up.
order: 10
cases:
  - id: explore/overlapping-calls
    title: Calls that overlap get their own answers, and lose no write
    why: >-
      A model asks for several calls in one turn, and its client sends them at once. A server that reads, waits and
      writes back then loses data, and reports success for all of it.
    fix: Hold a lock from reading to writing, and keep what belongs to one request out of shared variables.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic#requests
    check: overlapping-calls
    examples:
      pass:
        - { call: &notes [create_note, get_note, append_note], store: true }
      fail:
        - { call: *notes, store: true, faults: [loses-writes], finds: does not show all that they wrote }
        - { call: *notes, store: true, faults: [mixes-up-answers], finds: one another's answers }

  - id: explore/cancelled-call
    title: A cancelled call leaves the server alive
    why: Clients cancel a call whenever the user stops it or it takes too long. That must not cost every other tool.
    fix: Catch the cancellation in the handler, release what the call holds, and send no reply to it.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/cancellation
      - https://github.com/modelcontextprotocol/python-sdk/issues/1152
    check: cancelled-call
    examples:
      pass:
        - call: get
      fail:
        - { call: get, faults: [dies-on-cancelled-call], finds: ends the server }
