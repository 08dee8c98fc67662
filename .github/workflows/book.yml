name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  # The requirements have no pins, so the weekly run meets the newest release of everything.
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

jobs:
  book:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: make lint test browser-test
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.10", target: test-oldest }
          - { python: "3.10", target: test }
          - { python: "3.11", target: test }
          - { python: "3.13", target: test }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.target }}

  deploy:
    if: github.ref == 'refs/heads/main' && github.event_name != 'schedule'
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
        uses: actions/deploy-pages@v4
