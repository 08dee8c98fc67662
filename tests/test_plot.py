import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import prml4
from prml4 import (
    BayesianLogisticRegression,
    GaussianClassifier,
    LogisticRegression,
    datasets,
    metrics,
    plot,
)
from prml4._grid import fill_grid

X = np.array([[-1.0, 0.0], [1.0, 2.0], [0.5, 1.0]])

FLIGHTS = datasets.load_challenger()
THREE_CLASSES = np.arange(6)[:, None], [0, 0, 1, 1, 2, 2]


@pytest.fixture
def ax():
    with matplotlib.rc_context(plot.STYLE):
        axes = FigureCanvasAgg(Figure()).figure.subplots()
        axes.set(xlim=(-2, 2), ylim=(-1, 3))
        yield axes


def color_at(ax, *point):
    """The rendered colour at a point in data coordinates."""
    ax.figure.canvas.draw()
    column, row = ax.transData.transform(point).astype(int)
    return np.asarray(ax.figure.canvas.buffer_rgba())[::-1][row, column, :3] / 255


def class_at(ax, *point):
    """The class whose colour, mixed with white, is rendered at a point."""
    ink = 1 - color_at(ax, *point)
    inks = 1 - np.array([to_rgb(color) for color in plot.COLORS])
    return np.argmax(inks @ ink / np.linalg.norm(inks, axis=1))


def legend(ax):
    return [text.get_text() for text in ax.legend().get_texts()]


def challenger():
    return LogisticRegression().fit(FLIGHTS.X, FLIGHTS.y)


