"""Does a break fail some test of the package? Only the tests that run its line are tried."""

import time
from itertools import groupby

import pytest

from .breaks import REACHED, ROOT, swap_in, watch
from .forks import in_a_copy, side_by_side

CPU_SECONDS = 120


def first_failures(lines, n_workers):
    """For each line, the first test that each break fails, or None."""
    options = ["-qq", "--tb=no", "--capture=sys", "--assert=plain", "-p", "no:cacheprovider"]
    tests = [str(ROOT / "tests"), f"--ignore={ROOT / 'tests' / 'book'}"]
    plugin = Breaker(lines, n_workers)
    pytest.main([*options, *tests], plugins=[plugin])
    if plugin.failures is None:
        raise SystemExit("The tests must pass with nothing broken.")
    return plugin.failures


class Breaker:
    """A pytest plugin that, once the tests are collected, runs them in copies of the process."""

    def __init__(self, lines, n_workers):
        self.lines, self.n_workers, self.failures = lines, n_workers, None

    def pytest_runtestloop(self, session):
        if session.testsfailed:  # in collection
            return True
        files = [list(tests) for _, tests in groupby(session.items, lambda test: test.path)]
        surveys = side_by_side(lambda tests: in_a_copy(self.survey, tests), files, self.n_workers)
        self.surveyed = {name: found for survey in surveys for name, found in survey.items()}
        self.tests = session.items
        self.failures = list(side_by_side(self.try_breaks, self.lines, self.n_workers))
        return True

    def survey(self, tests):
        """The lines that each test runs, and the CPU time that it takes."""
        watch(self.lines)
        found = {}
        for test, following in zip(tests, [*tests[1:], None], strict=True):
            REACHED.clear()
            start = time.process_time()
            if fails(test, following):
                raise SystemExit(f"{test.nodeid} fails with nothing broken")
            found[test.nodeid] = set(REACHED), time.process_time() - start
        return found

    def try_breaks(self, line):
        def promise(test):
            """A quick test of few equations is likely to be about this one."""
            places, seconds = self.surveyed[test.nodeid]
            return len(places) * (seconds + 0.01)

        tests = [test for test in self.tests if line.place in self.surveyed[test.nodeid][0]]
        tests.sort(key=promise)
        failures = []
        for broken in line.breaks:
            try:
                found = in_a_copy(first_failure, line, broken, tests, cpu_seconds=CPU_SECONDS)
            except TimeoutError:
                found = "the tests never end"
            failures.append(found)
            tests.sort(key=lambda test: test.nodeid not in failures)
        return failures


def first_failure(line, broken, tests):
    swap_in(line.path, {line.row: broken.text})
    pairs = zip(tests, [*tests[1:], None], strict=False)
    return next((test.nodeid for test, following in pairs if fails(test, following)), None)


def fails(test, following):
    test.ihook.pytest_runtest_protocol(item=test, nextitem=following)
    return test.session.testsfailed > 0
