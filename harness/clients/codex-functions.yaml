# Codex with a model that searches for tools and calls them as functions.
version: 1
name: codex-functions
title: Codex, with function calls
package: "@openai/codex (npm)"
version_command: [codex, --version]
command: [codex, exec, --skip-git-repo-check, --ephemeral, --sandbox, read-only, Call the tools.]
prefix: mcp__tested__
tools: search
env:
  CODEX_HOME: ${home}/.codex
  SCRIPTED_KEY: ${model.key}
files:
  .codex/config.toml:
    model: gpt-5.5
    model_provider: scripted
    model_providers:
      scripted: { name: scripted, base_url: "${model.url}/v1", env_key: SCRIPTED_KEY, wire_api: responses }
    mcp_servers:
      tested: { command: "${upstream}", required: true, default_tools_approval_mode: approve }
    cli_auth_credentials_store: file
    mcp_oauth_credentials_store: file
    check_for_update_on_startup: false
    web_search: disabled
    analytics: { enabled: false }
    feedback: { enabled: false }
    features: { apps: false, plugins: false }
