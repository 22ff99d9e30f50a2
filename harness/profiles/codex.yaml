name: codex
title: Codex 0.177.3 in code mode, which most of its models use
