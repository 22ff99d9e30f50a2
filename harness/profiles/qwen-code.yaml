name: qwen-code
title: Qwen Code 0.24.4
