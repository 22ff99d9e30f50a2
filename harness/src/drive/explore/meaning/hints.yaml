# What the words in a tool's definition usually mean. No entry names a server or a tool.

# A verb anywhere in a tool's name gives its role.
verbs:
  remove: [delete, remove, drop, destroy, erase, forget, del, rm, unlink, discard, unregister, unset, evict]
  clear: [clear, purge, reset, wipe, truncate, flush, prune, cleanup, kill, terminate, shutdown, revoke, nuke]
  retire: [archive, close, cancel, rename, move, protect, lock, disable, deactivate, trash, stop, finish, complete]
  create: [create, new, make, write, save, store, put, upload, import, copy, clone, duplicate, upsert, init, remember]
  add: [add, append, insert, attach, register, enqueue, submit, send]
  update: [update, edit, patch, modify, set, change, replace, assign, mark, toggle, adjust, increment]
  list: [list, ls, browse]
  search: [search, find, query, lookup, grep, recall, filter]
  read: [get, read, show, describe, view, fetch, retrieve, inspect, cat, export, peek, load]
# These are nouns as often as verbs, so they count only where there is no other.
weak_verbs:
  add: [post, book, log, record, schedule, place, reserve, file, push, publish, comment, tag, link, start, begin, open]
# These count only as the first word of a description, as in "Files a leave request".
described_verbs:
  add: [record, log, book, file, post, define, reserve, schedule, place, enrol, enroll, raise, request, provision]
  read: [return, summarize, summarise, display, look]

words:
  # Left out when a name is read for its nouns.
  filler: [a, an, the, all, one, my, this, that, each, multiple, many, batch, bulk, single, existing, given, specific,
    available, current, mcp, tool, api, manage, manager, new, it, its, is, be, up]
  # What follows one of these in a name is not what the tool is about.
  preposition: [to, from, in, into, on, of, for, by, with, at, near, after, before, below, between, or, and, as]
  any_noun: [item, entry, record, object, resource, value, data, key, element]
  id: [id, uuid, guid, key, slug, handle, ref, reference, identifier, pk, sku, uid, pid, arn]
  # An id only beside a noun, as in `issue_number`.
  serial: [number, num, no, code, token]
  name: [name, username, alias, namespace]
  path: [path, filepath, filename, pathname, file, dir, directory, folder, cwd]
  folder: [dir, directory, folder, cwd, repo, repository, root]
  # Says which of two things of one kind is meant.
  side: [source, src, target, destination, dest, dst, from, to, parent, child, base, other, old, new, output, input,
    depend, on, blocked, by, first, second]
  passage: [old, find, search, query, q, keyword, term, needle, anchor, pattern, contain, phrase, original, substring,
    prefix]
  content: [content, text, body, value, data, description, note, message]
  cursor: [cursor, continuation, after, token, next]
  offset: [offset, skip]
  # These say where a page starts, and how long it is, only in a tool that lists.
  start_of_page: [start, from]
  length_of_page: [n, rows, num]
  page_size: [limit, size, per, max, count, first, top, take]
  position: [index, idx, position, pos, row, col, column, line, n, nth, number, num, no, item, entry, slot]
  # A number under such a name says how much to do, and 2^53 of anything would never end.
  amount: [count, limit, size, length, depth, width, height, step, time, repeat, max, top, head, tail, lines, pages,
    iteration, retry, duration, timeout, delay, wait, sleep, interval, second, sec, ms, millisecond, minute, byte, pid,
    port, result, rows, cols, columns, n, num, cell, digit, round, sample, copy, level, precision, exponent, power]
  # Text that is run.
  code: [command, cmd, script, code, shell, program, argv, args]
  # A choice or switch that widens what a call touches.
  everything: [all, any, every, everything, "*", force, recursive, cascade, purge, global, wildcard, regex, glob]
  # A switch that keeps a call from having its usual effect.
  no_effect: [dry, preview, simulate, validate, check, archived, hidden, private, draft, deleted, secret]
  # A parameter that shapes a list and picks nothing.
  presentation: [sort, order, direction, format, include, show, field, view, mode, group, detail, verbose, expand,
    output, exclude, not, case, exact, match, with, language, locale, unit, timezone]
  lower_bound: [min, since, after, from, start]
  upper_bound: [max, until, before, to, end]
  # A reader that keeps what is gone, or counts calls.
  history: [history, audit, log, trash, activity, event, change, changelog, deleted, archived, archive, revision,
    version, stat, statistic, metric, usage, recent, undo, journal]
  # A reader that shows only a part of each text.
  summary: [outline, summary, preview, info, overview, head, tail]
  # A reader that writes another notation, with escapes of its own.
  rendering: [export, render, xml, html, csv, markdown, diff, yaml, ical, ics, vcard, latex, sql, dump, encode]
  # A field that may change on its own, or whenever its item is touched.
  volatile: [at, time, timestamp, updated, modified, accessed, last, version, revision, rev, etag, view, views, read,
    reads, hit, access, request, elapsed, uptime, seq, sequence, now, took, age, trace, cursor, call, seen, viewed]
  # A field of an item that a writer may want back, to prove that it saw the latest state.
  proof: [hash, etag, version, revision, rev, checksum, sha]
  # A field that follows from others, or whose values come in a set order.
  derived: [status, state, stage, position, order, rank, index, total, end, duration, column, phase]
  # A choice that is likely to be the default.
  usual: [other, none, default, unknown, normal, general, medium, auto, standard, misc, uncategorized]
  # An object that holds the fields to change, and is no field itself.
  changes: [change, patch, update, field, data, attribute, property, input, value, setting, param]
  # An enum that picks what a tool does.
  action: [action, operation, op, command, method, mode, verb]
  # A number that says how long to wait.
  waiting: [timeout, delay, wait, sleep, duration, second, sec, ms, millisecond, minute, interval, time]
  # A number that is only kept, so that a large one is no work.
  quantity: [price, amount, quantity, qty, cost, total, value, score, point, stock, balance, cent, weight, estimate]
  # A limit that counts something other than items.
  not_items: [char, character, byte, length, line, token, depth, cell]

