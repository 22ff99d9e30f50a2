version: 1
name: gemini-cli
title: Gemini CLI
package: "@google/gemini-cli (npm)"
version_command: [gemini, --version]
command: [gemini, --model, gemini-2.5-pro, --prompt, Call the tools.]
prefix: mcp_tested_
env:
  GOOGLE_GEMINI_BASE_URL: ${model.url}
  GEMINI_API_KEY: ${model.key}
  GEMINI_CLI_TRUST_WORKSPACE: true
  GEMINI_CLI_SYSTEM_SETTINGS_PATH: ${home}/no-system-settings.json
  GEMINI_FORCE_FILE_STORAGE: true
  # Else it starts a second time, only to get more memory.
  GEMINI_CLI_NO_RELAUNCH: true
files:
  .gemini/settings.json:
    mcpServers:
      tested: { command: "${upstream}", trust: true }
    security: { auth: { selectedType: gemini-api-key } }
    model: { disableLoopDetection: true }
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false }
    privacy: { usageStatisticsEnabled: false }
    telemetry: { enabled: false }
