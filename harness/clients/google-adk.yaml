version: 1
name: google-adk
title: Google ADK
package: "google-adk[mcp] (PyPI)"
version_command: [python3, "${recipe}/version.py", google-adk]
command: [python3, "${recipe}/on_google_adk.py", "${upstream}"]
prefix: ""
env:
  GOOGLE_GEMINI_BASE_URL: ${model.url}
  GOOGLE_API_KEY: ${model.key}
