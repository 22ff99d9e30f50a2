# This scenario runs first, on every revision, and shows which of them the client speaks.
# ci/checks/scenarios.py trips each scenario of this folder with a faulty client.
cases:
  - id: client-side/plain-call
    title: A tool is listed and called
    why: Every other scenario builds on this. It runs on each revision, so the rules on messages see all of them.
    fix: Pass the arguments on as the JSON values that they are, and give the application the whole result.
    upstream:
      capabilities: { tools: {} }
      tools:
        - name: add_contact
          description: Add a contact.
          inputSchema:
            type: object
            properties:
              name: { type: string }
              age: { type: integer }
              address: { type: object, properties: { city: { type: string } } }
              tags: { type: array, items: { type: string } }
            required: [name]
      results:
        add_contact: { content: [{ type: text, text: Added. }] }
    steps:
      - { request: tools/list, unchanged: reply }
      - call: add_contact
        arguments: { name: Ada, age: 36, address: { city: London }, tags: [a, b] }
        unchanged: [request, reply]
