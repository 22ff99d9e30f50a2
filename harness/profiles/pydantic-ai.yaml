name: pydantic-ai
title: Pydantic AI 2.82.0, with an OpenAI model
