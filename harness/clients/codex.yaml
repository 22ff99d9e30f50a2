# Codex with its default model, which calls tools from JavaScript.
version: 1
name: codex
title: Codex
package: "@openai/codex (npm)"
version_command: [codex, --version]
command: [codex, exec, --skip-git-repo-check, --ephemeral, --sandbox, read-only, Call the tools.]
prefix: mcp__tested__
tools: code
env:
  CODEX_HOME: ${home}/.codex
  SCRIPTED_KEY: ${model.key}
files:
  .codex/config.toml:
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
