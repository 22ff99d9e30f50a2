name: opencode
title: opencode 1.19.5
newest: "2025-11-25"
