# For each built-in scenario of `client` and `proxy`, a fault that trips it, or a list of them.
# `ci/check scenarios` runs them.
#
#   fault    the second argument of driver.py or proxy.py
#   says     a part of the finding's message
#   status   if not `failed`
#   over     `http`, if the upstream is not to be reached over stdio
#   revision the upstream's revision, if not 2025-11-25
#   timeout  the seconds to wait for a request, where the fault is that none is answered
#   during   for a case that only watches, the scenario in which the fault shows

client-side/plain-call: { fault: sends-objects-as-strings, says: /arguments/address }
client-side/list-changed: { fault: ignores-changes, says: is still listed }
client-side/change-during-list: { fault: keeps-overtaken-list, status: warned, says: is still listed }
client-side/subscribed-change: { fault: ignores-changes, revision: 2026-07-28, says: is still listed }
client-side/cache-expired: { fault: ignores-ttl, revision: 2026-07-28, status: warned, says: is still listed }
client-side/restart: { fault: keeps-list-over-restart, status: warned, says: is still listed }
client-side/call-after-change: { fault: calls-on-old-list, status: warned, says: with the new arguments }
client-side/changed-output: { fault: keeps-validators, says: with the new arguments }
client-side/failed-refresh: { fault: empties-list-on-error, says: while the list fails }
client-side/server-exit: { fault: never-reconnects, revision: 2026-07-28, status: warned, says: after the server has exited }
client-side/resubscribe: { fault: subscribes-once, revision: 2026-07-28, says: after the restart }

client-side/session-expired: { fault: never-reconnects, over: http, says: ended the session }
client-side/event-framing: { fault: keeps-last-data-line, over: http, says: two `data` lines }
client-side/resumed-stream:
  - { fault: parses-empty-events, over: http, says: after an event without data }
  - { fault: never-resumes, over: http, status: warned, says: closed before its reply }
client-side/header-parameters: { fault: omits-parameter-headers, over: http, revision: 2026-07-28, says: mcp-param-count }
client-side/invalid-header-tool: { fault: keeps-invalid-headers, over: http, revision: 2026-07-28, says: bad_name }
client-side/header-mismatch: { fault: ignores-header-mismatch, over: http, revision: 2026-07-28, status: warned, says: after -32020 }

client-side/messages: { fault: logs-to-server, says: not JSON }
client-side/params: { fault: sends-null-cursor, says: /params/cursor }
client-side/ids: { fault: reuses-ids, says: the id of an earlier one }
client-side/handshake: { fault: omits-initialized, says: is never sent }
client-side/request-meta: { fault: omits-capabilities, revision: 2026-07-28, says: clientCapabilities }
client-side/capabilities:
  - { fault: asks-for-prompts, says: without `prompts` }
  - { fault: announces-roots, says: roots.listChanged }
client-side/cursors: { fault: decodes-cursors, during: pages, says: none that the upstream gave out }
client-side/cancellations: { fault: cancels-by-string, during: cancellation, says: never sent }
client-side/responses: { fault: answers-notifications, during: interleaving, says: answers no open request }
client-side/http-headers: { fault: accepts-only-json, over: http, says: text/event-stream }
client-side/http-mirrors: { fault: omits-name-header, over: http, revision: 2026-07-28, says: mcp-name }
client-side/http-session: { fault: posts-alone-have-session, over: http, says: Mcp-Session-Id }
client-side/http-session-end: { fault: never-deletes, over: http, status: warned, says: without a DELETE }
client-side/http-retry: { fault: resumes-at-once, over: http, during: resumed-stream, says: before its `retry` }

client-side/empty-page: { fault: stops-at-empty-page, says: is missing }
client-side/pages: { fault: reads-one-page, says: is missing }
client-side/empty-cursor: { fault: stops-at-empty-cursor, revision: 2026-07-28, says: is missing }
client-side/results: { fault: drops-is-error, says: should fail }
client-side/newer-content: { fault: drops-audio, says: /content }
client-side/structured-values: { fault: wraps-values, revision: 2026-07-28, says: the call of `list` }
client-side/errors:
  - { fault: replaces-error-codes, says: 4029 arrives as -32001 }
  - { fault: repeats-failed-calls, status: warned, says: may run twice }
client-side/resources: { fault: caches-by-path, revision: 2026-07-28, says: never reached }
client-side/prompts: { fault: parses-arguments, says: /arguments/name }
client-side/interleaving: { fault: takes-first-message, says: after two notifications }
client-side/stray-reply: { fault: ignores-ids, says: /content/0/text }
client-side/ping: { fault: ignores-pings, says: for a ping }
client-side/unknown-request: { fault: ignores-unknown-requests, says: an unknown method }
client-side/batch: { fault: ignores-batches, revision: 2025-03-26, says: in a batch }
client-side/crash-in-call: { fault: waits-for-the-dead, timeout: 2, says: no reply }
client-side/cancellation: { fault: never-cancels, status: warned, says: after the timeout }

