version: 1
name: langchain
title: LangChain
package: "langchain-mcp-adapters, langchain and langchain-openai (PyPI)"
version_command: [python3, "${recipe}/version.py", langchain-mcp-adapters, langchain, langchain-openai]
command: [python3, "${recipe}/on_langchain.py", "${upstream}"]
prefix: ""
env:
  OPENAI_BASE_URL: ${model.url}/v1
  OPENAI_API_KEY: ${model.key}
  LANGSMITH_TRACING: false
