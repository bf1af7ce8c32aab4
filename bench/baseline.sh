#!/usr/bin/env bash
# What a careful user would put in cron in place of taskkeeper: find the lists with nothing newer than 30 days, copy
# them as the mode says, and remove them.
#
#   baseline.sh CLAUDE_DIR WORK_DIR plan|delete|tar|restic
#
# For restic, WORK_DIR/repo is an initialised repository and RESTIC_PASSWORD is set.
set -euo pipefail
export LC_ALL=C
work=$(realpath "$2")
cd "$1/tasks"
find . -mindepth 1 -mtime -30 -printf '%P\n' | cut -d/ -f1 | sort -u >"$work/fresh"
ls | comm -23 - "$work/fresh" >"$work/expired"
case $3 in
  plan) exec cat "$work/expired" ;;
  delete) ;;
  tar) tar -czf "$work/expired.tgz" -T "$work/expired" && sync "$work/expired.tgz" ;;
  restic) restic -q -r "$work/repo" --no-cache backup --files-from "$work/expired" ;;
  *) echo "unknown mode: $3" >&2; exit 2 ;;
esac
xargs -r rm -rf <"$work/expired"
