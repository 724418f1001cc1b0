# Hands the traces that a pull request commits to "AgentScope ingest", so that their pages are up before the merge.
name: AgentScope traces

on:
  pull_request:
    paths:
      - "traces"
      - "traces/**"

permissions: {}

# Each AgentScope workflow has these. To change them all, edit and run:
#   agentscope-site init --force --source git+https://example.com/agentscope-site@aaaaaaaa --public-site --status
env:
  AGENTSCOPE_SOURCE: "git+https://example.com/agentscope-site@aaaaaaaa"
  AGENTSCOPE_PUBLIC_TRACES: false # true accepts that anyone can read the stored runs
  AGENTSCOPE_PUBLIC_SITE: true # true accepts a public site of private runs

jobs:
  pack:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - run: pip install "${AGENTSCOPE_SOURCE:?run agentscope-site init with --source}"
      - id: pack
        run: agentscope-site ci pack --changed
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - if: steps.pack.outputs.name
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ steps.pack.outputs.name }}
          path: ${{ steps.pack.outputs.folder }}
          if-no-files-found: error
