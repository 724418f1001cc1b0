a="$(git rev-parse --git-common-dir)/agentscope/pre-push"; [ ! -f "$a" ] || sh "$a" "$@"
