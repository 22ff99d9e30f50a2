cases:
  - id: client/free-form-object
    title: An object names its properties, or says that it allows others
    why: >-
      Some clients close an object that is silent on `additionalProperties`. One that names no property can then only
      be `{}`, and one that names them only in `required` or in a branch forbids its own members.
    fix:
      - { kind: free-form, text: "Set `additionalProperties` to the schema of the values, or name the properties." }
      - { kind: unlisted, text: Name every member in the object's own `properties` too. }
    shape:
      each: input
      check: objects-can-be-closed
    clients:
      - client: pydantic-ai
        kind: free-form
        not_at: &conditions /(not|if|then|else|contains)(/|$)
        effect: silent
        note: The model is told that the object must be empty.
        basis: run
        date: "2026-12-25"
      - client: pydantic-ai
        kind: unlisted
        not_at: *conditions
        effect: silent
        note: The model is told that this member is not allowed.
        basis: run
        date: "2026-12-31"
      - client: [ai-sdk, opencode]
        kind: unlisted
        at: ^/inputSchema$
        effect: silent
        note: The model is told that this argument is not allowed.
        basis: run
        date: "2026-12-31"
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { labels: { type: object, additionalProperties: { type: string } } }
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
      fail:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { labels: { type: object } }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { rows: { type: array, items: { type: object } } }
          finds: in `rows` that names no property
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { type: string } }
                allOf: [{ $ref: "#/$defs/Paging" }]
                $defs: { Paging: { type: object, properties: { page: { type: integer } } } }
          finds: names `page` outside `properties`
