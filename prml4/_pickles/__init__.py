"""Opens pickles of earlier releases. tests/test_release.py holds this on stored files.

Nothing else in the package knows the old modules or the old private attributes. A migration
changes a model's state in place, from the format that it was stored in to today's.
"""

from .._sklearn.estimator import MIGRATIONS
from . import basis, bayesian, discriminants, format_3, generative, regression
from .moved import forward_old_modules

MIGRATIONS[1] = MIGRATIONS[2] = (
    basis.MIGRATIONS
    | bayesian.MIGRATIONS
    | discriminants.MIGRATIONS
    | generative.MIGRATIONS
    | regression.MIGRATIONS
)
MIGRATIONS[3] = format_3.MIGRATIONS
forward_old_modules()
