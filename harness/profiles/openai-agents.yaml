name: openai-agents
title: OpenAI's Agents SDK for Python 0.28.0
