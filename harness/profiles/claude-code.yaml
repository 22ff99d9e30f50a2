name: claude-code
title: Claude Code 2.1.358
