import base64
import html
import inspect
import io
import json
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from prml4.book import check, show, show_source, slider


@pytest.fixture
def shown(monkeypatch):
    """What the notebook would have displayed, as dictionaries from media type to content."""
    bundles = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: bundles.append(bundle))
    return bundles


def attribute(markup, name):
    return html.unescape(re.search(f' {name}="([^"]*)"', markup)[1])


def pixels(uri):
    image = Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2])))
    return np.asarray(image.convert("RGBA"))


def grey_square(level):
    figure = Figure(figsize=(1, 1))
    figure.add_axes((0, 0, 1, 1), facecolor=str(level), xticks=[], yticks=[])
    return figure


def grey_level(uri):
    return np.median(pixels(uri)[..., 0]) / 255


@pytest.mark.parametrize(
    ("claim", "options", "line"),
    [
        ("4.97", {}, "✓ (4.97) agrees with sampling (rtol 1e-09)"),
        ("The mean", {"atol": 1e-6}, "✓ The mean: agrees with sampling (rtol 1e-09, atol 1e-06)"),
        ("4.153", {"bound": [0.01, 0.02]}, "✓ (4.153) agrees with sampling (error at most 0.02)"),
    ],
)
def test_check_prints_one_line_whatever_the_error(capsys, claim, options, line):
    for error in 0, 1e-11:
        check(claim, [1, 2 + error], [1, 2], by="sampling", **options)
        assert capsys.readouterr().out == line + "\n"


@pytest.mark.parametrize(
    "options", [{"rtol": 0.01}, {"atol": 1}, {"rtol": 0.005, "atol": 0.5}, {"bound": 1, "rtol": 9}]
)
@pytest.mark.parametrize("sign", [1, -1])
def test_check_fails_just_beyond_its_tolerance(options, sign):
    check("4.1", -100 + sign * 0.999, -100, **options)
    with pytest.raises(AssertionError, match="disagrees"):
        check("4.1", -100 + sign * 1.001, -100, **options)


def test_check_names_the_element_that_breaks_its_own_bound(capsys):
    with pytest.raises(AssertionError, match=r"\(4\.1\) .* at \[0, 1\]: 0.5 against 0"):
        check("4.1", [[3, 0.5]], 0, bound=[4, 0.1])
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("ours", "independent", "reason"),
    [
        (np.ones((3, 1)), np.ones(3), "shape"),
        ([], [], "empty"),
        ([], 0, "empty"),
        (np.nan, np.nan, "NaN"),
        (1, np.inf, "infinity"),
    ],
)
def test_check_refuses_a_comparison_that_proves_nothing(ours, independent, reason):
    with pytest.raises(AssertionError, match=reason):
        check("4.1", ours, independent)


@pytest.mark.parametrize("options", [{"bound": np.nan}, {"rtol": np.inf}, {"bound": -1}])
def test_check_refuses_a_meaningless_tolerance(options):
    with pytest.raises(ValueError, match="tolerance"):
        check("4.1", 1, 2, **options)


class Circle:
    @property
    def radius(self):
        return 1


def test_show_source_shows_the_real_source_under_its_name(shown):
    show_source(check, Circle.radius)
    assert f"# prml4.book.check\n{inspect.getsource(check)}" in shown[0]["text/markdown"]
    assert "Circle.radius\n@property\ndef radius(self):\n    return 1" in shown[1]["text/markdown"]


def test_show_carries_its_alt_text_intact(shown):
    alt = 'Where a < b & "c" > d'
    show(grey_square(0.25), alt)
    (bundle,) = shown
    assert attribute(bundle["text/html"], "alt") == bundle["text/plain"] == alt
    assert grey_level(attribute(bundle["text/html"], "src")) == pytest.approx(0.25, abs=0.02)


def test_show_makes_a_transparent_figure_white_and_closes_it(shown):
    plt.switch_backend("agg")
    figure = plt.figure(figsize=(1, 1), facecolor="none")
    figure.text(0.5, 0.5, "x")
    show(figure, "A letter")
    image = pixels(attribute(shown[0]["text/html"], "src"))
    assert image[0, 0].min() > 250 and image[..., 3].min() == 255
    assert not plt.fignum_exists(figure.number)


def test_show_needs_alt_text():
    with pytest.raises(ValueError, match="alt"):
        show(grey_square(0), " ")


@pytest.mark.parametrize("start", [2, -1])
def test_slider_holds_a_frame_for_each_value_and_starts_at_its_still(shown, start):
    levels = [0.0, 1 / 3, 0.75]
    slider(grey_square, iter(levels), label="a < b", alt="A square", start=start)
    markup = shown[0]["text/html"]
    frames = attribute(markup, "data-frames").split()
    assert [grey_level(frame) for frame in frames] == pytest.approx(levels, abs=0.02)
    assert json.loads(attribute(markup, "data-captions")) == ["0", "0.333", "0.75"]
    assert grey_level(attribute(markup, "src")) == pytest.approx(0.75, abs=0.02)
    assert attribute(markup, "value") == attribute(markup, "max") == "2"
    assert "<span>a &lt; b: <output>0.75</output>" in markup


def test_slider_refuses_one_value_or_a_start_beyond_its_end():
    with pytest.raises(ValueError, match="at least two"):
        slider(grey_square, [0.5], label="a", alt="A square")
    with pytest.raises(IndexError):
        slider(grey_square, [0.0, 0.5], label="a", alt="A square", start=2)
