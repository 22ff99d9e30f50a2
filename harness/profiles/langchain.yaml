name: langchain
title: LangChain with langchain-mcp-adapters 0.3.2, and an OpenAI model
newest: "2025-11-25"
