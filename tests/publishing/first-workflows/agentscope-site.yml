# Builds the whole site from the default branch and the archive branch's newest commit.
name: AgentScope site

on:
  push:
    branches: ["main"]
  workflow_dispatch:

concurrency:
  group: agentscope-site
  cancel-in-progress: false

permissions: {}

# Each AgentScope workflow has these. To change them all, edit and run:
#   agentscope-site init --force --source git+https://example.com/agentscope-site@aaaaaaaa --public-site --status
env:
  AGENTSCOPE_SOURCE: "git+https://example.com/agentscope-site@aaaaaaaa"
  AGENTSCOPE_PUBLIC_TRACES: false # true accepts that anyone can read the stored runs
  AGENTSCOPE_PUBLIC_SITE: true # true accepts a public site of private runs

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    outputs:
      archive: ${{ steps.build.outputs.archive }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - run: pip install "${AGENTSCOPE_SOURCE:?run agentscope-site init with --source}"
      # Install the site's other MkDocs plugins here.
      - id: build
        run: agentscope-site ci build -o _site
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: _site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    outputs:
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0

  verify:
    needs: [build, deploy]
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - run: pip install "${AGENTSCOPE_SOURCE:?run agentscope-site init with --source}"
      - run: agentscope-site ci verify "$SITE_URL" "$ARCHIVE"
        env:
          SITE_URL: ${{ needs.deploy.outputs.url }}
          ARCHIVE: ${{ needs.build.outputs.archive }}
