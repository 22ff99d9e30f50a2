cases:
  - id: portable/impossible-object
    title: No input schema requires a name that it forbids
    level: warning
    why: >-
      `additionalProperties: false` forbids each name that is not under `properties`, also one that is in
      `required` or that an `allOf` declares. No value is then valid, and whoever checks the arguments refuses
      every call that holds the object.
    fix: Add the name to `properties`, or take it out of `required`.
    sources:
      - https://json-schema.org/draft/2020-12/json-schema-core#section-10.3.2.3
    shape:
      each: input
      check: required-are-allowed
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties: { word: { type: string } }
                required: [word]
                additionalProperties: false
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {}, required: [word] }
        - tools:
            - name: lookup
              inputSchema:
                type: object
                patternProperties: { ^x-: { type: string } }
                required: [x-word]
                additionalProperties: false
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {}, required: [word], additionalProperties: false }
          finds: lookup can never be called
        - tools:
            - name: lookup
              inputSchema:
                type: object
                properties:
                  user:
                    type: object
                    properties: { name: { type: string } }
                    required: [name, id]
                    additionalProperties: false
          finds: in `user` that both requires and forbids `id`
