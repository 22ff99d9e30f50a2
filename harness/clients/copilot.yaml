version: 1
name: copilot
title: GitHub Copilot CLI
package: "@github/copilot (npm)"
version_command: [copilot, --no-auto-update, --version]
command: [copilot, --no-auto-update, --disable-builtin-mcps, --allow-tool, tested, --prompt, Call the tools.]
prefix: tested-
env:
  COPILOT_OFFLINE: true
  COPILOT_PROVIDER_BASE_URL: ${model.url}/v1
  COPILOT_PROVIDER_API_KEY: ${model.key}
  COPILOT_MODEL: gpt-4.1
files:
  .copilot/mcp-config.json:
    mcpServers:
      tested: { type: local, command: "${upstream}", args: [], tools: ["*"] }
