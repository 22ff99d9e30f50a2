version: 1
name: strands
title: Strands Agents
package: "strands-agents[openai] (PyPI)"
version_command: [python3, "${recipe}/version.py", strands-agents]
command: [python3, "${recipe}/on_strands.py", "${upstream}"]
prefix: ""
env:
  OPENAI_BASE_URL: ${model.url}/v1
  OPENAI_API_KEY: ${model.key}
