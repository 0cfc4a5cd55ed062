site_name: wordpace
site_description: Make streamed LLM text flow evenly.
site_dir: build/site
use_directory_urls: false # so that the site also opens from disk
strict: true
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer]

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            filters: ["!^_"]
            inherited_members: [stop_pacing, ending, finish_reason, unshown]
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            docstring_options: {warn_missing_types: false}

nav:
  - Start: index.md
  - Guides:
      - guides/sdk.md
      - guides/framework.md
      - guides/events.md
      - guides/endpoint.md
      - guides/page.md
      - guides/terminal.md
      - guides/stop.md
      - guides/thoughts.md
      - guides/structured.md
      - guides/voice.md
      - guides/bot.md
      - guides/production.md
      - guides/testing.md
  - Reference:
      - options.md
      - pacing.md
      - views.md
      - endings.md
      - callbacks.md
      - markdown.md
      - sentences.md
      - filters.md
      - sdks.md
      - frameworks.md
      - shapes.md
      - parallel.md
      - proxy.md
      - agent.md
      - recordings.md
      - mastra.md
      - api.md
      - cli.md
  - The project:
      - benchmarks.md
      - architecture.md
      - formats.md
