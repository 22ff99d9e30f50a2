name: gemini-cli
title: gemini-cli 0.72.0
newest: "2025-11-25"
