# Claude Code answers an @claude comment, and its run lands in the archive.
# Copy this to .github/workflows/, put the owner and a commit of agentscope-site in place of OWNER and the zeros,
# and run `agentscope-site init` again, as its workflows quote it, so that the ingest workflow knows this one.
name: Claude Code

# The action answers only people who may write to the repository.
on: # zizmor: ignore[dangerous-triggers]
  issue_comment:
    types: [created]

permissions: {}

jobs:
  agent:
    if: contains(github.event.comment.body, '@claude')
    runs-on: ubuntu-latest
    permissions: # all for the agent; uploading its run needs none
      contents: write
      pull-requests: write
      issues: write
      id-token: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # The action fetches the branch before it sets up its own credentials, which fails in a private repository.
          persist-credentials: true
      - id: claude
        uses: anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0 # v1.0.200
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: always() && steps.claude.outputs.execution_file
        uses: OWNER/agentscope-site@0000000000000000000000000000000000000000
        with:
          path: ${{ steps.claude.outputs.execution_file }}
          public-traces: false # a public repository needs true: anyone can download its artifacts
          redact-env: ANTHROPIC_API_KEY
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
