cases:
  - id: portable/empty-object
    title: Every map among the parameters can hold something
    level: warning
    why: >-
      An object that names no property and allows no other can only be `{}`. That is what becomes of a map when
      something adds `additionalProperties: false` to every object. A client that follows the schema can then
      send nothing in it. A parameter with `properties: {}` and no description passes, since APIs mark a choice so.
    fix: >-
      For a map, set `additionalProperties` to the schema of its values, or take a list of names and values. If
      it is meant to be empty, add `maxProperties: 0`.
    sources:
      - https://json-schema.org/draft/2020-12/json-schema-core#section-10.3.2.3
    shape:
      each: input
      check: maps-have-room
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {}, additionalProperties: false }
        - tools:
            - name: send
              inputSchema:
                type: object
                properties:
                  headers: { type: object, additionalProperties: { type: string } }
                  extras: { type: object, patternProperties: { ^x-: { type: string } }, additionalProperties: false }
                  reserved: { type: object, additionalProperties: false, maxProperties: 0 }
                  size: { description: A size or none, anyOf: [{ type: integer }, &bare { type: object, properties: {}, additionalProperties: false }] }
                  marker: *bare
                  joined: { type: object, allOf: [{ properties: { a: { type: string } } }], unevaluatedProperties: false }
      fail:
        - tools:
            - name: send
              inputSchema: { type: object, properties: { labels: { type: object, unevaluatedProperties: false } } }
        - tools:
            - name: send
              inputSchema: { type: object, properties: { labels: { type: object, additionalProperties: { not: {} } } } }
        - tools:
            - name: send
              inputSchema:
                type: object
                properties:
                  headers: { type: object, propertyNames: { type: string }, additionalProperties: false }
          finds: in `headers` that can only be empty
        - tools:
            - name: send
              inputSchema:
                type: object
                properties:
                  rows: { type: array, items: { type: object, additionalProperties: false } }
        - tools:
            - name: send
              inputSchema:
                type: object
                properties:
                  labels: { type: object, description: Any labels, properties: {}, additionalProperties: false }
        - tools:
            - name: send
              inputSchema:
                type: object
                properties:
                  rows: { type: array, description: The rows to add, items: *bare }
