# What calls do to the things that a server keeps. Each finding is repeated on new things.
order: 10
cases:
  - id: explore/removed-items
    title: A removed item is gone, and no other is
    why: A model that still sees an item removes it again, or tells the user that it is there.
    fix: Remove the item from every list, index and cache, or say in the description that it is kept.
    sources:
      - https://schemathesis.readthedocs.io/en/stable/reference/checks/
    level: warning
    check: removed-items
    examples:
      pass:
        - { call: &notes ["*_note", "*_notes"], store: true }
      fail:
        - { call: *notes, store: true, faults: [lists-removed], finds: still shows an item }
        - { call: *notes, store: true, faults: [finds-removed], finds: search_notes still shows an item }
        - { call: *notes, store: true, faults: [removes-neighbour], finds: no longer shows another }

  - id: explore/partial-updates
    title: An update changes what it is sent, and nothing else
    why: A model sends only the field that it means to change. Any other that is reset is the user's data, lost with no error.
    fix: Leave a field as it is when the call does not have it, or say in the description that the item is replaced.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#tool
    level: warning
    check: partial-updates
    examples:
      pass:
        - { call: *notes, store: true }
      fail:
        - { call: *notes, store: true, faults: [update-resets-body], finds: changes `body` }
        - { call: *notes, store: true, faults: [update-is-lost], finds: still shows the old }

  - id: explore/pages
    title: The pages of a list hold each item once
    why: A model that reads every page believes that it has seen everything.
    fix: Start each page right after the last item of the one before, in an order that has no ties.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/utilities/pagination
    level: warning
    check: pages
    examples:
      pass:
        - { call: *notes, store: true }
      fail:
        - { call: *notes, store: true, faults: [pages-skip], finds: leave out an item }
        - { call: *notes, store: true, faults: [pages-repeat], finds: on two pages }

  - id: explore/filters
    title: A filter leaves out what does not match
    why: A model takes all that a filtered list holds for a match, and may go on to change or remove it.
    fix: Apply the parameter, or take it out of the inputSchema.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/server/tools#tool
    level: warning
    check: filters
    examples:
      pass:
        - { call: *notes, store: true }
      fail:
        - { call: *notes, store: true, faults: [ignores-filter], finds: does not match `colour` }

  - id: explore/read-only-hint
    title: A tool with readOnlyHint changes nothing
    why: Clients run such a tool without asking the user.
    fix: Move the change to another tool, or drop the hint.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/schema#toolannotations
    level: warning
    check: read-only-hint
    examples:
      pass:
        - { call: *notes, store: true }
      fail:
        - { call: *notes, store: true, faults: [search-changes-notes], finds: "search_notes has `readOnlyHint: true`" }

  - id: explore/idempotent-hint
    title: A tool with idempotentHint does no more when it is called again
    why: A client may repeat such a call when it has lost the answer.
    fix: Make the second call change nothing, or drop the hint.
    sources:
      - https://modelcontextprotocol.io/specification/2025-11-25/schema#toolannotations
    level: warning
    check: idempotent-hint
    examples:
      pass:
        - { call: *notes, store: true }
      fail:
        - { call: *notes, store: true, faults: [update-appends], finds: the same call again }