def test_importing_loads_no_pyplot_and_changes_no_setting():
    code = (
        "import sys, matplotlib; before = matplotlib.rcParams.copy(); import prml4.plot;"
        "assert dict.items(matplotlib.rcParams) == dict.items(before);"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_ten_classes_have_their_own_colours_and_markers():
    assert len(set(plot.COLORS)) == len(set(plot.MARKERS)) == 10
    assert tuple(plot.STYLE["axes.prop_cycle"].by_key()["color"]) == plot.COLORS


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_points_keep_their_colour_when_a_class_is_absent(ax, container):
    plot.points(ax, X, container(["c", "a", "c"]), classes=["a", "b", "c"], s=200, lw=0, ec="k")
    assert [class_at(ax, *x) for x in X] == [2, 0, 2]
    assert legend(ax) == ["a", "c"]


def test_class_names_stay_literal_and_labels_may_be_maths(ax):
    plot.points(ax, X, ["$x$", "_a", r"$\nonsense$"])
    plot.points(ax, X, [0, 0, 0], labels=["$C_1$"])
    assert legend(ax) == [r"\$\nonsense\$", r"\$x\$", "\u200b_a", "$C_1$"]
    ax.figure.canvas.draw()


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
@pytest.mark.parametrize("classes", [["a", "b", "c"], [7, -1, 3], ["maybe", False, True]])
def test_regions_keep_their_colour_when_a_class_is_absent(ax, classes, container):
    def predict(Z):
        return container([classes[1 + (x1 > 0 and x2 > 1)] for x1, x2 in Z.tolist()])

    plot.regions(ax, predict, classes, resolution=40)
    assert [class_at(ax, *x) for x in [(1, 2), (-1, 2), (1, 0)]] == [2, 1, 1]


@pytest.mark.parametrize(
    "predict",
    [
        lambda Z: np.ma.array(np.ones(len(Z), dtype=int), mask=Z[:, 0] < 0),
        lambda Z: np.where(Z[:, 0] < 0, None, 1),
        lambda Z: np.where(Z[:, 0] < 0, np.nan, 1),
        lambda Z: np.where(Z[:, 0] < 0, -1, 1),
    ],
)
def test_undecided_regions_are_grey(ax, predict):
    plot.regions(ax, predict, [0, 1], resolution=40)
    grey = color_at(ax, -1, 1)
    assert np.ptp(grey) == 0 and 0.5 < grey[0] < 0.8
    assert class_at(ax, 1, 1) == 1


def test_a_boundary_lies_on_its_level_and_is_in_the_legend(ax):
    plot.boundary(ax, lambda Z: np.hypot(Z[:, 0], Z[:, 1] - 1), 1.5, label="ring", c="red", lw=4)
    vertices = ax.collections[0].get_paths()[0].vertices
    assert_allclose(np.hypot(*(vertices - [0, 1]).T), 1.5, atol=1e-3)
    assert_allclose(color_at(ax, 1.5, 1), [1, 0, 0])
    assert legend(ax) == ["ring"]


def test_labelled_boundaries_all_differ(ax):
    plot.boundary(ax, lambda Z: Z[:, 0], label="chosen", ls="--")
    for k in range(6):
        plot.boundary(ax, lambda Z: Z[:, 0], k / 4, label=str(k), resolution=5)
    assert len({(line.get_color(), line.get_linestyle()) for line in ax.lines}) == 7
    assert ax.collections[1].get_linestyle() != ax.collections[2].get_linestyle()


@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
def test_with_one_input_every_row_shows_at_its_class(ax, shape):
    plot.points(ax, FLIGHTS.X.reshape(shape), FLIGHTS.y)
    drawn = np.vstack([dots.get_offsets() for dots in ax.collections])
    assert len(np.unique(drawn, axis=0)) == 23
    t = np.unique(FLIGHTS.y, return_inverse=True)[1]
    assert sorted(drawn.round().tolist()) == sorted(np.column_stack([FLIGHTS.X, t]).tolist())


@pytest.mark.parametrize("scale", ["linear", "log"])
@pytest.mark.parametrize("model", [LogisticRegression(), BayesianLogisticRegression(alpha=0.01)])
def test_a_curve_spans_the_view_with_the_models_own_band(ax, model, scale):
    model.fit(pd.DataFrame({"temperature": FLIGHTS.X[:, 0]}), FLIGHTS.y)
    ax.set(xlim=(30, 85), xscale=scale)
    plot.curve(ax, model, FLIGHTS.X, FLIGHTS.y, level=0.8, label="fit")
    x, p = ax.lines[0].get_data()
    assert_allclose([x[0], x[-1], *ax.get_xlim()], [30, 85, 30, 85])
    assert_allclose(p, model.predict_proba(x[:, None])[:, 1])
    edge = ax.collections[-1].get_paths()[0].vertices
    assert_allclose(
        np.unique(edge[edge[:, 0] == x[0], 1]), model.predict_interval([[30]], 0.8)[0, 1]
    )
    assert legend(ax) == [*map(str, model.classes_), "fit"]


def test_a_curve_has_no_band_if_the_model_has_none_or_none_is_wanted(ax):
    plot.curve(ax, GaussianClassifier().fit(FLIGHTS.X, FLIGHTS.y), label="generative")
    plot.curve(ax, challenger(), level=None, label="logistic")
    assert not ax.collections
    assert [line.get_linestyle() for line in ax.lines] == ["-", "--"]


def test_a_reliability_plot_shows_how_many_rows_each_bin_has(ax):
    p = np.repeat([0.01, 0.95], [9187, 13])
    plot.reliability(ax, metrics.reliability_curve(np.arange(len(p)) % 2, p))
    assert [text.get_text() for text in ax.texts] == ["9,187", "13"]
    large, small = ax.collections[0].get_sizes()
    assert large > 3 * small


def test_the_counts_of_a_reliability_plot_do_not_overprint():
    ax = Figure(figsize=(5, 3.6), layout="constrained").subplots()
    rng = np.random.default_rng(0)
    p = rng.random(20_000)
    y = rng.random(len(p)) < p
    plot.reliability(ax, metrics.reliability_curve(y, p, 50))
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_visible()]
    assert len(boxes) >= 10
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)
    ax.text(0, 1, "the user's own")
    for power in 0.9, 1.1:
        plot.reliability(ax, metrics.reliability_curve(y, p**power))
    assert [text.get_text() for text in ax.texts if text.get_visible()] == ["the user's own"]


