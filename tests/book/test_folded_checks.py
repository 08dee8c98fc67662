"""A first reading is not broken up by checks: they sit in the folds of their derivations."""

import pytest
from contents import SECTIONS, cells_before

MOST_OPEN_TICKS = 4  # enough to show a reader what a check is


def is_folded_with_its_output(cell):
    return "hide-cell" in cell.metadata.get("tags", [])


@pytest.mark.parametrize("path", SECTIONS, ids=lambda path: path.stem)
def test_few_ticks_stand_open_on_the_main_path(path):
    open_ticks = [
        line
        for cell in cells_before(path, "Going further")
        if not is_folded_with_its_output(cell)
        for output in cell.get("outputs", [])
        for line in output.get("text", "").splitlines()
        if line.startswith("✓")
    ]
    assert len(open_ticks) <= MOST_OPEN_TICKS, "\n".join(open_ticks)
