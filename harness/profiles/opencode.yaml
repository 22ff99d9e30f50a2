name: opencode
title: opencode 1.19.5
