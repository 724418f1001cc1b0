pre-push:
  commands:
    agentscope:
      run: a="$(git rev-parse --git-common-dir)/agentscope/pre-push"; [ ! -f "$a" ] || sh "$a" {1}
      use_stdin: true
