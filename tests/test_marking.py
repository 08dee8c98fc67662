"""The marker accepts what is right, rejects what is not, and says why."""

import numpy as np
import pytest
from scipy.special import softmax

from prml4.marking import Marker


def naive_softmax(a):
    return np.exp(a) / np.exp(a).sum()


def stable_softmax(a):
    return naive_softmax(a - a.max())


@pytest.fixture
def marker():
    cases = {"small scores": (np.array([0.0, 1.0]),), "large scores": (np.array([999.0, 998.0]),)}
    return Marker(softmax, cases, {"Normalise.": np.exp, "Subtract the maximum.": naive_softmax})


def test_another_right_function_passes(marker):
    assert marker.verdict(stable_softmax) == "✓ Right in every case (2 tried)."
    assert marker.verdict(lambda a: stable_softmax(a).tolist()).startswith("✓")


def test_an_untouched_starter_is_not_written_yet(marker):
    def starter(a):
        raise NotImplementedError

    assert marker.verdict(starter).startswith("Not written yet")


def test_a_slip_gets_its_own_advice_only(marker):
    verdict = marker.verdict(lambda a: np.e**a)
    assert verdict.startswith("✗ Wrong for small scores: entry [0] of the result is 1, but")
    assert "Normalise." in verdict
    assert "maximum" not in verdict


def test_overflow_is_recognised_without_a_warning(marker):
    verdict = marker.verdict(naive_softmax)
    assert verdict.startswith("✗ Wrong for large scores: entry [0] of the result is nan")
    assert verdict.endswith("Subtract the maximum.")


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda a: None, "return statement"),
        (lambda a: "soft", "not a number"),
        (lambda a: [a, 1.0], "not a number"),
        (lambda a: softmax(a)[:, None], "shape (2, 1), but should have shape (2,)"),
        (lambda a: softmax(a) * [1, 1.00001], "entry [1]"),
    ],
)
def test_an_unforeseen_fault_is_named_and_gets_no_advice(marker, function, words):
    verdict = " ".join(marker.verdict(function).split())
    assert verdict.startswith("✗")
    assert words in verdict
    assert "Normalise" not in verdict


def test_changing_an_argument_fails_and_spoils_no_later_attempt(marker):
    def in_place(a):
        result = stable_softmax(a)
        a *= 2
        return result

    assert marker.verdict(in_place).startswith("✗ The function changes its arguments")
    assert marker.verdict(stable_softmax).startswith("✓")


def test_the_students_own_exception_passes_through(marker):
    with pytest.raises(IndexError):
        marker.verdict(lambda a: a[5])


def test_each_part_of_a_tuple_is_marked():
    marker = Marker(lambda x: (x.sum(), 2 * x), {"a pair": (np.array([1.0, 2.0]),)})
    assert marker.verdict(lambda x: (3, x + x)).startswith("✓")
    assert "entry [0] of returned value 2 is 1" in marker.verdict(lambda x: (3, x))
    assert "tuple of 2 values" in marker.verdict(lambda x: 3)


def test_atol_decides_whether_a_tiny_value_counts():
    cases = {"a far tail": (-40.0,)}
    assert Marker(np.exp, cases).verdict(lambda a: 0.0).startswith("✓")
    assert Marker(np.exp, cases, atol=0).verdict(lambda a: 0.0).startswith("✗")


@pytest.mark.parametrize(
    ("cases", "slips", "message"),
    [
        ({}, {}, "at least one case"),
        ({"a negative": (-1.0,)}, {}, "not finite for a negative"),
        ({"one": (1.0,)}, {"Take the root.": abs}, "No case tells"),
    ],
)
def test_a_marker_that_could_pass_a_wrong_answer_is_refused(cases, slips, message):
    with pytest.raises(ValueError, match=message):
        Marker(np.sqrt, cases, slips)
