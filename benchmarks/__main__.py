"""python -m benchmarks [PART ...] prints each part as a Markdown table."""

import argparse
import os
import platform
import warnings
from importlib.metadata import version

from . import bayesian, default_waits, fits, others, text, waits

PARTS = {
    "fits": fits.run,
    "bayesian": bayesian.run,
    "default-waits": default_waits.run,
    "text": text.run,
    "waits": waits.run,
    "predictions": others.predictions,
    "scaling": others.scaling,
    "memory": others.memory,
    "perceptron": others.perceptron,
    "sgd": others.sgd,
    "import": others.import_time,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}; by default, all")
chosen = parser.parse_args().parts or list(PARTS)
if unknown := set(chosen) - set(PARTS):
    parser.error(f"no such part: {', '.join(sorted(unknown))}")

packages = ("numpy", "scipy", "scikit-learn", "statsmodels", "glum")
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
print(", ".join(f"{name} {version(name)}" for name in packages))
warnings.simplefilter("ignore")  # some parts are separable or cut short on purpose
for part in chosen:
    print(f"\n## {part}\n", flush=True)
    PARTS[part]()
