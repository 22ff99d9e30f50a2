name: qwen-code
title: Qwen Code 0.24.4
newest: "2025-11-25"
