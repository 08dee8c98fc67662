"""Timings of prml4 beside its peers. Run ``make bench``."""