phrases:
  # In a description of a tool.
  keeps_removed: [soft, archiv, trash, restor, recycle, deactivat, tombstone, as deleted, marks, recover, undo, eventual]
  replaces_whole: [replace, overwrit, omitted, reset, entire, whole, not given, not provided, not sent, cleared]
  keeps_the_rest: [kept, keep, unchanged, only, left as, left alone, stay, untouched, preserv, partial]
  removes_contents: [and its, and all, and every, and their, together with, along with, with all, including, cascad]
  finds_similar: [semantic, similar, fuzzy, relevan, nearest, vector, embedding, closest, rank, boost]
  narrows: [only, filter, restrict, limit to]
  is_sought: [look for, search, to find, part of, contain, substring, to match]
  takes_a_pattern: [regex, regular expr, pattern, glob, syntax, expression]
  picks_by_chance: [random, sample, shuffl]
  tidies: [normali, canonical, cleaned, local time, wall]
  trims: [trim, strip]
  collapses_space: [collaps, runs of white, runs of space, one space, single space, one line, single line]
  folds_case: [lower, upper, ignoring case, insensitive]
  # In a refusal.
  about_state: [already, transition, current, conflict, insufficient, not enough, stock, balance, available, locked,
    closed, permission, forbidden, unauthori, not configured, not enabled, disabled, state, only has, exist, empty,
    overlap, cannot be changed, rate limit, quota, index, taken, mismatch]
  about_credentials: [unauthori, unauthenticated, authentication, not authenticated, credential, api key, api_key, apikey,
    access token, invalid token, log in, logged in, sign in, signed in]
  about_absence: [no such, not found, not_found, not find, "n't find", not exist, "n't exist"]
  about_no_matches: [no match, no result, nothing match, nothing found, matching, matches, matched, " match "]
  about_support: [unsupported, not supported, not implemented, unknown, unrecogni, unhandled, "400", "422", "500"]
  about_crash: [keyerror, typeerror, indexerror, attributeerror, zerodivision, traceback, nonetype, undefined, panic,
    internal error, internal server error, list index, cannot read prop, is not a function, nullpointer, empty sequence,
    has no attribute, no such column]
  about_order: [past, future, before, after, earlier, later, ago]
  about_pattern: [regex, regular expr, unterminated, nothing to repeat, bad escape, unbalanced, bad character range,
    unclosed, "missing )", multiple repeat]
  about_whole_numbers: [integer, whole number, "int()"]
  about_form: [syntax, parse, malformed, must be, must contain, must start, expected, invalid, not valid, not a valid]
  about_limit: [at most, maximum, max, between, exceed, less than, too large, too many, too long, too big, too high,
    "<=", limit, no more than, up to, or less, or fewer, greater than, more than, out of range, overflow,
    at least, minimum, too small, too low, positive]

