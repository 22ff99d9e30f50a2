name: copilot
title: GitHub Copilot CLI 1.0.102
