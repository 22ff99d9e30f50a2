cases:
  - id: client/prefixed-name
    title: Tool names fit 63 characters behind a client's prefix
    why: >-
      These clients put a word of their own and the server's name in front. The lengths here are for a server name of
      six letters. Names past 57 characters fall under `portable/long-tool-name`.
    fix: Keep the name within 50 characters.
    shape:
      each: tool
      must:
        properties: { name: { not: { type: string, pattern: "^[A-Za-z0-9_-]{51,57}$" } } }
      message: the tool name ${value} is longer than 50 characters
    clients:
      - client: qwen-code
        effect: silent
        note: The end of the name is replaced.
        basis: run
        date: "2026-12-25"
      - client: gemini-cli
        when: { minLength: 53 }
        effect: silent
        note: The middle of the name is cut.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools:
            - name: a_term_that_goes_on_and_on_that_goes_on_and_on_tha
              description: Gives the first.
              inputSchema: { type: object, properties: {} }
      fail:
        - tools:
            - name: a_caption_that_goes_on_and_on_that_goes_on_and_on_t
              description: Gives the first.
              inputSchema: { type: object, properties: {} }
        - tools:
            - name: a_motto_that_goes_on_and_on_that_goes_on_and_on_thatx
              description: Gives the first.
              inputSchema: { type: object, properties: {} }
