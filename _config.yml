title: Partial Pooling
author: ""
copyright: ""
only_build_toc_files: true
exclude_patterns: [".*", data, dist, docs, notebooks, src, tests]

execute:
  execute_notebooks: inline
  timeout: 1800
  stderr_output: warn

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  extra_footer: >-
    <p>Partial Pooling: Bayesian hierarchical regression in Python.
    The text is under CC BY 4.0 and the code under the MIT licence.</p>

latex:
  use_jupyterbook_latex: false

sphinx:
  local_extensions:
    booktools.extensions: .
  recursive_update: true
  config:
    # Jupyter Book's own list, less Thebe and intersphinx, which are online.
    extensions:
      - sphinx.ext.autosectionlabel
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - sphinx_exercise
      - sphinxcontrib.bibtex
      - sphinxcontrib.katex
      - booktools.extensions
    language: en
    project: Partial Pooling

    # What the build writes at the site's root. A page may link to these.
    book_generated_files:
      - example-report/report.html
      - notebooks.zip
      - partial-pooling-install.zip
      - partial-pooling-site.zip

    # The instructor's notes link to the chapters' sections by their headings.
    autosectionlabel_prefix_document: true
    autosectionlabel_maxdepth: 2

    # A page's label is its file name, so [text](#data) matches one page in two ways.
    # MyST takes the label. A link that matches nothing still fails the build.
    suppress_warnings: [myst.domains, myst.xref_ambiguous]

    nb_eval_name_regex: "(?s).+"
    nb_execution_show_tb: true
    nb_merge_streams: true
    nb_ipywidgets_js: {}

    bibtex_bibfiles: [chapters/references.bib]
    bibtex_reference_style: round
    bibtex_default_style: plain
    exercise_style: solution_follow_exercise

    html_math_renderer: katex
    katex_css_path: katex/katex.min.css

    numfig_format:
      figure: Figure %s
    templates_path: [_templates]
    # Named here only to fix their order; Jupyter Book adds all of _static anyway.
    html_css_files: [book.css, quiz.css, print.css, cheat-sheet.css]
    html_copy_source: false
    html_use_index: false
    html_context:
      default_mode: auto
    html_theme_options:
      use_download_button: false
      use_fullscreen_button: false
      footer_content_items: [extra-footer.html]
      toc_title: On this page
      # The theme gives a nested entry a toggle that screen readers cannot name.
      max_navbar_depth: 1
      pygments_light_style: github-light-high-contrast
      pygments_dark_style: github-dark-high-contrast
