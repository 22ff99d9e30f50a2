# What a real client does with the server's tools. Each --through adds these cases once, with the client's name in the
# id: through/codex/tools. An example cannot name a client, so harness/tests/cli/through/ trips each of them.
cases:
  - id: through/server
    title: The client takes the server's tool list
    why: >-
      Many clients check the list as a whole, so one tool that they cannot read costs all of them. Some say nothing of
      it, and the model goes on without tools.
    fix:
      - kind: culprit
        text: Change the tool that is named. The client's output, or a `portable/` finding on that tool, says what it dislikes.
      - { kind: whole-list, text: "Offer fewer tools, on one page and under names that differ in more than punctuation." }
      - { kind: revision, text: "Also speak 2025-11-25, as the official SDKs do by default." }
    check: through-server

  - id: through/tools
    title: The model is offered each tool
    why: >-
      A client may drop a tool whose schema it cannot convert, keep only one of two with like names, read only the
      first page of the list, or ignore `list_changed`.
    fix: Give each tool a plain schema and a name that differs in more than punctuation, and list them all at once, on one page.
    check: through-tools

  - id: through/definitions
    title: The model gets each tool's name, description and schema
    why: >-
      A client rewrites a definition for its model API. What it leaves out the model cannot know, so it sends
      arguments that the server refuses.
    fix: Say in a short description what the model must know, and check the arguments in the server.
    level: warning
    check: through-definitions

  - id: through/calls
    title: A call with valid arguments reaches its tool
    why: A client may check the arguments with a validator of its own, or take two tools for one.
    fix: Rename the tool, or simplify the part of its schema that the client's answer names.
    check: through-calls

  - id: through/arguments
    title: The arguments reach the server as the model wrote them
    why: A client that reads numbers as doubles rounds large ones, and some clients add, drop or convert values.
    fix: Take identifiers and other long numbers as strings.
    level: warning
    check: through-arguments

  - id: through/results
    title: The result reaches the model
    why: >-
      A client chooses between the text and the structure of a result, cuts a long one, and may refuse one that it
      cannot check. A result that becomes an error fails; one that is changed, cut or empty warns.
    fix: Put the same data in a text block and in `structuredContent`, as a JSON object, and give long results in pages.
    check: through-results
