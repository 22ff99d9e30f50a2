version: 1
name: openai-agents
title: OpenAI Agents SDK
package: "openai-agents (PyPI)"
version_command: [python3, "${recipe}/version.py", openai-agents]
command: [python3, "${recipe}/on_openai_agents.py", "${upstream}"]
prefix: ""
env:
  OPENAI_BASE_URL: ${model.url}/v1
  OPENAI_API_KEY: ${model.key}
  OPENAI_AGENTS_DISABLE_TRACING: 1