# The extension of a new file, by what a parameter or its tool says. The first that fits is tried first.
extensions:
  - { says: [workbook, excel, spreadsheet], extension: xlsx }
  - { says: [word document, docx], extension: docx }
  - { says: [presentation, powerpoint, slide], extension: pptx }
  - { says: [csv], extension: csv }
  - { says: [pdf], extension: pdf }
  - { says: [image, picture, screenshot], extension: png }
  - { says: [markdown, vault, note], extension: md }
  - { says: [notebook], extension: ipynb }
  - { says: [sqlite, database], extension: db }
  - { says: [json], extension: json }
  - { says: [yaml], extension: yaml }

# A parameter that takes SQL gets each of these. `{new}` is a new name, `{table}` a table that was made with one, and
# `{text}` a marker or payload.
statements:
  - { role: read, noun: text, sql: "SELECT '{text}' AS v" }
  - { role: create, noun: table, sql: "CREATE TABLE {new} (v TEXT)" }
  - { role: add, noun: row, sql: "INSERT INTO {table} (v) VALUES ('{text}')" }
  - { role: list, noun: row, sql: "SELECT v FROM {table}" }
  - { role: remove, noun: table, sql: "DROP TABLE {table}" }

# Values for parameters that take a certain form. A hint fits by `formats`, by what the parameter's description `says`,
# or by its `names`; with `about`, only if the tool's name or description has one of those words. `{}` is a marker.
# An `address` gets these values and no other, since any other could name a real host.
# A tool that writes also gets each `fragile` value, which must not come back as `spoilt` describes.
# `edges` are valid in one of the `formats`, and easily forgotten.
values:
  - address: true
    formats: [uri, url, iri, uri-reference]
    names: [url, uri, link, href, endpoint, webhook, website, homepage]
    values: ["https://example.invalid/{}", "http://example.invalid/{}"]
    fragile:
      - { name: a URL with doubled slashes, send: "https://example.invalid/{}//end", spoilt: 'https:/e|q/end' }
      - { name: a URL with escapes, send: "https://example.invalid/{}?a=b%26c&d=e", spoilt: 'b&c|%2526|&amp;d' }
      - { name: a URL with capitals, send: "https://example.invalid/{}/MiXed", spoilt: q/mixed }
  - address: true
    formats: [email, idn-email]
    names: [email, mail, cc, bcc]
    says: [email address, e-mail address]
    values: ["{}@example.invalid"]
    fragile: [{ name: an address with a plus sign, send: "{}+tag@example.invalid", spoilt: 'q(?: tag)?@' }]
  - address: true
    formats: [hostname, idn-hostname]
    names: [host, hostname, domain, server]
    values: [example.invalid]
  - { address: true, formats: [cidrv4], names: [cidr, subnet], values: [192.0.2.0/24] }
  - address: true
    formats: [ipv4, ipv6]
    names: [ip]
    says: [ip address, ip to]
    values: [192.0.2.1, "2001:db8::1"]
  - address: true
    names: [phone, tel, mobile]
    values: ["+12025550143", "202-555-0143"]
    fragile: [{ name: a number with a leading zero, send: "02079460143", spoilt: '\b2079460143' }]
  - { names: [timezone, tz], says: [iana, time zone], values: [Europe/London, UTC, Asia/Tokyo] }
  - { says: [cron], names: [cron], values: ["5 4 1 1 *"] }
  - { names: [cell, at], about: [cell, sheet, workbook], says: [top-left], values: [A1, H2, B2] }
  - { names: [range], about: [cell, sheet, workbook, row, column, sparkline], values: ["A1:B2", A1, "A1:A2"] }
  - { says: ["hh:mm"], names: [time], values: ["14:30", "2031-03-04T14:30:00Z", "14:30:00"] }
  - formats: [date, date-time]
    names: [end, until, to, before, checkout]
    about: [date, time, event, booking, calendar]
    only_by_name: true
    values: ["2031-03-05", "2031-03-05T15:30:00Z", "2031-03-05 15:30"]
    fragile: [{ name: a time with a zone, send: "2031-03-05T15:30:00+05:30", spoilt: '15:30(?::00(?:\.0+)?)?(?:Z|\+00:00|"|$)' }]
  - formats: [date, date-time]
    names: [date, datetime, timestamp, due, deadline, since, when, birthday, day, expire, checkin]
    says: [iso 8601, iso8601, yyyy-mm-dd, rfc 3339]
    values: ["2031-03-04", "2031-03-04T14:30:00Z", "2031-03-04 14:30", 1930401000]
    edges: ["2032-02-29", "1965-03-04", "2031-03-04T14:30:00+05:30", "2031-03-04T14:30:00.125Z", "1965-03-04T14:30:00Z"]
    fragile: [{ name: a time with a zone, send: "2031-03-04T14:30:00+05:30", spoilt: '14:30(?::00(?:\.0+)?)?(?:Z|\+00:00|"|$)' }]
  - names: [start, from, after, at]
    about: [date, time, event, booking, calendar]
    values: ["2031-03-04", "2031-03-04T14:30:00Z", "2031-03-04 14:30"]
    fragile: [{ name: a time with a zone, send: "2031-03-04T14:30:00+05:30", spoilt: '14:30(?::00(?:\.0+)?)?(?:Z|\+00:00|"|$)' }]
  - { names: [month], values: ["2031-03", 3] }
  - { names: [year], values: [2031] }
  - { names: [duration, ttl], values: [1, 1s, PT1S] }
  - { names: [timeout, delay, wait, sleep, second, sec, interval, ms], values: [1, 0] }
  - { names: [expression, expr, equation], values: ["1 + 2", "x + 1"] }
  - { names: [formula], values: ["=1+2", "1 + 2"] }
  - { names: [column, col], about: [cell, sheet, workbook], values: [A] }
  - { names: [color, colour, fill], values: ["#336699", "336699", red] }
  - { names: [font], values: [Arial, 12] }
  - { says: [semver, semantic version], names: [version], values: [1.2.3] }
  - { says: [jwt], names: [jwt], values: [eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.YQ] }
  - { says: [base64], names: [base64], values: [YWJj] }
  - { says: [json string, json text, json-encoded, valid json], names: [json], values: ['{"a": "{}"}'] }
  - { says: [jsonpath], names: [jsonpath], values: [$.a] }
  - { says: [number string, digits], values: ["79927398713", "12"] }
  - { names: [to, target], says: [target unit], about: [unit], values: [km, kilometer] }
  - { names: [unit, from], says: [source unit], about: [unit], values: [m, meter] }
  - { names: [base, radix], says: [source base, target base], values: [10, 16] }
  - { names: [currency], values: [USD, EUR] }
  - { names: [country], values: [GB, United Kingdom] }
  - { names: [city, location], values: ["{}", London] }
  - { names: [language, lang, locale], values: [en, en-GB, python] }
  - { names: [latitude, lat], values: [51.5] }
  - { names: [longitude, lon, lng], values: [-0.1] }
  - names: [isbn]
    values: ["9780000000002"]
    fragile: [{ name: a number with a leading zero, send: "0123456789", spoilt: '\b123456789' }]
  - { names: [encoding, charset], values: [utf-8] }
  - { names: [mime, mimetype], values: [text/plain] }
  - { names: [flag], about: [regex, regular], values: [i] }
  - { names: [password, passphrase], values: [Example-only-4711] }
  - { names: [revision, commit, rev, target], about: [commit, branch], reads_only: true, values: [HEAD, main] }
  - { names: [end, stop, last], values: [1, 2] }
  - { names: [start, begin, index, idx, position, pos], values: [0, 1] }
  - { names: [max, maximum], values: [10] }
  - { names: [rows, cols, columns], values: [3] }
