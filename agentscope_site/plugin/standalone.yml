# The site that `agentscope-site serve` and `build` make without a mkdocs.yml.
site_name: Agent runs
use_directory_urls: false  # so that the theme's links work from file://
theme:
  name: material
  font: false  # web fonts come from another host
  icon:
    logo: material/timeline-check-outline
  palette:
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: black
      toggle: {icon: material/circle-half-full, name: Switch to the light scheme}
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: black
      toggle: {icon: material/circle-half-full, name: Switch to the dark scheme}
extra:
  generator: false
