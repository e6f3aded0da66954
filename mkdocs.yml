site_name: contactrec
site_description: A Gymnasium environment for "who to follow" recommenders
copyright: Copyright © 2027 The contactrec authors. MIT licence.

theme:
  name: material
  font: false  # the theme's own fonts would load from another host
  icon:
    logo: material/graph-outline
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
extra_css: [manual.css]

validation:  # with --strict, each of these fails the build
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc:
      permalink: true
      toc_depth: 3
  - pymdownx.highlight
  - pymdownx.superfences

plugins:
  - search:
      separator: '[\s\-.,:;=()\[\]{}"]+'  # so that a name is found inside code
  - mkdocstrings:
      handlers:
        python:
          paths: [src, agents]
          options:
            docstring_section_style: list
            group_by_category: false
            filters: ["!^_"]
            members_order: [__all__, source]
            merge_init_into_class: true
            preload_modules: [contactrec]
            separate_signature: true
            show_root_full_path: false
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true

nav:
  - Overview: index.md
  - Tutorials:
      - tutorials/first-episode.md
      - tutorials/train-a-policy.md
      - tutorials/write-a-reward.md
      - tutorials/audit-a-recommender.md
  - The simulation:
      - environment.md
      - columns.md
      - data.md
      - generators.md
      - rewards.md
      - user-models.md
      - dynamics.md
      - tasks.md
  - Recommenders:
      - agents.md
      - training.md
      - graph-learning.md
      - libraries.md
      - embeddings.md
      - user-side.md
      - experts.md
  - Experiments:
      - studies.md
      - metrics.md
      - reports.md
      - results.md
      - reproductions.md
      - thesis.md
  - Going further:
      - extending.md
      - fast-code.md
      - toolkit.md
      - performance.md
      - architecture.md
      - glossary.md
  - API reference:
      - api/contactrec.md
      - api/toolkit.md
      - api/agents.md
