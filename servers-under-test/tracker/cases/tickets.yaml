# Each case works in a project of its own, `${unique}`, so none needs to clean up.
version: 1
cases:
  - id: tracker/priority
    for:
      - { priority: 0, fails: true, says: from 1 to 5 }
      - { priority: 1, fails: false, says: open }
      - { priority: 6, fails: true, says: from 1 to 5 }
    steps:
      - call: create_ticket
        arguments: { project: "${unique}", title: Printer jams, priority: "${row.priority}" }
        fails: "${row.fails}"
        expect: { at: /content/0/text, contains: "${row.says}" }

  - id: tracker/pages
    title: Pages are in order, and no ticket is on two of them
    steps:
      - parallel:
          - { call: create_ticket, arguments: { project: "${unique}", title: Later, priority: 5 } }
          - { call: create_ticket, arguments: { project: "${unique}", title: Now, priority: 1 } }
          - { call: create_ticket, arguments: { project: "${unique}", title: Soon, priority: 2 } }
      - call: list_tickets
        arguments: { project: "${unique}", limit: 2 }
        capture:
          next: { at: /content/0/text, json: /next }
          last: { at: /content/0/text, json: "$.tickets[-1].id", single: true }
        expect:
          - { at: /content/0/text, json: "$.tickets[*].priority", length: 2, sorted: ascending }
          - { at: /content/0/text, json: "$.tickets[*].id", unique: true }
      - call: list_tickets
        arguments: { project: "${unique}", limit: 2, cursor: "${next}" }
        expect:
          - { at: /content/0/text, json: "$.tickets[*].id", length: 1, not: { contains: "${last}" } }
          - { at: /content/0/text, json: /next, exists: false }

  - id: tracker/search
    for:
      - { word: printer, count: 2 }
      - { word: jams, count: 1 }
    setup:
      - { call: create_ticket, arguments: { project: "${unique}", title: The printer jams again } }
      - { call: create_ticket, arguments: { project: "${unique}", title: New printer } }
    steps:
      - call: search
        arguments: { project: "${unique}", word: "${row.word}" }
        within: 10
        expect:
          - { at: /content/0/text, json: /hits, length: "${row.count}" }
          - { at: /content/0/text, json: "$.hits[*].score", sorted: descending, every: { min: 0, max: 1 } }

  - id: tracker/comments-at-once
    steps:
      - &create
        call: create_ticket
        arguments: { project: "${unique}", title: Printer jams }
        capture: { ticket: { at: /content/0/text, json: /id } }
      - parallel:
          - { call: add_comment, arguments: { ticket_id: "${ticket}", text: first } }
          - { call: add_comment, arguments: { ticket_id: "${ticket}", text: second } }
      - call: get_ticket
        arguments: { ticket_id: "${ticket}" }
        expect: { at: /content/0/text, json: /comments, length: 2, like: [first, second] }

  - id: tracker/export
    steps:
      - *create
      - call: start_export
        arguments: { project: "${unique}" }
        capture: { job: { at: /content/0/text, json: /job } }
      - call: export_status
        arguments: { job: "${job}" }
        until: 3
        expect: { at: /content/0/text, json: "", equals: { state: done, rows: 1 } }

  - id: tracker/close-is-announced
    # On older revisions the SDK's server takes no subscriptions.
    protocols: { from: 2026-07-28 }
    steps:
      - *create
      - { call: close_ticket, arguments: { ticket_id: "${ticket}" } }
      - wait: notifications/resources/updated
        within: 2
        expect: { at: /uri, equals: "ticket://${ticket}" }
      - request: resources/read
        params: { uri: "ticket://${ticket}" }
        expect: { at: /contents/0/text, json: /state, equals: closed }

  - id: tracker/reindex
    title: A long call reports progress, and can be cancelled
    steps:
      - { call: reindex, arguments: { parts: 2 } }
      - { wait: notifications/progress, until: 3, expect: { like: { progress: 2, total: 2 } } }
      - { call: reindex, cancel_after: 0.2 }
      - { call: summary, arguments: { project: "${unique}" }, within: 10 }

  - id: tracker/summary
    steps:
      - *create
      - call: summary
        arguments: { project: "${unique}" }
        snapshot: { name: summary, at: /content/0/text, json: "", ignore: [/as_of] }

  - id: tracker/body-is-kept
    roundtrip:
      payloads: [backslashes, quotes, whitespace]
      steps:
        - <<: *create
          arguments: { project: "${unique}", title: Odd text, body: "${payload}" }
        - { call: get_ticket, arguments: { ticket_id: "${ticket}" } }
      at: /content/0/text
      json: /body

  - id: tracker/health
    requires: { transport: http }
    steps:
      - http: GET
        path: /health
        status: 200
        expect_headers: { content-type: { contains: json } }
        expect: { at: /status, equals: ok }

  - id: tracker/survives-a-restart
    steps:
      - *create
      - restart: true
      - call: get_ticket
        arguments: { ticket_id: "${ticket}" }
        expect: { at: /content/0/text, json: /title, equals: Printer jams }
