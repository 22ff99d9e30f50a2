cases:
  - id: client/reserved-parameter
    title: No parameter has a name that the client uses itself
    why: LangChain passes a tool's arguments to a Python function, beside arguments of its own.
    fix: Rename the parameter.
    shape:
      each: input
      must:
        properties:
          properties:
            properties: { self: false, config: false, runtime: false, run_manager: false }
      message: ${tool} has a parameter named `${key}`
    clients:
      - client: langchain
        at: /self$
        effect: call
        note: The agent's run ends with a `TypeError`.
        basis: run
        date: "2026-12-25"
      - client: langchain
        effect: silent
        note: The argument never reaches the server.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { settings: { type: object, properties: { config: { type: string } } } }
      fail:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { config: { type: string } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { runtime: { type: string } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { run_manager: { type: string } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { self: { type: string } }
