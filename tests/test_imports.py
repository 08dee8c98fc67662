"""Importing the package disturbs nothing. `make lint` checks which way its imports go."""

import subprocess
import sys


def run(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout


def test_fitting_loads_no_optional_library():
    loaded = run(
        "import sys, prml4\n"
        "prml4.LogisticRegression(alpha=1).fit([[0], [1]], [0, 1]).summary()\n"
        "print(*sys.modules)"
    ).split()
    assert "prml4" in loaded
    assert not {"sklearn", "pandas", "statsmodels", "matplotlib", "IPython"} & set(loaded)


def test_importing_changes_no_setting_and_loads_no_pyplot():
    before, after = run(
        "import sys, warnings, matplotlib, numpy, scipy.linalg, scipy.special\n"
        "def state():\n"
        "    print(hash(repr([numpy.geterr(), numpy.get_printoptions(), warnings.filters,\n"
        "        dict.items(matplotlib.rcParams), numpy.random.get_state()])),\n"
        "        'matplotlib.pyplot' in sys.modules)\n"
        "state()\n"
        "from prml4 import book, datasets, marking, metrics, plot\n"
        "state()"
    ).splitlines()
    assert before == after