client-side/round-trip-text: { fault: normalizes-text, says: /structuredContent/value }
client-side/round-trip-structures: { fault: drops-nulls, says: is dropped }
client-side/round-trip-numbers: { fault: rounds-numbers, status: warned, says: rounded }
client-side/round-trip-stream: { fault: decodes-as-latin-1, over: http, says: /content/0/text }
client-side/round-trip-large: { fault: cuts-long-text, says: /content/0/text }
client-side/round-trip-surrogates: { fault: replaces-surrogates, status: warned, says: /content/0/text }

client-side/schemas:
  - { fault: drops-definitions, says: arrives broken }
  - { fault: cuts-descriptions, says: /properties/since/description }
client-side/boolean-property: { fault: drops-boolean-schemas, revision: 2026-07-28, says: store }
client-side/vendor-keys: { fault: drops-vendor-keys, status: warned, says: x-example-cost }
client-side/odd-tool: { fault: refuses-odd-lists, status: warned, says: beside a tool with }
client-side/remote-reference: { fault: fetches-references, says: a reference is fetched }
client-side/output-validation:
  - { fault: never-validates, status: warned, says: with a string for an integer }
  - { fault: validates-only-if-present, status: warned, says: without `structuredContent` }
client-side/dialects: { fault: assumes-draft-07, says: valid in 2020-12 }

client-side/unknown-version: { fault: takes-any-version, status: warned, says: the version 2023-01-01 }
client-side/fallback: { fault: falls-back-on-one-code, says: got no `initialize` }
client-side/version-retry: { fault: gives-up-on-versions, status: warned, says: after -32022 }
client-side/result-type: { fault: ignores-result-type, revision: 2026-07-28, says: an unknown `resultType` }
client-side/request-state: { fault: trims-state, revision: 2026-07-28, says: in the second round }
client-side/retry-not-cached: { fault: caches-second-rounds, revision: 2026-07-28, says: when it is read again }

proxy/plain-call:
  - { fault: calls-twice, says: more than once }
  - { fault: shares-private-results, revision: 2026-07-28, says: cacheScope }
proxy/results: { fault: drops-is-error, says: should fail }
proxy/newer-content: { fault: drops-audio, says: /content }
proxy/request-meta: { fault: drops-trace, status: warned, says: traceparent }
proxy/structured-values: { fault: wraps-values, revision: 2026-07-28, says: /structuredContent }
proxy/errors: { fault: replaces-error-codes, says: 4029 arrives as -32001 }
proxy/resources:
  - { fault: drops-blobs, says: blob }
  - { fault: empties-resources, says: /resources/0 }
proxy/prompts: { fault: parses-arguments, says: /arguments/name }
proxy/overlapping-calls: { fault: answers-in-order, says: /content/0/text }
proxy/ids: { fault: drops-falsy-ids, timeout: 2, says: under the id 0 }
proxy/progress:
  - { fault: renames-progress-token, says: another token }
  - { fault: delays-progress, says: after the reply }
  - { fault: drops-progress, status: warned, says: does not arrive }
proxy/cancellation: { fault: never-cancels, status: warned, says: has cancelled its call }
proxy/ping: { fault: ignores-pings, says: for a ping }
proxy/questions: { fault: drops-roots, status: warned, says: has declared `roots` }
proxy/elicitation: { fault: drops-required, says: /requestedSchema/required }
proxy/input-responses: { fault: drops-answers, revision: 2026-07-28, says: in the second round }
proxy/notifications: { fault: drops-logs, status: warned, says: notifications/message }
proxy/crash-in-call: { fault: waits-for-the-dead, timeout: 2, says: no reply }
proxy/request-state: { fault: trims-state, revision: 2026-07-28, says: in the second round }
proxy/schemas: { fault: drops-output-schemas, says: outputSchema }
proxy/vendor-keys: { fault: drops-vendor-keys, status: warned, says: x-example-cost }
proxy/empty-page: { fault: stops-at-empty-page, says: is missing }
proxy/pages: { fault: reads-one-page, says: is missing }
proxy/odd-tool: { fault: refuses-odd-lists, status: warned, says: beside a tool }
proxy/list-changed: { fault: keeps-first-list, says: is still listed }
proxy/change-during-list: { fault: keeps-first-list, status: warned, says: is still listed }
proxy/change-announced: { fault: ignores-changes, status: warned, says: list_changed }
proxy/remote-reference: { fault: fetches-references, says: a reference is fetched }
proxy/only-messages: { fault: prints-a-banner, says: not JSON }
proxy/envelopes: { fault: drops-jsonrpc, says: jsonrpc }
proxy/message-ids: { fault: answers-lists-by-string, says: id }
proxy/round-trip-text: { fault: doubles-backslashes, says: /arguments/value }
proxy/round-trip-structures: { fault: drops-nulls, says: is dropped }
proxy/round-trip-numbers: { fault: rounds-numbers, says: rounded }
proxy/round-trip-stream: { fault: decodes-as-latin-1, over: http, says: /content/0/text }
proxy/round-trip-large: { fault: cuts-long-text, says: /content/0/text }
proxy/round-trip-surrogates: { fault: replaces-surrogates, says: /content/0/text }
