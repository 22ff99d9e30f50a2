name: mcp-conform
description: Test an MCP server, annotate what fails, and write a job summary and reports.

inputs:
  args:
    description: >-
      What follows `mcp-conform run`, such as `--profile all -- node server.js`. Quotes group
      words and nothing is expanded. When empty, mcp-conform.toml decides.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  reports:
    description: The folder, inside the working directory, for the JUnit, JSON, SARIF, HTML and Markdown reports.
    default: mcp-conform-reports
  shard:
    description: This job's share of the case files, as `I/N`.
    default: ""
  package:
    description: >-
      A wheel of mcp-conform, in any form that `pip install` takes: a path, a URL or
      `mcp-conform==VERSION`. With neither this nor `binary`, the action builds its own revision with cargo.
    default: ""
  binary:
    description: An installed mcp-conform, such as `node_modules/.bin/mcp-conform`.
    default: ""

outputs:
  exit-code:
    description: 0 when nothing failed, 1 when something did, 2 when nothing could be tested.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: wheel
      if: inputs.binary == '' && inputs.package != ''
      shell: bash
      env:
        CONFORM_PACKAGE: ${{ inputs.package }}
      run: >-
        python3 -m pip install --quiet --only-binary :all: --no-deps --upgrade
        --target "$RUNNER_TEMP/mcp-conform" "$CONFORM_PACKAGE"

    - id: source
      if: inputs.binary == '' && inputs.package == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        digest=$(find Cargo.* harness cases reports servers-under-test -type f | sort |
          git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"

    - id: cache
      if: inputs.binary == '' && inputs.package == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/mcp-conform
        key: mcp-conform-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    - id: build
      if: inputs.binary == '' && inputs.package == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH/../.." --root "$RUNNER_TEMP/mcp-conform"

    # Saved now, because a job whose server fails would not save it at its end.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/mcp-conform
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CONFORM_ARGS: ${{ inputs.args }}
        CONFORM_BINARY: ${{ inputs.binary }}
        CONFORM_REPORTS: ${{ inputs.reports }}
        CONFORM_SHARD: ${{ inputs.shard }}
      run: '"$GITHUB_ACTION_PATH/run.sh"'
