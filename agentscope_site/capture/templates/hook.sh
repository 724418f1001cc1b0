#!/bin/sh
# Written by `agentscope-site enable`, and taken out by `agentscope-site disable`.
refs=$(cat)
pushed() { [ -z "$refs" ] || printf '%s\n' "$refs"; }

# The hook that was here before goes first: if it stops the push, nothing is published.
for kept in "$0.before-agentscope" "$(dirname "$0")/pre-push.before-agentscope"; do
  if [ -x "$kept" ]; then
    pushed | "$kept" "$@" || exit
    break
  fi
done

script="$(git rev-parse --git-common-dir)/agentscope/pre-push"
[ ! -f "$script" ] || pushed | sh "$script" "$@"
exit 0
