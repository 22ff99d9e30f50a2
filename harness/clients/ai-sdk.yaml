version: 1
name: ai-sdk
title: Vercel AI SDK
package: "ai, @ai-sdk/mcp and @ai-sdk/openai (npm) in the current folder"
version_command: [node, "${recipe}/on-ai-sdk.mjs", "${project}"]
command: [node, "${recipe}/on-ai-sdk.mjs", "${project}", "${upstream}"]
prefix: ""
env:
  OPENAI_BASE_URL: ${model.url}/v1
  OPENAI_API_KEY: ${model.key}
