# For Zensical. pages.py puts this beside the pages, with the headers in the place of HEADERS.
site_name: halocart
docs_dir: pages
site_dir: html
use_directory_urls: false  # so that the pages also open from the disk

theme:
  font: false
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

validation:
  invalid_links: true
  invalid_link_anchors: true

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }  # as GitHub does

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [../python]
          options:
            filters: ["!^_", "^__(call|getitem)__$"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - Start:
      - halocart: index.md
      - gallery.md
      - comparison.md
      - building.md
      - concepts.md
      - library-tutorial.md
      - tutorial.md
  - Write a solver:
      - fields.md
      - stencils.md
      - fast-kernels.md
      - probes.md
      - particles.md
      - programs.md
      - solver.md
      - own-operators.md
      - output.md
      - writing-an-app.md
  - Python:
      - python.md
      - python-kernels.md
      - python-files.md
      - A notebook: source/examples/python/plate.ipynb.md
  - Existing codes:
      - existing-codes.md
      - fortran.md
  - Run simulations:
      - apps.md
      - schemes.md
      - config.md
      - datasets.md
      - tool.md
      - gpu.md
  - Reference:
      - api.md
      - reference/python.md
      - C++ and C: HEADERS
      - file-format.md
  - Project:
      - performance.md
      - validation.md
      - architecture.md
      - changelog.md
      - contributing.md
