version: 1
name: pydantic-ai
title: Pydantic AI
package: "pydantic-ai-slim[mcp,openai] (PyPI)"
version_command: [python3, "${recipe}/version.py", pydantic-ai-slim]
command: [python3, "${recipe}/on_pydantic_ai.py", "${upstream}"]
prefix: ""
env:
  OPENAI_BASE_URL: ${model.url}/v1
  OPENAI_API_KEY: ${model.key}
