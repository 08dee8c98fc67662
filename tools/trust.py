"""Mark the book's notebooks as trusted, without which JupyterLab does not move a stored slider."""

import subprocess
import sys

from .layout import CHAPTERS, notebooks

if __name__ == "__main__":
    # The list is made here because the shells of Windows do not expand a *.
    sys.exit(subprocess.call([sys.executable, "-m", "nbformat.sign", *notebooks([CHAPTERS])]))
