#!/usr/bin/env bash
# What a careful user would put in cron in place of taskkeeper: find the lists with nothing newer than 30 days, copy
# them as the mode says, and remove them.
#
#   baseline.sh CLAUDE_DIR WORK_DIR plan|tar
set -euo pipefail
export LC_ALL=C
work=$(realpath "$2")
cd "$1/tasks"
find . -mindepth 1 -mtime -30 -printf '%P\n' | cut -d/ -f1 | sort -u >"$work/fresh"
ls | comm -23 - "$work/fresh" >"$work/expired"
case $3 in
  plan) exec cat "$work/expired" ;;
  tar) tar -czf "$work/expired.tgz" -T "$work/expired" && sync "$work/expired.tgz" ;;
  *) echo "unknown mode: $3" >&2; exit 2 ;;
esac
xargs -r rm -rf <"$work/expired"
