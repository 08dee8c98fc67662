"""Seven small data sets, seeded toy problems, and a split into training and test rows."""

from ._files import (
    Dataset,
    load_challenger,
    load_default,
    load_digits,
    load_federalist,
    load_house_votes,
    load_iris,
    load_penguins,
)
from ._random import make_arcs, make_gaussian_classes, make_logistic, train_test_split

__all__ = [
    "Dataset",
    "load_challenger",
    "load_default",
    "load_digits",
    "load_federalist",
    "load_house_votes",
    "load_iris",
    "load_penguins",
    "make_arcs",
    "make_gaussian_classes",
    "make_logistic",
    "train_test_split",
]
