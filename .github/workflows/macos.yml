name: macOS

on: [push, pull_request]

permissions:
  contents: read

jobs:
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: npm ci
      - run: npm test
      - name: Install under launchd, capture a task, and uninstall
        if: ${{ !cancelled() }}
        run: |
          taskkeeper() { node dist/taskkeeper.cjs --claude-dir "$RUNNER_TEMP/claude" "$@"; }
          mkdir -p "$RUNNER_TEMP/claude/tasks/work"
          taskkeeper service install
          echo '{"subject":"Seen by launchd"}' >"$RUNNER_TEMP/claude/tasks/work/1.json"
          sleep 3
          rm -r "$RUNNER_TEMP/claude/tasks/work"
          taskkeeper search launchd | grep 'Seen by launchd'
          taskkeeper status --check
          taskkeeper service uninstall
          if taskkeeper service status; then exit 1; fi