def test_a_curve_has_no_band_where_the_fit_has_no_intervals(ax):
    with pytest.warns(prml4.SeparationWarning):
        separated = LogisticRegression().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    changed = challenger()
    changed.weights_ = [0, 1]
    for model in separated, changed:
        plot.curve(ax, model)
        x, p = ax.lines[-1].get_data()
        assert_allclose(p, model.predict_proba(x[:, None])[:, 1])
    assert not ax.collections
    with pytest.raises(ValueError, match="level must be"):
        plot.curve(ax, challenger(), level=95)


def test_a_boundary_outside_the_view_draws_nothing(ax):
    plot.boundary(ax, lambda Z: Z[:, 0] + 10)
    assert not ax.collections


@pytest.mark.parametrize("form", [lambda p: p, lambda p: np.column_stack([1 - p, p])])
def test_probability_runs_from_class_0_through_white_to_class_1(ax, form):
    image = plot.probability(ax, lambda Z: form(0.5 + Z[:, 0] / 5), levels=[0.7])
    assert [class_at(ax, x1, 1) for x1 in (-1.8, 1.8)] == [0, 1]
    assert_allclose(color_at(ax, 0, 1), 1, atol=0.02)
    assert image.get_clim() == (0, 1)
    assert_allclose(ax.collections[0].get_paths()[0].vertices[:, 0], 1)


def test_an_ellipse_lies_at_its_mahalanobis_distance(ax):
    mean, covariance = np.array([1, 2]), np.array([[2, -0.9], [-0.9, 0.6]])
    plot.ellipse(ax, mean, covariance, [1, 2.5], label="class")
    angles = np.linspace(0, 6, 20)
    for patch, radius in zip(ax.patches, [1, 2.5], strict=True):
        d = patch.get_patch_transform().transform(np.c_[np.cos(angles), np.sin(angles)]) - mean
        assert_allclose(np.sum(d @ np.linalg.inv(covariance) * d, axis=1), radius**2)
    assert legend(ax) == ["class"]


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: plot.regions(ax, lambda Z: Z[:, 0] > 0, [False, True], resolution=20),
        lambda ax: plot.boundary(ax, lambda Z: Z[:, 0]),
        lambda ax: plot.probability(ax, lambda Z: Z[:, 0] > 0, levels=[0.5]),
        lambda ax: plot.ellipse(ax, [9, 9], np.eye(2)),
    ],
)
@pytest.mark.parametrize("aspect", ["auto", 1.0])
def test_the_view_stays_as_it_was(ax, draw, aspect):
    ax.set(autoscale_on=True, aspect=aspect)
    plot.points(ax, X, [0, 1, 1])
    ax.invert_yaxis()
    before = ax.axis()
    draw(ax)
    ax.figure.canvas.draw()
    assert (ax.axis(), ax.get_aspect()) == (before, aspect)


def test_histograms_share_their_bins(ax):
    plot.histograms(ax, [[0], [0.5], [3], [4]], list("aaab"), bins=2, histtype="bar")
    bars = [(bar.get_x(), bar.get_height()) for bar in ax.patches]
    assert bars == [(0, 2), (2, 1), (0, 0), (2, 1)]
    assert legend(ax) == ["a", "b"]


