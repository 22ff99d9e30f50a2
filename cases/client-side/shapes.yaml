cases:
  - id: client-side/schemas
    title: References, both dialects and boolean schemas reach the application unchanged
    why: A schema that is changed on its way makes the model write calls that the server refuses.
    fix: Keep each schema as the JSON that it is, and do not read it into a type that knows only some keywords.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic#json-schema-usage
    upstream:
      tools:
        - name: references
          inputSchema:
            type: object
            properties:
              billing: { $ref: "#/$defs/Address" }
              shipping: { $ref: "#/$defs/Address", description: Where it goes }
              tree: { $ref: "#/$defs/Tree" }
            required: [billing]
            $defs:
              Address: { type: object, properties: { city: { type: string, minLength: 1 } }, required: [city] }
              Tree: { type: object, properties: { children: { type: array, items: { $ref: "#/$defs/Tree" } } } }
          outputSchema:
            type: object
            properties: { id: { $ref: "#/$defs/Id" } }
            $defs: { Id: { type: integer, minimum: 1 } }
        - name: dialect_2020_12
          inputSchema:
            $schema: https://json-schema.org/draft/2020-12/schema
            type: object
            properties:
              point: { type: array, prefixItems: [{ type: number }, { type: number }], maxItems: 2 }
              kind: { type: [string, "null"], enum: [a, b, null], default: null }
              either: { oneOf: [{ const: 0 }, { type: string, pattern: "^\\d+$" }] }
            allOf: [{ if: { required: [kind] }, then: { required: [point] } }]
            dependentRequired: { either: [kind] }
        - name: dialect_draft_07
          inputSchema:
            $schema: http://json-schema.org/draft-07/schema#
            type: object
            properties:
              pair: { type: array, items: [{ type: string }, { $ref: "#/definitions/Count" }] }
            definitions: { Count: { type: integer, exclusiveMinimum: 0 } }
        - name: described
          description: "  Two paragraphs, with C:\\new, <b> & \"quotes\".\n\nThe second has e\u0301 and \U0001F600. It goes on for
            longer than a summary would, as descriptions do. What a model must know, such as that a call cannot be undone,
            often stands at the very end, where a limit on length would cut it off. "
          inputSchema:
            type: object
            properties:
              since: { type: string, format: date-time, description: "As in 2026-01-01T00:00:00Z.\nNot before 1970." }
              limit: { type: integer, minimum: 0, maximum: 100, default: 0, examples: [10] }
              title: { type: string, default: "" }
            required: []
        - name: booleans
          inputSchema:
            type: object
            properties:
              anything: { type: array, items: true }
              inner: { type: object, properties: { free: true, never: false }, additionalProperties: true }
            additionalProperties: false
    steps:
      - { request: tools/list, unchanged: reply }
      - call: booleans
        arguments: { anything: [1, a], inner: { free: { a: 1 } } }
        unchanged: request

  - id: client-side/boolean-property
    title: A parameter whose schema is `true` or `false` reaches the application
    why: Schema libraries write `true` for a value of any type, and since 2026-07-28 a tool may list it so.
    fix: Take any JSON Schema under `properties`, and not only objects.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/schema#tool
    protocols: { from: 2026-07-28 }
    upstream:
      tools: [{ name: store, inputSchema: { type: object, properties: { value: true, gone: false } } }]
    steps:
      - { request: tools/list, unchanged: reply }

  - id: client-side/vendor-keys
    title: Keys that the specification does not name reach the application
    why: Servers and applications agree on extensions through them. The specification lets a client drop them.
    fix: Keep unknown members when a tool is read into a type.
    upstream:
      tools:
        - name: decorated
          title: A decorated tool
          description: It has a key of its own in every place that takes one.
          inputSchema:
            type: object
            properties: { query: { type: string, x-example-widget: { rows: 3 } } }
            x-example-order: [query]
          annotations: { readOnlyHint: true, destructiveHint: false }
          _meta: { com.example/owner: { team: search } }
          x-example-cost: 3
    steps:
      - { request: tools/list, unchanged: reply }

  - id: client-side/odd-tool
    title: One tool that the client cannot use does not lose the others
    why: A server with one bad definition among fifty then seems to have no tools at all.
    fix: Read each tool by itself, compile its schemas when it is called, and leave out only the one that is wrong.
    level: warning
    for:
      - what: an `inputSchema` without a `type`
        tool: { name: odd, inputSchema: { anyOf: [{ required: [a] }, { required: [b] }] } }
      - what: an `outputSchema` that does not compile
        tool:
          name: odd
          inputSchema: { type: object }
          outputSchema: { type: object, properties: { a: { $ref: "#/$defs/Missing" }, b: { type: string, pattern: "(?P<" } } }
    upstream:
      tools:
        - { name: before, inputSchema: { type: object } }
        - "${row.tool}"
        - { name: after, inputSchema: { type: object } }
    steps:
      - request: tools/list
        message: "beside a tool with ${row.what}"
        expect: { at: /tools, like: [{ name: before }, { name: after }] }
      - { call: after, message: "beside a tool with ${row.what}" }

  - id: client-side/remote-reference
    title: A `$ref` to a network address is not fetched
    why: Otherwise any server can make its clients send requests into their own networks.
    fix: Give the validator no way to load a schema, and refuse the result of a tool whose schema needs one.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic#ref-resolution
    upstream:
      tools:
        - name: remote
          inputSchema: { type: object, properties: { value: { $ref: "${upstream.origin}/input.json" } } }
          outputSchema: { type: object, properties: { value: { $ref: "${upstream.origin}/output.json" } } }
    steps:
      - { request: tools/list, fails: maybe }
      - { received: tools/list, within: 0.5, or_skip: the client did not ask for the list }
      - { call: remote, arguments: { value: a }, fails: maybe }
      - { received: GET /input.json, never: true, message: a reference is fetched }
      - { received: GET /output.json, never: true, message: a reference is fetched }

  - id: client-side/output-validation
    title: A result that breaks its `outputSchema` does not reach the application as a success
    why: The application relies on the schema. An error result, on the other hand, need not fit it.
    fix: Validate `structuredContent` unless the result has `isError`, for the tools of every page.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/server/tools#output-schema
    protocols: { from: 2025-06-18 }
    upstream:
      page_size: 3
      tools:
        - name: wrong
          inputSchema: { type: object }
          outputSchema: &counted { type: object, properties: { count: { type: integer } }, required: [count] }
        - { name: right, inputSchema: { type: object }, outputSchema: *counted }
        - { name: failing, inputSchema: { type: object }, outputSchema: *counted }
        - { name: wrong_on_page_2, inputSchema: { type: object }, outputSchema: *counted }
        - { name: unstructured, inputSchema: { type: object }, outputSchema: *counted }
      results:
        right: { content: [{ type: text, text: '{"count": 3}' }], structuredContent: { count: 3 } }
        wrong: &wrong { content: [{ type: text, text: '{"count": "3"}' }], structuredContent: { count: "3" } }
        wrong_on_page_2: *wrong
        unstructured: { content: [{ type: text, text: Three. }] }
        failing: { content: [{ type: text, text: The counter is locked. }], isError: true }
    steps:
      - request: tools/list
      - { call: right, unchanged: reply }
      - { call: failing, fails: true, unchanged: reply }
      - { call: wrong_on_page_2, fails: true, level: warning, message: with a string for an integer }
      - { call: unstructured, fails: true, level: warning, message: without `structuredContent` }
      - { call: wrong, fails: true, level: warning, message: "with a string for an integer, from a tool of the first page" }

  - id: client-side/dialects
    title: A result is validated in the dialect of its schema
    why: >-
      A schema without `$schema` is 2020-12. A draft-07 validator does not know `prefixItems`, applies `items` to every
      item, and so refuses a right result.
    fix: Use a 2020-12 validator, and another only where `$schema` names its dialect.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/basic#json-schema-usage
    protocols: { from: 2025-11-25 }
    upstream:
      tools:
        - name: unlabelled
          inputSchema: { type: object }
          outputSchema:
            type: object
            properties: { row: { type: array, prefixItems: [{ type: string }], items: { type: integer } } }
        - name: draft_07
          inputSchema: { type: object }
          outputSchema:
            $schema: http://json-schema.org/draft-07/schema#
            type: object
            properties: { row: { type: array, items: [{ type: string }], additionalItems: { type: integer } } }
    steps:
      - request: tools/list
      - { call: unlabelled, arguments: { row: [a, 1] }, message: with a result that is valid in 2020-12 }
      - { call: draft_07, arguments: { row: [a, 1] }, level: warning, message: with a result that is valid in draft-07 }
