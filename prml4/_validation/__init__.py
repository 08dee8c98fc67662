"""The one path by which users' tables, labels and weights become arrays."""

from .arrays import read_array, read_sample_weight
from .cells import Cells, TableLike, read_cells
from .labels import Label, LabelsLike, read_labels
from .tables import Table, read_table
from .training import Training, read_training

__all__ = [
    "Cells",
    "Label",
    "LabelsLike",
    "Table",
    "TableLike",
    "Training",
    "read_array",
    "read_cells",
    "read_labels",
    "read_sample_weight",
    "read_table",
    "read_training",
]
