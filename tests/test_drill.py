"""What `drill` stores and refuses. tests/book/test_drills.py answers drills in a browser."""

import html
import itertools
import json
import re

import numpy as np
import pytest

from prml4.book import drill

pytest.importorskip("IPython")


@pytest.fixture
def shown(monkeypatch):
    """Call `drill`, and get what it displayed."""
    bundles = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: bundles.append(bundle))

    def run(question, **options):
        drill(question, **options)
        return bundles.pop()

    return run


def stored_sets(bundle):
    return json.loads(html.unescape(re.search("data-sets='(.*?)'", bundle["text/html"])[1]))


def fixed(answers, slips=None, given="Given", working="Steps"):
    return lambda rng: {
        "given": given,
        "answers": answers,
        "working": working,
        "slips": slips or {},
    }


def thirds(rng):
    n = rng.integers(1, 100)
    return {"given": f"n = {n}", "answers": {"A third": n / 3}, "working": f"{n} / 3"}


def test_sets_are_different_and_follow_the_seed(shown):
    sets = stored_sets(shown(thirds, sets=60))
    assert len({numbers["given"] for numbers in sets}) == len(sets) == 60
    assert shown(thirds) == shown(thirds) != shown(thirds, seed=1)


def test_without_scripts_it_is_the_first_set_and_its_working(shown):
    bundle = shown(thirds)
    first = stored_sets(bundle)[0]
    page = re.sub("data-sets='.*?'", "", bundle["text/html"])
    for text in first["given"], first["working"], first["shown"][0], "A third":
        assert text in bundle["text/plain"] and f">{text}<" in page


def test_whole_numbers_are_exact_and_the_reader_is_told_the_digits(shown):
    mixed = shown(fixed({"a": np.int64(3), "b": 2, "c": 2.0}), sets=1, decimals=3)
    (numbers,) = stored_sets(mixed)
    assert numbers["shown"] == ["3", "2", "2.000"]
    assert numbers["tolerances"] == [0, 0, 0.0015]
    assert "3 decimal places" in mixed["text/html"]
    assert "in whole numbers" in shown(fixed({"a": 3}), sets=1)["text/html"]


@pytest.mark.parametrize(("value", "text"), [(0.125, "0.13"), (-0.125, "-0.13"), (0.0, "0.00")])
def test_another_machines_rounding_changes_nothing(shown, value, text):
    low, high = (shown(fixed({"a": value + error}), sets=1) for error in (-1e-14, 1e-14))
    assert low == high
    assert stored_sets(low)[0]["shown"] == [text]


def test_a_set_is_dropped_if_a_slip_could_pass_for_the_answer_or_for_another_slip(shown):
    cases = iter(
        [
            None,
            fixed({"a": 1.0, "b": 2}, {"near": {"a": 1.02}}, "near the answer")(None),
            fixed({"a": 1.0, "b": 2}, {"one": {"a": 3}, "two": {"a": 3.01}}, "alike")(None),
            fixed({"a": 1.0, "b": 2}, {"one": {"a": 3}, "two": {"a": 3, "b": 5}}, "hidden")(None),
            fixed({"a": 1.0, "b": 2}, {"one": {"a": 3}, "two": {"a": 1, "b": 5}}, "good")(None),
        ]
    )
    (numbers,) = stored_sets(shown(lambda rng: next(cases), sets=1))
    assert numbers["given"] == "good"
    assert numbers["slips"] == {"one": [3, None], "two": [1, 5]}


def test_given_text_stays_text(shown):
    text = "<i>x</i> & 'y' \"z\" $given &lt;"
    bundle = shown(fixed({text: 1}, {text: {text: 2}}, text, text), sets=1)
    (numbers,) = stored_sets(bundle)
    assert "<i>" not in bundle["text/html"]
    assert bundle["text/html"].count(html.escape(text)) == 4  # given, working, and the label twice
    assert [numbers["given"], numbers["working"], *numbers["slips"]] == [text] * 3


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (fixed({"a": 1}), {"sets": 2}, "only 1 of 2 different sets"),
        (lambda rng: None, {"sets": 1}, "only 0 of 1"),
        (fixed({}), {}, "needs answers"),
        (lambda rng: {"given": "", "answers": {"a": 1}}, {}, "must return.*working"),
        (lambda rng: {**thirds(rng), "slip": {}}, {}, "must return.*slip"),
        (fixed({"a": "yes"}), {}, "finite number, not 'yes'"),
        (fixed({"a": np.nan}), {}, "finite number, not nan"),
        (fixed({"a": 1}, {"advice": {"a": np.inf}}), {}, "finite number, not inf"),
        (fixed({"a": 1}, {"advice": {"b": 2}}), {}, "the slip 'advice'"),
        (fixed({"a": 1}, {"advice": 2}), {}, "the slip 'advice'"),
        (thirds, {"sets": 0}, "needs a set"),
        (thirds, {"tolerance": 0.001}, "half its last decimal"),
    ],
)
def test_an_authors_mistake_is_named(shown, question, options, message):
    with pytest.raises(ValueError, match=message):
        shown(question, **options)


def test_every_set_must_have_the_same_boxes(shown):
    labels = itertools.cycle("ab")
    with pytest.raises(ValueError, match="same labels"):
        shown(lambda rng: fixed({next(labels): 1})(rng))
