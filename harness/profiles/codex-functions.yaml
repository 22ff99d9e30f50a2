name: codex-functions
title: Codex 0.177.3 with a model that calls functions, such as gpt-5.5
