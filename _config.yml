title: Linear Models for Classification
author: the prml4 contributors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "*venv*", build, dist, "*.egg-info"]

execute:
  execute_notebooks: force
  timeout: 300
  stderr_output: warn

parse:
  myst_enable_extensions: [dollarmath]

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: prml4.tex

# _ext/repository.py fills these in from the environment.
repository:
  url: ""

sphinx:
  local_extensions:
    equations: _ext
  config:
    # Jupyter Book's own list without Thebe, whose unused scripts throw an error on every page.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_book_theme
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx.ext.mathjax
      - sphinx-mathjax-offline
      - equations
      - printing
    myst_heading_anchors: 4
    myst_heading_slug_func: equations.jupyterlab_slug
    nb_execution_show_tb: true
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_use_ivar: true
    napoleon_use_param: false
    napoleon_use_rtype: false
    # Types in docstrings are words for the reader, not link targets.
    nitpick_ignore_regex: [["py:(class|exc)", "(?!prml4\\.).*"]]
