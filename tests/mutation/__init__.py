"""Mutation testing: ``mutants.py`` is the program that `make mutants` runs."""