@pytest.mark.parametrize(
    ("draw", "measure", "xlabel"),
    [
        (plot.roc, metrics.roc_curve, "False positive rate"),
        (plot.reliability, metrics.reliability_curve, "Predicted probability"),
    ],
)
def test_curves_are_drawn_as_measured(ax, draw, measure, xlabel):
    curve = measure([0, 1, 0, 1], [0.1, 0.3, 0.6, 0.9])
    draw(ax, curve, label="model")
    assert_array_equal(ax.lines[-1].get_data(), curve[:2])
    assert (ax.get_xlabel(), legend(ax)) == (xlabel, ["model"])


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda ax: plot.points(ax, X.T, [0, 1]), "two columns"),
        (lambda ax: plot.points(ax, X, [0, 1]), "3 labels"),
        (lambda ax: plot.points(ax, X, [0, 1, np.nan]), "missing"),
        (lambda ax: plot.points(ax, X, np.ma.masked_equal([0, 1, 2], 2)), "missing"),
        (lambda ax: plot.points(ax, X, [0, 1, 2], classes=[0, 1]), "Label 2"),
        (lambda ax: plot.points(ax, X, [0, 1, 2], labels=["a"]), "one entry for each"),
        (lambda ax: plot.curve(ax, LogisticRegression(alpha=1).fit(X, [0, 1, 1])), "one input"),
        (lambda ax: plot.curve(ax, GaussianClassifier().fit(*THREE_CLASSES)), "two classes"),
        (lambda ax: plot.curve(ax, challenger(), FLIGHTS.X), "both X and y"),
        (lambda ax: plot.boundary(ax, lambda Z: Z), "one value per point"),
        (lambda ax: plot.probability(ax, lambda Z: Z[:, 0]), r"\[0, 1\]"),
        (lambda ax: plot.ellipse(ax, [0, 0], np.eye(3)), r"\(3, 3\)"),
        (lambda ax: plot.ellipse(ax, [0, 0], [[1, 2], [2, 1]]), "positive definite"),
        (lambda ax: plot.ellipse(ax, [0, 0], np.full((2, 2), np.nan)), "finite"),
        (lambda ax: plot.histograms(ax, X, [0, 1, 1]), "one column"),
    ],
)
def test_bad_input_is_refused_with_its_cause(ax, draw, message):
    with pytest.raises(ValueError, match=message):
        draw(ax)


def test_each_of_many_classes_has_a_look_of_its_own(ax):
    plot.points(ax, np.zeros((25, 2)), range(25))
    assert len({tuple(dots.get_facecolor()[0]) for dots in ax.collections}) == 25
    plot.regions(ax, lambda Z: np.floor(6.2 * (Z[:, 0] + 2)), range(25), resolution=60)
    assert len(np.unique(ax.images[0].get_array()[0], axis=0)) == 25


@pytest.mark.parametrize("scale", ["log", "symlog"])
@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: plot.regions(ax, lambda Z: Z[:, 0] > 0.5, [False, True]),
        lambda ax: plot.probability(ax, lambda Z: Z[:, 0] > 0.5),
    ],
)
def test_colours_change_where_the_prediction_does_on_any_scale(ax, scale, draw):
    ax.set(xscale=scale, xlim=(0.01, 10_000))
    draw(ax)
    assert [class_at(ax, x1, 1) for x1 in (0.3, 0.8, 5000)] == [0, 1, 1]


def test_an_ellipse_is_a_line_in_the_legend(ax):
    plot.ellipse(ax, [0, 0], np.eye(2), label="class", color="red", ls="--")
    (line,), _ = ax.get_legend_handles_labels()
    assert (to_rgb(line.get_color()), line.get_linestyle(), len(line.get_xdata())) == (
        (1, 0, 0),
        "--",
        0,
    )


@pytest.mark.parametrize("n", [2, 101, 400])
@pytest.mark.parametrize(
    "label",
    [
        lambda u, v, pixel: np.sin(7 * u) * np.cos(5 * v) > 0.3,
        lambda u, v, pixel: np.argmax([u, v, 0.9 - u - v, 0.36 + 0 * u], axis=0),
        lambda u, v, pixel: abs(u - 0.511) < 0.002,
        lambda u, v, pixel: abs(v - 0.3 - u**2) < 0.8 * pixel,
    ],
    ids=["blobs", "four classes", "strip", "thin curve"],
)
def test_refining_near_the_boundaries_gives_the_whole_grid_from_few_points(label, n):
    asked = []

    def classify(rows, columns):
        asked.append(len(rows))
        return label(rows / n, columns / n, 1 / n)

    assert_array_equal(
        fill_grid(classify, np.zeros((n, n), bool)), label(*np.indices((n, n)) / n, 1 / n)
    )
    assert n < 400 or sum(asked) < n * n / 10


def test_a_tiny_island_is_drawn_if_it_holds_a_point(ax):
    plot.points(ax, [[0.04, 1.04]], [1], s=0)
    plot.regions(ax, lambda Z: np.hypot(*(Z - [0.04, 1.04]).T) < 0.025, [False, True])
    assert class_at(ax, 0.04, 1.04) == 1
