site_name: MultiVec
site_description: Word, sentence and document vectors from your own text, in one language or several

theme:
  name: material
  font: false # the pages load nothing from the network
  features: [content.code.copy, navigation.footer, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
extra_css: [site.css]

plugins:
  - search:
      separator: '[\s\-.,:;/()\[\]="`]+' # so that "nearest" finds Model.nearest
hooks: [scripts/site_hooks.py]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Train vectors:
      - Train in one language: training.md
      - Train in several languages: multilingual.md
      - Text vectors: texts.md
      - Read your files: corpora.md
      - Evaluate a model: evaluate.md
      - Explore a model: explore.md
      - Long runs: long-runs.md
      - Train on a GPU: gpu.md
  - Use vectors:
      - Search: search.md
      - Find duplicates: duplicates.md
      - Classify texts: classifier.md
      - Find themes: themes.md
      - Recommend items: recommending.md
      - Use vectors in other tools: formats.md
      - Serve a model: serving.md
  - Work with translations:
      - Pair documents: pairing.md
      - Clean a corpus: clean-a-corpus.md
      - Score and align pairs: alignment.md
      - Make a glossary: dictionary.md
      - Mine translations: mining.md
  - Background:
      - How it works: how-it-works.md
      - Benchmarks: benchmarks.md
      - Switch from another tool: switching.md
      - Architecture: architecture.md
  - Reference:
      - Python API: reference/python.md
      - Commands: reference/commands.md
      - Conventions: reference/conventions.md
      - Input formats: reference/input-formats.md
      - Tokenizers: reference/tokenizers.md
      - Training: reference/training.md
      - Text vectors: reference/text-vectors.md
      - Evaluation: reference/evaluation.md
      - Search: reference/search.md
      - Classifier: reference/classifier.md
      - Cleaning: reference/cleaning.md
      - Translation jobs: reference/translation-jobs.md
      - Vector files: reference/vector-files.md
      - Model file: reference/model-file.md
  - Changelog: CHANGELOG.md
  - Contributing: CONTRIBUTING.md
