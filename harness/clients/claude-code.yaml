version: 1
name: claude-code
title: Claude Code
package: "@anthropic-ai/claude-code (npm)"
version_command: [claude, --version]
command:
  - claude
  - --print
  - Call the tools.
  - --no-session-persistence
  - --strict-mcp-config
  - --mcp-config
  - ${home}/servers.json
  - --allowedTools
  - mcp__tested
prefix: mcp__tested__
tools: search
env:
  ANTHROPIC_BASE_URL: ${model.url}
  ANTHROPIC_API_KEY: ${model.key}
  CLAUDE_CONFIG_DIR: ${home}/.claude
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1
  DISABLE_AUTOUPDATER: 1
files:
  servers.json:
    mcpServers:
      tested: { command: "${upstream}" }
