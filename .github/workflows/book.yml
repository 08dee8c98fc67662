name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  book:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: .ci/run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  # All the tests but the notebooks, which the weekly run tries on these versions.
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.10", target: test-oldest }
          - { python: "3.11", target: test }
          - { python: "3.13", target: test }
          - { python: "3.14", target: test }
          - { python: "3.15", target: test }
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.target }} NOTEBOOKS=

  # The README's commands without make: all the tests are collected, and the package's are run.
  systems:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    env:
      OMP_NUM_THREADS: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: python -m pip install -c constraints.txt -r requirements-dev.txt
      - run: >-
          pytest --collect-only -qq --doctest-modules --nbval --nbval-current-env
          README.md chapters tests prml4
      - run: >-
          pytest --numprocesses auto --doctest-modules --ignore tests/book
          README.md tests prml4

  pdf:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: |
          sudo apt-get update -qq
          sudo apt-get install -qq --no-install-recommends \
            texlive-xetex texlive-latex-extra texlive-fonts-recommended \
            fonts-freefont-otf fonts-dejavu-core tex-gyre latexmk xindy
      - run: make pdf
      - uses: actions/upload-artifact@v7
        with:
          name: pdf
          path: _build/latex/prml4.pdf

  # Colab opens notebooks only from a repository, and those on main need not know their own address.
  colab:
    if: github.ref == 'refs/heads/main'
    needs: [book, test]
    runs-on: ubuntu-latest
    concurrency: colab
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -c constraints.txt nbformat pyyaml
      - name: Replace the branch colab with notebooks that name this repository
        run: |
          python -m tools.install_cell --published
          git checkout --orphan colab
          git reset
          git add chapters LICENSE
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit --message "Publish the notebooks of $GITHUB_SHA for Colab"
          git push --force origin colab

  deploy:
    if: github.ref == 'refs/heads/main'
    needs: [book, test]
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
