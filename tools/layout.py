"""Where the book's notebooks are."""

from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CHAPTERS = ROOT / "chapters"


def notebooks(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the notebooks under the folders named, less Jupyter's checkpoints."""
    found = [
        notebook
        for path in paths
        for notebook in (sorted(path.rglob("*.ipynb")) if path.is_dir() else [path])
    ]
    return [path for path in found if ".ipynb_checkpoints" not in path.parts]
