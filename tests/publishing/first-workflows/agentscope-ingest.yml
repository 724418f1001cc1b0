# Appends the runs that other workflows upload to the archive branch, asks for a deploy, and comments.
# It has no concurrency group, which would cancel waiting runs.
name: AgentScope ingest

# Only the default branch's code runs here, and `ci ingest` treats artifacts as untrusted data.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    # Name each agent workflow here, and give its path in AGENTSCOPE_WORKFLOWS below.
    workflows: ["AgentScope traces"]
    types: [completed]
  workflow_dispatch:
    inputs:
      run-id:
        description: A CI run to take in. This approves a fork's traces.
      pr:
        description: A pull request whose comment to refresh.
  schedule:
    - cron: "37 4 * * *" # takes in whatever was missed

permissions: {}

# Each AgentScope workflow has these. To change them all, edit and run:
#   agentscope-site init --force --source git+https://example.com/agentscope-site@aaaaaaaa --public-site --status
env:
  AGENTSCOPE_SOURCE: "git+https://example.com/agentscope-site@aaaaaaaa"
  AGENTSCOPE_PUBLIC_TRACES: false # true accepts that anyone can read the stored runs
  AGENTSCOPE_PUBLIC_SITE: true # true accepts a public site of private runs

jobs:
  ingest:
    # An agent's workflow is started, and skipped, for every comment that is not meant for it.
    if: github.event.workflow_run.conclusion != 'skipped'
    runs-on: ubuntu-latest
    permissions:
      contents: write
      actions: write # to download artifacts and ask for the deploy
      pull-requests: read
    outputs:
      pulls: ${{ steps.ingest.outputs.pulls }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - run: pip install "${AGENTSCOPE_SOURCE:?run agentscope-site init with --source}"
      - id: ingest
        run: agentscope-site ci ingest
        env:
          GITHUB_TOKEN: ${{ github.token }}
          AGENTSCOPE_WORKFLOWS: ".github/workflows/agentscope-traces.yml"

  comment:
    needs: ingest
    if: ${{ !cancelled() && needs.ingest.outputs.pulls }}
    strategy:
      fail-fast: false
      matrix:
        pr: ${{ fromJSON(needs.ingest.outputs.pulls) }}
    concurrency: agentscope-comment-${{ matrix.pr }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - run: pip install "${AGENTSCOPE_SOURCE:?run agentscope-site init with --source}"
      - run: agentscope-site ci comment --pr "$PR" --status
        env:
          GITHUB_TOKEN: ${{ github.token }}
          PR: ${{ matrix.pr }}
