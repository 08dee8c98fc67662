"""Break each line that ends in an equation's number, and list the breaks that go unnoticed.

An equation from past the chapter has no number, so its line names its check: `# [Leapfrog]`.
A break is a flipped sign, or a value times 1.5. It is made in memory, and never in a file.
Each must fail a test of the package. If the book checks the line's equations, each break must
also fail one of those checks, and each of those checks must fail for some break.
"""

import argparse
import os
import re
import sys
from dataclasses import replace
from pathlib import Path

sys.path.insert(1, str(Path(__file__).resolve().parents[1]))  # the tests' helpers
sys.path.insert(1, str(Path(__file__).resolve().parents[2]))  # this checkout's package

from mutation import own_checks, suite
from mutation.breaks import functions_by_file, tagged_lines
from mutation.forks import side_by_side

# These scale a vector of which only the direction is used, so they change no result.
HARMLESS = {
    "mode, axes = find_mode(log_f, z0); axes = 1.5 * axes",
    "J, W = linalg.eigh(S_B, S_W); W = 1.5 * W",
    "return (1.5 * (W[k] - W[j]))",
}


def is_chosen(line, choice):
    if choice in line.equations or re.fullmatch(r"4\.\d+", choice):
        return choice in line.equations
    paths = [line.path, *filter(None, map(own_checks.home, line.equations))]
    return any(choice in path.as_posix() for path in paths)


def checked(line):
    return [equation for equation in line.equations if own_checks.home(equation)]


def missed_by_the_book(line):
    faults, caught = [], set()
    for equation in checked(line):
        check = f"the check of ({equation}) in {own_checks.home(equation).name}"
        try:
            verdicts = own_checks.verdicts(line, equation)
        except RuntimeError as error:
            faults.append(f"{check} fails unbroken: {str(error).strip().splitlines()[-1]}")
            continue
        if verdicts is None:
            faults.append(f"{check} never runs this line")
        elif not any(verdicts):
            faults.append(f"{check} passes with every break")
        else:
            caught |= {b for b, verdict in zip(line.breaks, verdicts, strict=True) if verdict}
    missed = [b for b in line.breaks if caught and b not in caught and not b.passed_on]
    return faults + [f"no check of its own fails for: {b.text.strip()}" for b in missed]


def missed_by_the_tests(line, failures):
    pairs = zip(line.breaks, failures, strict=True)
    return [f"no test fails for: {b.text.strip()}" for b, failure in pairs if not failure]


def report(judge, lines, faults_by_line):
    n_faults = 0
    for line, faults in zip(lines, faults_by_line, strict=True):
        if faults:
            print(f"{line.place} ({'), ('.join(line.equations)})", *faults, sep="\n    ")
        n_faults += len(faults)
    n_breaks = sum(len(line.breaks) for line in lines)
    print(f"{judge}: {len(lines)} lines, {n_breaks} breaks, {n_faults} faults")
    return n_faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "choices",
        nargs="*",
        help="equations (4.97, Leapfrog), or parts of a notebook's path (4_3) or a source file's",
    )
    parser.add_argument("--only", choices=["book", "tests"], help="ask only one of the two")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if sys.platform == "win32":
        parser.error("breaks are made in forked processes, so this needs Linux or macOS")

    lines = [
        replace(line, breaks=tuple(b for b in line.breaks if b.text.strip() not in HARMLESS))
        for line in tagged_lines()
        if not options.choices or any(is_chosen(line, choice) for choice in options.choices)
    ]
    if not lines:
        parser.error(f"no line of an equation matches {options.choices}")
    functions_by_file()
    n_faults = 0
    if options.only != "book":
        failures = suite.first_failures(lines, options.workers)
        n_faults += report("The tests", lines, map(missed_by_the_tests, lines, failures))
    if options.only != "tests":
        lines = [line for line in lines if checked(line)]
        own_checks.prepare(equation for line in lines for equation in checked(line))
        faults = side_by_side(missed_by_the_book, lines, options.workers)
        n_faults += report("The book", lines, faults)
    return n_faults > 0


if __name__ == "__main__":
    sys.exit(main())
