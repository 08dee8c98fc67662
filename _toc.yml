format: jb-book
root: index
parts:
  - caption: Start
    chapters:
      - file: reference/notation
  - caption: The chapter
    chapters:
      - glob: chapters/4_*
  - caption: Beyond Laplace
    chapters:
      - glob: chapters/beyond/*
  - caption: Practice
    chapters:
      - glob: chapters/practice/*
  - caption: Exercises
    chapters:
      - glob: chapters/exercises/*
  - caption: Labs
    chapters:
      - glob: chapters/labs/*
  - caption: Reference
    chapters:
      - file: reference/summary
      - file: reference/glossary
      - file: reference/equations
      - file: reference/figures
      - file: reference/exercises
      - file: chapters/errata
      - file: docs/teaching
      - file: docs/api
      - file: docs/errors
      - file: docs/numerics
      - file: docs/performance
      - file: docs/architecture
      - file: docs/contributing
      - file: docs/publishing
