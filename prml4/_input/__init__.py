"""The one path by which users' tables, labels and weights become arrays."""

# ruff: noqa: F401
from .arrays import as_array, as_numbers, is_sparse, read_array, read_sample_weight
from .cells import Cells, TableLike, read_cells, row_index, take_rows
from .labels import (
    Label,
    LabelsLike,
    as_labels,
    class_numbers,
    read_classes,
    read_labels,
    require_discrete,
)
from .names import Names, in_order, names_along, read_named
from .tables import Accepts, Table, read_table
from .training import Training, read_batch, read_targets, read_training, warn_of_lookalikes
