version: 1
name: qwen-code
title: Qwen Code
package: "@qwen-code/qwen-code (npm)"
version_command: [qwen, --version]
command: [qwen, --prompt, Call the tools.]
prefix: mcp__tested__
env:
  OPENAI_BASE_URL: ${model.url}/v1
  OPENAI_API_KEY: ${model.key}
  # It passes images on only to a model that it knows to take them.
  OPENAI_MODEL: qwen3-vl-plus
  QWEN_CODE_SYSTEM_SETTINGS_PATH: ${home}/no-system-settings.json
  # Else it starts a second time, only to get more memory.
  QWEN_CODE_NO_RELAUNCH: true
files:
  .qwen/settings.json:
    mcpServers:
      tested: { command: "${upstream}", trust: true, alwaysLoadTools: true }
    security: { auth: { selectedType: openai } }
    model: { skipLoopDetection: true }
    general: { enableAutoUpdate: false }
    privacy: { usageStatisticsEnabled: false }
    telemetry: { enabled: false }
