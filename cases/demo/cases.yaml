# What `mcp-conform demo` runs on both of its servers, beside the built-in suite.
cases:
  - id: demo/echo-keeps-backslashes
    roundtrip:
      payloads: [backslashes]
      steps:
        - call: echo
          arguments: { value: "${payload}" }
      at: /structuredContent/value

  - id: demo/old-callers-still-work
    fix: Keep taking the old name beside the new one.
    drift:
      before:
        - name: count_words
          inputSchema:
            type: object
            properties: { text: { type: string } }
            required: [text]
