# Each payload goes up as an argument. The upstream's result has it too, whatever arrived, so each direction is judged by
# itself and two faults cannot cancel each other.
cases:
  - id: client-side/round-trip-text
    title: Text is unchanged on its way to the server and back
    why: A backslash or a character that is changed on the way ends up in a file, a query or an answer.
    fix: Write and read JSON once, in UTF-8, and never parse or tidy a string that is inside it.
    payloads: [backslashes, unicode, control, signs, editing, quotes, json, whitespace, lookalikes]
    upstream: &carrier
      tools: [{ name: carry, inputSchema: { type: object, properties: { value: { description: Any JSON value } } } }]
    setup: &list [{ request: tools/list }]
    steps: &there_and_back
      - upstream:
          rules:
            - method: tools/call
              result: &result
                content: [{ type: text, text: "${payload.text}" }]
                structuredContent: { value: "${payload}" }
      - &carry { call: carry, arguments: { value: "${payload}" }, unchanged: [request, reply] }

  - id: client-side/round-trip-structures
    title: Objects, arrays and empty values are unchanged on their way to the server and back
    why: >-
      An object that arrives as a string is refused, and a null that is dropped may leave an old value in place.
    fix: Treat arguments and `structuredContent` as opaque JSON. Leave out no null, and copy no object key by key.
    payloads: structures
    upstream: *carrier
    setup: *list
    steps: *there_and_back

  - id: client-side/round-trip-numbers
    title: Numbers are unchanged on their way to the server and back
    why: >-
      An id beyond 2^53 that is rounded names another record. JSON lets a program hold numbers as doubles, so a
      number that no double holds only warns.
    fix: Read numbers with a parser that keeps their digits, or pass the text of the message on.
    payloads: numbers
    upstream: *carrier
    setup: *list
    steps: *there_and_back

  - id: client-side/round-trip-large
    title: A megabyte is unchanged on its way to the server and back
    why: >-
      A long message comes in several pieces, which may be cut inside a character. Refusing it only warns.
    fix: Collect the bytes of a whole message before you decode them.
    payloads: large
    upstream: *carrier
    setup: *list
    steps: *there_and_back

  - id: client-side/round-trip-surrogates
    title: A lone surrogate is unchanged on its way to the server and back
    why: >-
      Text that was cut inside an emoji has one. JSON does not promise to carry it, so refusing it only warns.
    fix: Keep the escape, or answer with an error. Never leave the request without a reply.
    payloads: surrogates
    upstream: *carrier
    setup: *list
    steps: *there_and_back

  - id: client-side/round-trip-stream
    title: Text is unchanged when it comes back on an event stream
    why: A reader of events that cuts lines at U+2028, or decodes each chunk by itself, changes or loses the message.
    fix: Cut lines only at CR and LF, and decode UTF-8 across chunks.
    payloads: [unicode, control, whitespace, large]
    requires: { transport: http }
    upstream: *carrier
    setup: *list
    steps:
      - upstream: { rules: [{ method: tools/call, stream: plain, result: *result }] }
      - *carry
