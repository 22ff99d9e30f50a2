version: 1
name: opencode
title: opencode
package: opencode-ai (npm)
version_command: [opencode, --version]
command: [opencode, run, --pure, --title, Test, Call the tools.]
prefix: tested_
env:
  OPENCODE_DISABLE_AUTOUPDATE: 1
  OPENCODE_DISABLE_DEFAULT_PLUGINS: 1
  OPENCODE_DISABLE_LSP_DOWNLOAD: 1
  OPENCODE_DISABLE_MODELS_FETCH: 1
  npm_config_offline: true
files:
  .config/opencode/opencode.json:
    mcp:
      tested: { type: local, command: ["${upstream}"] }
    model: scripted/model
    provider:
      scripted:
        npm: "@ai-sdk/openai-compatible"
        options: { baseURL: "${model.url}/v1", apiKey: "${model.key}" }
        models:
          model: { modalities: { input: [text, image, audio, pdf], output: [text] } }
    autoupdate: false
    share: disabled
