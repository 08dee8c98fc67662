"""Scripts that the Makefile runs. Run one from the root, as `python -m tools.NAME`."""
