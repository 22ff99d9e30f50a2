# A tool's handler against its schema. Each finding is repeated beside a near twin that succeeds.
order: 10
cases:
  - id: explore/optional-parameters
    title: A parameter that is not required can be left out
    why: A model leaves out what the schema calls optional, and then cannot tell from the schema why the call fails.
    fix: List the parameter under `required`, or give it a default in the handler.
    sources:
      - https://github.com/gradio-app/gradio/issues/13670
    level: warning
    check: optional-parameters
    examples:
      pass:
        - { call: &notes ["*_note", "*_notes"], store: true }
      fail:
        - { call: *notes, store: true, faults: [needs-optional], finds: does not list as required }

  - id: explore/declared-values
    title: Every value that the schema declares is accepted
    why: >-
      A model picks among enum values, defaults, examples, union branches and bounds. One that the handler refuses
      fails a call that the schema invited, and one that it stores as another is wrong with no error.
    fix: Accept and keep the value, or take it out of the inputSchema.
    sources:
      - https://github.com/JSONbored/metagraphed/issues/10118
    level: warning
    check: declared-values
    examples:
      pass:
        - { call: *notes, store: true }
      fail:
        - { call: *notes, store: true, faults: [refuses-enum-value], finds: refuses the listed value }

  - id: explore/undeclared-limits
    title: A limit on a number or a list is stated in the schema
    why: A model knows only what the definition says, and finds a hidden limit by failing.
    fix: State the limit as `maximum` or `maxItems`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#tool
    level: warning
    check: undeclared-limits
    examples:
      pass:
        - { call: *notes, store: true }
      fail:
        - { call: *notes, store: true, faults: [hidden-limit], finds: has a limit on `limit` }

  - id: explore/no-matches
    title: A query that matches nothing gets an empty result
    why: A model takes an error for a broken tool or a wrong call, and tries again, where the answer is that there is nothing.
    fix: Answer with an empty list, or with words that say so, and without `isError`.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#error-handling
    level: warning
    check: no-matches
    examples:
      pass:
        - { call: *notes, store: true }
      fail:
        - { call: *notes, store: true, faults: [refuses-no-matches], finds: matches nothing }
