title: Linear Models for Classification
project: prml4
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

# Left empty, the URL comes from GITHUB_REPOSITORY. With neither, the site has no buttons for it.
repository:
  url: ""
  branch: main

sphinx:
  local_extensions:
    equations: _ext
  config:
    # Jupyter Book's own list less what the book does not use. Thebe throws an error on every page.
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
      - docstrings
      - equations
      - equation_index
      - formulas
      - kernels
      - live_figures
      - outputs
      - place_index
      - previews
      - printing
      - search
      - source_pages
      - tables
      - website
    html_math_renderer: formulas
    copybutton_prompt_text: '>>> ?|\.\.\. ?'
    copybutton_prompt_is_regexp: true
    smartquotes: false  # quoted options and messages must be fit to copy
    toc_object_entries_show_parents: hide
    html_use_index: false
    html_domain_indices: false
    latex_domain_indices: false
    latex_toplevel_sectioning: chapter
    latex_elements:
      papersize: a4paper
      extraclassoptions: oneside
      fncychap: ""
      printindex: ""
      tableofcontents: \renewcommand{\contentsname}{Contents}\sphinxtableofcontents
      sphinxsetup: verbatimwithframe=false, VerbatimColor={gray}{0.96}
      fvset: \fvset{fontsize=\footnotesize}
      preamble: |
        \setmonofont{DejaVu Sans Mono}[Scale=0.88]
        % Cells of tables are ragged, and wide enough for a word.
        \newcolumntype{T}{L}\setlength{\tymin}{65pt}
        % The headings carry Bishop's section numbers.
        \AtBeginDocument{\setcounter{secnumdepth}{-2}\setcounter{tocdepth}{1}}
    myst_heading_anchors: 4
    myst_heading_slug_func: equations.jupyterlab_slug
    nb_execution_show_tb: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    autodoc_member_order: bysource
    autodoc_typehints: none
    # The usual style takes the underscore of `weights_` for a link, and drops it.
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_attr_annotations: false
    napoleon_use_param: false
    napoleon_use_rtype: false
    # Types in docstrings are words for the reader, not link targets.
    nitpick_ignore_regex: [["py:(class|exc)", "(?!prml4\\.).*"]]
