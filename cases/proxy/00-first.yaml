# This scenario runs first, on every revision, and shows which of them the proxy speaks.
# ci/checks/scenarios.py trips each scenario of this folder with a faulty proxy.
cases:
  - id: proxy/plain-call
    title: A tool is listed and called through the proxy
    why: Every other scenario builds on this. It runs on each revision, so the rules on messages see all of them.
    fix: Pass the arguments on as the JSON values that they are, and pass the whole result back.
    upstream:
      capabilities: { tools: {} }
      tools:
        - name: add_contact
          description: Add a contact.
          inputSchema:
            type: object
            properties: { name: { type: string }, address: { type: object }, notify: { type: boolean, default: true } }
            required: [name]
    steps:
      - { request: tools/list, unchanged: reply }
      - { call: add_contact, arguments: { name: Ada, address: { city: London } }, unchanged: [request, reply] }
