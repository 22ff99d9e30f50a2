<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite id="0" name="mcp-conform: faulty 1.0.0" package="testsuite/mcp-conform: faulty 1.0.0" tests="4" errors="0" failures="4" hostname="localhost" timestamp="2026-01-01T00:00:00Z" skipped="0" time="0"><testcase name="portable/draft-07" time="0" classname="portable"><failure type="label" message="define_word labels its inputSchema as 2020-12, which the specification allows"><![CDATA[error[portable/draft-07]: define_word labels its inputSchema as 2020-12, which the specification allows
  --> tools/list, define_word, /inputSchema/$schema
   |
   |   "$schema": "https://json-schema.org/draft/2020-12/schema"
   |   ^^^^^^ a Draft-07 validator refuses this label
   |
   = in short: hurts gemini and draft-07. Run, and unhurt: ai-sdk, claude-code, codex, codex-functions, copilot, gemini-cli, google-adk, langchain, openai-agents, opencode, pydantic-ai, qwen-code and strands. To test only for your own clients, name them, as in --profile ai-sdk.
   = breaks: gemini: every request fails. The field is unknown, and an unknown field fails the request. (read in its source, 2026-08-21)
   = breaks: draft-07: the tool is lost. The validator does not know the label and cannot compile the schema. (read in a report, 2025-10-11)
   = used to break: vscode: the tool is lost. The tool was left out, with a message about `$dynamicRef`. (read in a report, 2025-06-12; since fixed: in its validator, vscode-json-languageservice 5.6.3)
   = SDK: this is the default in TypeScript SDK 2 and rmcp (Rust); on such a server your code is not the cause
   = to accept: --accept-sdk portable/draft-07
   = why: The specification allows JSON Schema 2020-12 and makes it the default. Many clients still read every schema as Draft-07: they refuse a newer label, and pass over newer keywords or misread them.
   = fix: Leave `$schema` out. `mcp-conform fix -- mcp-conform serve faulty --script server.yaml` prints the result. Do not add a Draft-07 label, which breaks other clients.
   = Zod: Add `.meta({ $schema: undefined })` to the root object.
   = schemars: Generate with `SchemaSettings::default().with(|s| s.meta_schema = None)`.
   = rerun: mcp-conform run portable/draft-07 --exact --seed 0 -- mcp-conform serve faulty --script server.yaml
]]></failure></testcase><testcase name="portable/no-ref" time="0" classname="portable"><failure type="value" message="create_user takes `user` through a $ref"><![CDATA[error[portable/no-ref]: create_user takes `user` through a $ref
  --> tools/list, create_user, /inputSchema/properties/user/$ref
   |
   |   "user": {"$ref":"#/$defs/User"}
   |   ^^^^^^ some clients send this argument as a JSON string
   |
   = in short: hurts claude-desktop. Run, and unhurt: ai-sdk, claude-code, codex, codex-functions, copilot, gemini-cli, google-adk, langchain, openai-agents, opencode, pydantic-ai, qwen-code and strands. To test only for your own clients, name them, as in --profile ai-sdk.
   = breaks: claude-desktop: calls fail. Cowork sends the argument as a JSON string, not as an object. (read in a report, 2026-07-26)
   = used to break: gemini: every request fails. `$ref` was an unknown field. (read in a report, 2025-04-28; since fixed: the Vertex documentation now lists `$ref`)
   = used to break: claude-code: calls fail. 2.1.7 sent the argument as a JSON string. (read in a report, 2026-01-15; since fixed: by 2.1.358, which was run)
   = why: The specification allows `$ref`, but a client that does not resolve it cannot see the type of the argument.
   = fix: Inline the definition. `mcp-conform fix -- mcp-conform serve faulty --script server.yaml` prints the result.
   = Pydantic: Declare the field as `Annotated[User, WithJsonSchema(User.model_json_schema())]`, at each level of nesting.
   = Zod: Remove `.meta({ id })` from the nested schema. With Zod 3, build a new `z.object()` for each use.
   = schemars: Put `#[schemars(inline)]` on the nested type.
   = rerun: mcp-conform run portable/no-ref --exact --seed 0 -- mcp-conform serve faulty --script server.yaml
]]></failure></testcase><testcase name="demo/echo-keeps-backslashes" time="0" classname="demo"><failure type="backslashes-doubled" message="the payload read from echo comes back with its backslashes doubled"><![CDATA[error[demo/echo-keeps-backslashes]: the payload read from echo comes back with its backslashes doubled
  --> cases.yaml:3, echo, /structuredContent/value
   = sent: "\"
   = received: "\\"
   = fix: do not escape the value or print it with repr; the JSON writer does all the escaping needed
   = rerun: mcp-conform run demo/echo-keeps-backslashes --exact --cases cases.yaml --seed 0 -- mcp-conform serve faulty --script server.yaml
]]></failure></testcase><testcase name="demo/old-callers-still-work" time="0" classname="demo"><failure type="parameter-renamed" message="count_words: `text` was renamed to `body`; calls that send the old name break"><![CDATA[error[demo/old-callers-still-work]: count_words: `text` was renamed to `body`; calls that send the old name break
  --> count_words, /inputSchema/properties/text
   = for example: {"text":"a"}
   = fix: Keep taking the old name beside the new one.
   = rerun: mcp-conform run demo/old-callers-still-work --exact --cases cases.yaml --seed 0 -- mcp-conform serve faulty --script server.yaml
]]></failure></testcase><system-out><![CDATA[coverage: 1 of 4 tools called successfully
read back: 1 of 4 tools (echo)
never called: 3 of 4 tools (count_words, create_user and define_word)
left out: 169 cases, by a filter or shard (protocol/guarded-call, protocol/version-negotiation, protocol/initialize-refusal and 166 more)
echo: 10 calls, 10 succeeded, read back: yes
]]></system-out></testsuite></testsuites>
