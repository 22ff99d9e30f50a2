cases:
  - id: client/free-form-object
    title: An object that names no property says that it allows others
    why: >-
      Pydantic AI closes every object that is silent on `additionalProperties`. One that names no property can then
      only be `{}`.
    fix: Set `additionalProperties` to the schema of the values, or name the properties.
    shape:
      each: input-property
      when:
        type: object
        required: [type]
        properties: { type: { const: object }, properties: { maxProperties: 0 } }
      must:
        not: { not: { required: [additionalProperties] } }
      message: ${tool} takes an object in `${name}` that names no property, and has no `additionalProperties`
    clients:
      - client: pydantic-ai
        effect: silent
        note: The model is told that the object must be empty.
        basis: run
        date: "2026-12-25"
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { labels: { type: object, additionalProperties: { type: string } } }
      fail:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { labels: { type: object } }
