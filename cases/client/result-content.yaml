cases:
  - id: client/result-content
    title: Results hold only content that the client passes on
    why: Every client passes text on to the model. Other content is dropped by some, and the result then arrives empty.
    fix: Say what matters in a text block too, such as a link's address or what an image shows.
    shape:
      each: result
      check: only-text
    clients:
      - client: langchain
        kind: [audio, link]
        effect: call
        note: The agent's run ends with an exception.
        basis: run
        date: "2026-12-25"
      - client: copilot
        effect: silent
        note: The block never reaches the model.
        basis: run
        date: "2026-12-25"
      - client: opencode
        kind: [audio, link, blob]
        effect: silent
        note: The block never reaches the model.
        basis: run
        date: "2026-12-25"
      - client: strands
        kind: [audio, link, blob, pdf]
        effect: silent
        note: The block never reaches the model.
        basis: run
        date: "2026-12-25"
      - client: [claude-code, qwen-code]
        kind: [audio, blob, pdf]
        effect: silent
        note: The model gets a remark in place of the data.
        basis: run
        date: "2026-12-25"
      - client: [codex-functions, gemini-cli, pydantic-ai]
        kind: audio
        effect: silent
        note: The model gets a remark in place of the audio.
        basis: run
        date: "2026-12-25"
      - client: [ai-sdk, openai-agents]
        kind: [audio, blob, pdf]
        effect: silent
        note: The model gets the data as Base64 in a text.
        basis: run
        date: "2026-12-25"
      - client: codex-functions
        kind: [blob, pdf]
        effect: silent
        note: The model gets the data as Base64 in a text.
        basis: run
        date: "2026-12-25"
      - client: google-adk
        kind: [image, audio, blob, pdf]
        effect: silent
        note: The model gets the data as Base64 inside JSON.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools: [{ name: lookup, inputSchema: { type: object, properties: {} } }]
          results:
            lookup:
              content: [{ type: resource, resource: { uri: "file:///notice.txt", text: The library opens at nine. } }]
          steps: [{ call: lookup }]
      fail:
        - tools: [{ name: lookup, inputSchema: { type: object, properties: {} } }]
          results:
            lookup:
              content: [{ type: image, mimeType: image/png, data: iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg== }]
          steps: [{ call: lookup }]
        - tools: [{ name: lookup, inputSchema: { type: object, properties: {} } }]
          results:
            lookup:
              content: [{ type: audio, mimeType: audio/wav, data: UklGRgQAAABXQVZF }]
          steps: [{ call: lookup }]
        - tools: [{ name: lookup, inputSchema: { type: object, properties: {} } }]
          results:
            lookup:
              content: [{ type: resource_link, name: notice, uri: "file:///notice.txt" }]
          steps: [{ call: lookup }]
        - tools: [{ name: lookup, inputSchema: { type: object, properties: {} } }]
          results:
            lookup:
              content: [{ type: resource, resource: { uri: "file:///notice.pdf", mimeType: application/pdf, blob: JVBERi0xLjcK } }]
          steps: [{ call: lookup }]
