#!/usr/bin/env bash
# The action's last step. Runs under the bash 3.2 of macOS too.
set -euo pipefail

summary=$CONFORM_REPORTS/summary.md
arguments=(
    --junit "$CONFORM_REPORTS/junit.xml"
    --json "$CONFORM_REPORTS/report.json"
    --sarif "$CONFORM_REPORTS/report.sarif"
    --html "$CONFORM_REPORTS/report.html"
    --markdown "$summary"
)
if [[ -n $CONFORM_SHARD ]]; then
    arguments+=(--shard "$CONFORM_SHARD")
fi

# xargs splits at spaces and honours quotes, but leaves `${env.NAME}` and `*` as they are.
if [[ $CONFORM_ARGS == *[![:space:]]* ]]; then
    words=$(mktemp)
    trap 'rm -f "$words"' EXIT
    xargs printf '%s\0' <<<"$CONFORM_ARGS" >"$words"
    while IFS= read -r -d '' word; do
        arguments+=("$word")
    done <"$words"
fi

# A run that stops at a usage error must not show the summary of an earlier one.
rm -f "$summary"
code=0
"${CONFORM_BINARY:-$RUNNER_TEMP/mcp-conform/bin/mcp-conform}" run "${arguments[@]}" || code=$?

echo "exit-code=$code" >>"$GITHUB_OUTPUT"
if [[ -f $summary ]]; then
    cat "$summary" >>"$GITHUB_STEP_SUMMARY"
fi
exit "$code"
