#!/bin/sh
# Written by `agentscope-site enable`. Whatever happens here, the push goes on.
[ -z "$AGENTSCOPE_SKIP" ] || exit 0
PYTHON -P -m agentscope_site pre-push -- "$@" ||
  echo "agentscope-site did not run, so no session was published. Install it and run 'agentscope-site enable' again." >&2
exit 0
