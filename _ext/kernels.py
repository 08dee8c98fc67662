"""The environment that the notebooks' kernels inherit, so that any shell builds the same pages."""

import importlib
import os

from sphinx.application import Sphinx


def prepare_for_kernels(app: Sphinx) -> None:
    # Whether a fit shows its progress depends on the machine's speed, so no page may show it.
    os.environ["PRML4_PROGRESS"] = "0"
    # Notebooks run side by side, where threaded linear algebra would only get in its own way.
    os.environ["OMP_NUM_THREADS"] = "1"
    # A backend chosen in the shell would override the notebooks' own.
    os.environ.pop("MPLBACKEND", None)
    # The first import builds a cache of fonts and may say so, which a page would show as an output.
    importlib.import_module("matplotlib.font_manager")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", prepare_for_kernels)
    return {"parallel_read_safe": True}
