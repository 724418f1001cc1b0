site_name: agentscope-site
site_description: Says whether a coding agent's pull request was tested, and keeps a searchable archive of its runs.
site_url: !ENV SITE_URL

theme:
  name: material
  custom_dir: overrides
  font: false
  features: [navigation.tabs, navigation.sections, content.code.copy]
  icon:
    logo: material/timeline-check-outline
  palette:
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: black
      toggle: {icon: material/weather-sunny, name: Switch to the light scheme}
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: black
      toggle: {icon: material/weather-night, name: Switch to the dark scheme}

plugins:
  - search
  - agentscope

markdown_extensions:
  - admonition
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  anchors: warn

nav:
  - Manual:
      - index.md
      - Reviewing:
          - review.md
          - trust.md
          - archive.md
          - run-page.md
      - A team's history:
          - publishing.md
          - capture.md
          - gate.md
          - access.md
          - encryption.md
          - redaction.md
          - sending.md
          - workflows.md
      - Reference:
          - commands.md
          - configuration.md
          - formats.md
          - stored-format.md
          - agentscope.md
          - performance.md
          - development.md
  - Sample archive: runs/index.md
