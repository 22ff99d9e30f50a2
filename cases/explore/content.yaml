# These watch every result, whether a case, a probe or --call asked for it.
cases:
  - id: explore/media-type
    title: Content is of the type that its mimeType names
    why: >-
      A client hands the label on with the bytes. A model's API that finds PNG under image/jpeg refuses the request, and
      with it the rest of the conversation.
    fix: Take `mimeType` from the bytes that are sent, after any conversion, and not from a file name or a default.
    sources:
      - https://github.com/microsoft/playwright-mcp/issues/1219
    check: media-types
    examples:
      pass:
        - steps: [{ call: every_content }]
        - steps: &echo [{ call: echo, arguments: { value: a } }]
          results:
            echo: { content: [{ type: image, data: &png iVBORw0KGgoAAAANSUhEUg==, mimeType: image/png }] }
      fail:
        - steps: *echo
          finds: its bytes are PNG
          results:
            echo: { content: [{ type: image, data: *png, mimeType: image/jpeg }] }
        - steps: [{ request: resources/read, params: { uri: "faulty://a" } }]
          finds: the resource faulty://a
          replies:
            resources/read: { result: { contents: [{ uri: "faulty://a", blob: *png, mimeType: application/pdf }] } }

  - id: explore/result-size
    title: A result is small enough for clients to pass it on whole
    why: >-
      Past 40,000 characters Gemini CLI and Codex cut a result, and at about that size other clients move it to a file.
      The model then works from a part of the data, or from JSON that ends in the middle.
    fix: Give a page at a time with a cursor, take a limit with a small default, or return a link to a resource.
    sources:
      - https://www.npmjs.com/package/@google/gemini-cli/v/0.72.0
      - https://www.npmjs.com/package/@openai/codex/v/0.177.3
    level: warning
    check: result-size
    examples:
      pass:
        - steps: *echo
      fail:
        - { steps: *echo, faults: [huge-results], finds: more than 40000 characters }
