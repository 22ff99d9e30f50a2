cases:
  - id: proxy/schemas
    title: References, both dialects and boolean schemas come out as they went in
    why: >-
      A schema that takes other values than the upstream's fails, and the finding shows such a value. One that is only
      written in another way warns.
    fix: Keep each schema as the JSON that it is, and do not rebuild it from a type.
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
      - { call: booleans, arguments: { anything: [1, a], inner: { free: { a: 1 } } }, unchanged: request }

  - id: proxy/vendor-keys
    title: Annotations, `_meta` and keys that the specification does not name come out as they went in
    why: Clients ask for approval by the annotations, and extensions live in the other keys. Dropping one warns.
    fix: Keep unknown members when a message is read into a type.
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
      results:
        decorated: { content: [{ type: text, text: Done., x-example-style: bold }], x-example-cost: 3 }
    steps:
      - { request: tools/list, unchanged: reply }
      - { call: decorated, unchanged: reply }

  - id: proxy/pages
    title: The tools of every page come out
    why: A proxy may pass the pages on or join them, but a page that it does not read is lost to all its clients.
    fix: Pass `cursor` and `nextCursor` on unchanged, or read the whole list.
    upstream:
      page_size: 2
      cursors: [" a+b/C= %20&d ", "007"]
      tools:
        - { name: one, inputSchema: { type: object } }
        - { name: two, inputSchema: { type: object } }
        - { name: three, inputSchema: { type: object } }
        - { name: One, inputSchema: { type: object } }
        - { name: five, inputSchema: { type: object } }
    steps:
      - { request: tools/list, unchanged: reply }
      - call: five

  - id: proxy/empty-page
    title: A page without tools does not end the list
    why: The server chooses the size of each page, and one that filters its list may have an empty one.
    fix: Go on while there is a `nextCursor`, whatever the page holds.
    sources: https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/pagination
    upstream:
      tools: [&one { name: one, inputSchema: { type: object } }, &last { name: last, inputSchema: { type: object } }]
      rules:
        - { method: tools/list, params: { cursor: gap }, result: { tools: [], nextCursor: rest } }
        - { method: tools/list, params: { cursor: rest }, result: { tools: [*last] } }
        - { method: tools/list, result: { tools: [*one], nextCursor: gap } }
    steps:
      - { request: tools/list, unchanged: reply }

  - id: proxy/odd-tool
    title: One tool with a bad definition does not lose the others
    why: The clients behind the proxy might have coped with it.
    fix: Read each tool by itself, and leave out only the one that is wrong.
    level: warning
    upstream:
      tools:
        - { name: before, inputSchema: { type: object } }
        - { name: odd, inputSchema: { anyOf: [{ required: [a] }, { required: [b] }] } }
        - { name: after, inputSchema: { type: object } }
    steps:
      - request: tools/list
        message: beside a tool whose `inputSchema` has no `type`
        expect: { at: /tools, like: [{ name: before }, { name: after }] }

  - id: proxy/list-changed
    title: After the upstream's list has changed, the new one comes out
    why: A proxy that keeps its first list shows its clients a schema that the server has withdrawn.
    fix: Fetch the list again when the change is announced, or when its `ttlMs` has run out.
    upstream: &changing
      tools:
        - &upgrade { name: upgrade, inputSchema: { type: object } }
        - { name: weather, inputSchema: { type: object, properties: { city: { type: string } }, required: [city] } }
        - { name: retired, inputSchema: { type: object } }
      after:
        upgrade:
          tools:
            - *upgrade
            - { name: weather, inputSchema: { type: object, properties: { place: { type: string } }, required: [place] } }
            - { name: forecast, inputSchema: { type: object } }
    steps:
      - call: upgrade
      - { request: tools/list, until: 3, unchanged: reply, message: after the change }
      - { call: weather, arguments: { place: Oslo }, unchanged: [request, reply], message: with the new arguments }
      - { call: forecast, message: for the new tool }

  - id: proxy/change-during-list
    title: A list that a change has overtaken is not kept
    why: The announcement can come while the old list is on its way. Caching that reply loses the announcement.
    fix: Count the announcements, and keep a list only if none came since it was asked for.
    level: warning
    protocols: { to: 2025-11-25 }
    upstream:
      tools: [*upgrade]
      rules:
        - method: tools/list
          times: 1
          sends: [{ jsonrpc: "2.0", method: notifications/tools/list_changed }]
          delay: 0.1
          result: { tools: [*upgrade, { name: retired, inputSchema: { type: object } }] }
    steps:
      - request: tools/list
      - { request: tools/list, until: 2, unchanged: reply, message: after a change during the first list }

  - id: proxy/change-announced
    title: The announcement of a list change is passed on
    why: Clients keep their list until they hear of a change.
    fix: Declare `tools.listChanged` where the upstream does, and pass `notifications/tools/list_changed` on.
    level: warning
    upstream: *changing
    steps:
      - call: upgrade
      - { wait: notifications/tools/list_changed, within: 3 }

  - id: proxy/remote-reference
    title: A `$ref` to a network address is not fetched
    why: Otherwise any upstream can make the proxy send requests into its own network.
    fix: Give the validator no way to load a schema.
    sources: https://modelcontextprotocol.io/specification/2026-07-28/basic#ref-resolution
    upstream:
      tools:
        - name: remote
          inputSchema: { type: object, properties: { value: { $ref: "${upstream.origin}/schema.json" } } }
          outputSchema: { type: object, properties: { value: { $ref: "${upstream.origin}/schema.json" } } }
    steps:
      - { received: tools/list, or_skip: the proxy did not ask for the list }
      - { call: remote, arguments: { value: a }, fails: maybe }
      - { received: GET /schema.json, never: true, message: a reference is fetched }
