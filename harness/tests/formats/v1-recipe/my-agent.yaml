version: 1
name: my-agent
title: My agent
package: my-agent (npm)
version_command: [cat, "${recipe}/version.txt"]
command:
  - sh
  - -c
  - . "$HOME/.my-agent/env" && grep -q '"url"' "$SETTINGS" && exec "$0" --exact through::fake_client::main --ignored
  - ${project}/agent
prefix: tested_
tools: search
env:
  MODEL: ${model.url}
  SETTINGS: ${home}/.my-agent/settings.json
  API: messages
  QUIRKS: defers
  RETRIES: 0
files:
  .my-agent/env: |
    export UPSTREAM='${upstream}'
  .my-agent/settings.json:
    server: { url: "${upstream.url}" }
    key: ${model.key}
