"""The rows of a fit, which profile intervals and the likelihood-ratio test need again."""

from dataclasses import dataclass, replace

from ..._input import Training

MOST_ENTRIES = 2**20  # 8 MB


@dataclass(frozen=True)
class KeptRows:
    """The training rows, if they are kept. Copies of a model share them, and pickles drop them."""

    data: Training | None = None

    @classmethod
    def of(cls, data: Training) -> "KeptRows":
        """A copy of the rows, since the caller may change the arrays. A large table is not kept."""
        if data.X.size > MOST_ENTRIES:
            return cls()
        table = replace(data.table, X=data.X.copy())
        counts = None if data.counts is None else data.counts.copy()
        return cls(Training(table, data.t.copy(), data.classes, counts))

    def __deepcopy__(self, memo: dict[int, object]) -> "KeptRows":
        return self

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return KeptRows, ()
