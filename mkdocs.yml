site_name: rulespec
site_description: Write the rules of a dice or board game once; play them, prove them, get their odds and print the rulebook.

# The pages can be read from a folder, with no network.
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
  prev_next_buttons_location: none
extra_css: [manual.css]

markdown_extensions:
  - tables
  - fenced_code
  - codehilite:
      guess_lang: false
      noclasses: true
      nobackground: true
  - toc:
      permalink: true

validation:
  omitted_files: warn
  anchors: warn

nav:
  - Home: index.md
  - workbench.md
  - tutorial.md
  - new-game.md
  - Writing rules:
      - house-rules.md
      - words.md
      - gallery.md
      - language.md
      - pictures.md
      - editors.md
  - Using them:
      - checking.md
      - proofs.md
      - simulating.md
      - odds.md
      - books.md
      - play.md
      - translating.md
      - export.md
  - Reference:
      - commands.md
      - python.md
      - errors.md
      - traces.md
      - limits.md
      - releases.md
      - measurements.md
      - architecture.md
