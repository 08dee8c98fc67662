"""The parts of ``tests/mutants.py``."""
