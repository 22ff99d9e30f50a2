cases:
  - id: client/unmarked-error
    title: The text of an error says that the call failed
    why: >-
      OpenAI's APIs have no place for `isError`, so many clients pass on only the text. The model then takes a failure
      for a success, unless the words tell it otherwise. The rule knows only English words.
    fix: 'Start the text with "Error:".'
    check: errors-say-so
    clients:
      - client: [ai-sdk, codex-functions, copilot, langchain, openai-agents, opencode, strands]
        effect: silent
        note: The model gets the text, and no sign that the call failed.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools: &tools [{ name: pay, inputSchema: { type: object, properties: {} } }]
          steps: &steps [{ call: pay, fails: true }]
          results:
            pay: { isError: true, content: [{ type: text, text: "Error: the balance is 12 EUR." }] }
      fail:
        - tools: *tools
          steps: *steps
          results:
            pay: { isError: true, content: [{ type: text, text: The balance is 12 EUR. }] }
