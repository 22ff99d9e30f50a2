cases:
  - id: portable/output-ref
    title: Output schemas spell out their fields, with no $ref
    level: warning
    why: Clients compile an output schema before they call the tool, and some have failed on references in it.
    fix: Inline the definition. `mcp-conform fix -- COMMAND` prints the result.
    fix_in:
      pydantic: >-
        Declare the field as `Annotated[User, WithJsonSchema(User.model_json_schema())]`, at each level of
        nesting.
      zod: Remove `.meta({ id })` from the nested schema. With Zod 3, build a new `z.object()` for each use.
      schemars: Put `#[schemars(inline)]` on the nested type.
    shape:
      each: output
      check: no-references
    clients:
      - client: gemini-cli
        fixed: lenient since 2025-11-20
        effect: server
        note: An output schema that did not compile lost all the server's tools.
        basis: report
        date: "2025-11-18"
        source: https://github.com/google-gemini/gemini-cli/issues/13326
    examples:
      pass:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema: { type: object, properties: { user: { type: object } } }
      fail:
        - tools:
            - name: lookup
              inputSchema: { type: object, properties: {} }
              outputSchema:
                type: object
                properties: { user: { $ref: "#/$defs/User" } }
                $defs: { User: { type: object } }
