"""Pictures of classifiers. Each function draws on the Matplotlib axes that it is given.

Class k has the colour ``COLORS[k]`` and the marker ``MARKERS[k]``; classes past the tenth get
further looks. Draw the points, or set the limits and scales, first: `regions`, `boundary` and
`probability` evaluate a function of X (N, 2) over the current view, and fix the view there.
`curve` does the same for a model of one input. Call ``ax.legend()`` for a legend.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, hsv_to_rgb, to_hex, to_rgb
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

from ._exceptions import NoIntervals
from ._grid import fill_grid
from ._input import (
    LabelsLike,
    as_labels,
    as_numbers,
    class_numbers,
    in_order,
    names_along,
    read_classes,
)

__all__ = [
    "COLORS",
    "MARKERS",
    "STYLE",
    "boundary",
    "curve",
    "ellipse",
    "histograms",
    "points",
    "probability",
    "regions",
    "reliability",
    "roc",
]

#: Ten colours. The first six are Okabe and Ito's, made for colour-blind readers.
COLORS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#332288", "#882255", "#DDCC77", "#553311"),
)
#: A marker for each colour, so that colour is never the only cue.
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "p", "<", ">")
#: The book's look: ``plt.rcParams.update(plot.STYLE)``. Two panels suit ``figsize=(8, 3.6)``.
STYLE: dict[Any, Any] = {
    "figure.figsize": (5, 3.6),
    "figure.dpi": 110,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "axes.facecolor": "white",
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 13,
    "font.size": 13,
    "xtick.labelsize": 12,
    "ytick.labelsize": 12,
    "legend.fontsize": 12,
    "legend.framealpha": 0.9,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 2,
}

_UNDECIDED = (0.68, 0.68, 0.68)
_Function = Callable[[np.ndarray], ArrayLike]
_Legend = Sequence[str] | Mapping[Any, str]


class _Model(Protocol):
    @property
    def classes_(self) -> np.ndarray: ...

    def predict_proba(self, X: np.ndarray, /) -> np.ndarray: ...


def points(
    ax: Axes,
    X: ArrayLike,
    y: LabelsLike,
    *,
    classes: LabelsLike | None = None,
    labels: _Legend | None = None,
    **style: Any,
) -> None:
    """Scatter X (N, 2) by its labels y (N,). ``style`` goes to ``ax.scatter``.

    With one input, X (N,) or (N, 1), class k is drawn at the height k, and equal rows pile up.
    ``classes`` orders the colours (default: sorted labels); give it where y lacks a class.
    The legend shows each class as literal text, or its entry in ``labels``, which may be maths.
    """
    X = as_numbers(X, "X").astype(float)
    if X.ndim == 1:
        X = X[:, None]
    if X.shape[1:] not in [(1,), (2,)]:
        raise ValueError(f"X must have one or two columns; got shape {X.shape}.")
    for k, rows, label in _by_class(X, y, classes, labels):
        if X.shape[1] == 1:
            piles = _piles(rows[:, 0])
            rows = np.column_stack([rows, k + piles if k else -piles])  # outside [0, 1]
        marker = MARKERS[(k + k // len(MARKERS)) % len(MARKERS)]
        look = {"color": _color(k), "marker": marker, "s": 30, "label": label, "zorder": 2}
        ax.scatter(*rows.T, **_merged(style, edgecolor="white", linewidth=0.4, **look))


def curve(
    ax: Axes,
    model: _Model,
    X: ArrayLike | None = None,
    y: LabelsLike | None = None,
    *,
    level: float | None = 0.95,
    resolution: int = 200,
    **style: Any,
) -> None:
    """Draw the probability of ``classes_[1]`` across the view, for a fitted model of one input.

    X (N, 1) and y (N,), if given, are drawn first by `points`. A band at ``level`` is drawn unless
    that is None or the fit has no intervals, as on separable classes. ``style`` is ``ax.plot``'s.
    """
    if len(model.classes_) != 2:
        raise ValueError(f"A curve needs two classes; the model has {len(model.classes_)}.")
    if getattr(model, "n_features_in_", 1) != 1:
        raise ValueError("A curve needs a model of one input. For two, use plot.probability.")
    if (X is None) != (y is None):
        raise ValueError("Give both X and y, or neither.")
    if X is not None and y is not None:
        points(ax, X, y, classes=model.classes_)
    ax.set(xlim=ax.get_xlim(), ylabel=ax.get_ylabel() or "Probability")
    ax.set_yticks(np.linspace(0, 1, 6))  # piles of points reach past both ends
    scale = ax.xaxis.get_transform()
    first, last = scale.transform(ax.get_xlim())
    x = scale.inverted().transform(np.linspace(first, last, resolution))
    line = _line(ax, x, model.predict_proba(x[:, None])[:, 1], style)
    if level is not None and hasattr(model, "predict_interval"):
        with suppress(NoIntervals):
            low, high = model.predict_interval(x[:, None], level)[:, 1].T
            ax.fill_between(x, low, high, color=line.get_color(), alpha=0.13, linewidth=0)


def regions(ax: Axes, predict: _Function, classes: LabelsLike, *, resolution: int = 400) -> None:
    """Tint the view by the label (N,) that ``predict`` gives, in the order of ``classes``.

    A label that is masked, or is not in ``classes``, counts as undecided and is drawn grey.
    ``predict`` is called several times, mostly near the boundaries. An island under a fiftieth of
    the view across may be missed, unless a point has been drawn in it.
    """
    number = {label: k for k, label in enumerate(read_classes(classes))}
    x1, x2 = _grid(ax, resolution)

    def classify(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        predicted = _values(predict, x1[rows, columns], x2[rows, columns])
        return np.array([number.get(label, -1) for label in predicted.tolist()])

    tints = np.array([*(_tint(k, 0.22) for k in number.values()), _UNDECIDED])
    _backdrop(ax, tints[fill_grid(classify, _under_points(ax, resolution))])


def boundary(
    ax: Axes, score: _Function, level: float = 0.0, *, resolution: int = 150, **style: Any
) -> None:
    """Draw the curve on which ``score``, giving (N,), equals ``level``.

    ``style`` takes the color, linestyle, linewidth, alpha, zorder and label of ``ax.plot``.
    Labelled boundaries get different dashes, unless you choose them.
    """
    x1, x2 = _grid(ax, resolution)
    _level_curve(ax, x1, x2, _values(score, x1, x2), level, style)


def probability(
    ax: Axes, predict_proba: _Function, *, levels: Sequence[float] = (), resolution: int = 150
) -> AxesImage:
    """Shade the view from class 0's colour, through white, to class 1's.

    ``predict_proba`` gives both probabilities (N, 2), or that of class 1 (N,). Each of ``levels``
    gets a contour, solid at 0.5 and dashed elsewhere. Returns the image, for ``fig.colorbar``.
    """

    def of_class_1(X: np.ndarray) -> np.ndarray:
        p = np.asarray(predict_proba(X), dtype=float)
        if not (abs(p - 0.5) <= 0.5 + 1e-9).all():
            raise ValueError(f"Probabilities lie in [0, 1]; got {p.min():g} to {p.max():g}.")
        return p[:, 1] if p.shape == (len(X), 2) else p

    x1, x2 = _grid(ax, resolution)
    p = _values(of_class_1, x1, x2)
    for level in levels:
        _level_curve(ax, x1, x2, p, level, {} if level == 0.5 else {"ls": "--", "lw": 0.8})
    tints = np.array([_tint(0, 0.45), np.ones(3), _tint(1, 0.45)])
    shades = LinearSegmentedColormap.from_list("probability", tints)
    return _backdrop(ax, p, cmap=shades, vmin=0, vmax=1)


def ellipse(
    ax: Axes, mean: ArrayLike, covariance: ArrayLike, radii: ArrayLike = (1, 2), **style: Any
) -> None:
    """Outline a Gaussian, with mean (2,) and covariance (2, 2), at ``radii`` standard deviations.

    The view does not change. ``style`` goes to ``matplotlib.patches.Ellipse``.
    """
    inputs = names_along(mean, 0)
    covariance = in_order(covariance, "covariance", inputs, inputs)
    mu, Sigma = np.asarray(mean, dtype=float), np.asarray(covariance, dtype=float)
    if (mu.shape, Sigma.shape) != ((2,), (2, 2)):
        raise ValueError(f"Need a mean (2,) and covariance (2, 2); got {mu.shape}, {Sigma.shape}.")
    if not np.isfinite([mu, *Sigma]).all():
        raise ValueError("mean and covariance must be finite.")
    variances, U = np.linalg.eigh(Sigma)
    if not (np.allclose(Sigma, Sigma.T) and variances[0] > 0):
        raise ValueError("covariance must be symmetric and positive definite.")
    angle = np.degrees(np.arctan2(U[1, 0], U[0, 0]))
    look = _merged(style, angle=angle, fill=False, linewidth=1.5, zorder=3)
    label = look.pop("label", None)
    for radius in np.atleast_1d(radii):
        ring = Ellipse(tuple(mu), *2 * radius * np.sqrt(variances), **look)
        ax.add_artist(ring)
        if label is not None:  # a patch would show in the legend as a box
            line: dict[str, Any] = {"ls": ring.get_linestyle(), "lw": ring.get_linewidth()}
            ax.add_line(Line2D([], [], color=ring.get_edgecolor(), label=label, **line))
            label = None


def histograms(
    ax: Axes,
    values: ArrayLike,
    y: LabelsLike,
    *,
    bins: int | str | ArrayLike = 30,
    classes: LabelsLike | None = None,
    labels: _Legend | None = None,
    **style: Any,
) -> None:
    """Overlay a histogram of values (N,) or (N, 1) for each class, on shared bins.

    ``classes`` and ``labels`` are as in `points`. ``style`` goes to ``ax.hist``.
    """
    values = as_numbers(values, "values").astype(float)
    if values.shape[1:] not in [(), (1,)]:
        raise ValueError(f"values must be one column; got shape {values.shape}.")
    edges = np.histogram_bin_edges(values[~np.isnan(values)], bins, style.get("range")).tolist()
    for k, rows, label in _by_class(values.ravel(), y, classes, labels):
        look = {"facecolor": _color(k) + "70", "edgecolor": _color(k), "label": label}
        ax.hist(rows, edges, **_merged(style, histtype="stepfilled", **look))


def roc(ax: Axes, curve: Sequence[ArrayLike], **style: Any) -> None:
    """Draw the result of ``metrics.roc_curve``, with chance dotted. ``style`` is ``ax.plot``'s."""
    _unit_square(ax, "False positive rate", "True positive rate")
    ax.plot(curve[0], curve[1], **style)


def reliability(ax: Axes, curve: Sequence[ArrayLike], **style: Any) -> None:
    """Draw the result of ``metrics.reliability_curve``, with perfect calibration dotted.

    A bin's marker grows with its number of rows. While the axes hold only one such curve, that
    number is written beside it, where there is room.
    """
    predicted, observed, counts = (np.asarray(column) for column in curve)
    _unit_square(ax, "Predicted probability", "Observed frequency")
    (line,) = ax.plot(predicted, observed, **_merged(style, marker="o", markersize=4))
    color, widths = line.get_color(), 4 + 2.5 * np.log10(counts)
    ax.scatter(predicted, observed, widths**2, color=color, marker=line.get_marker(), zorder=2)
    ax.margins(0.08)  # room for the numbers
    ax.autoscale_view()  # so that they are measured where they will be drawn
    earlier = [text for text in ax.texts if text.get_gid() == "count"]
    if earlier:  # among several curves, numbers would fall on the other curves' markers
        for text in earlier:
            text.set_visible(False)
        return
    look: dict[str, Any] = {"ha": "center", "va": "center", "color": color, "size": "x-small"}
    for p, share, count, width in zip(predicted, observed, counts, widths, strict=True):
        side = 1 if share >= p else -1  # away from the diagonal
        offset = (0, side * (width / 2 + 6))
        taken = [text.get_window_extent().padded(2) for text in ax.texts if text.get_visible()]
        number = ax.annotate(f"{count:,}", (p, share), offset, textcoords="offset points", **look)
        number.set(gid="count", visible=not number.get_window_extent().count_overlaps(taken))


def _unit_square(ax: Axes, xlabel: str, ylabel: str) -> None:
    ax.plot([0, 1], [0, 1], color="0.5", linestyle=":", linewidth=1, zorder=1)
    ax.set(xlabel=xlabel, ylabel=ylabel)


def _piles(x: np.ndarray) -> np.ndarray:
    """A height for each of x (N,), from 0 to at most 0.15, so that equal values all show."""
    order = np.argsort(x)
    rank = np.empty(len(x))
    rank[order] = np.arange(len(x)) - np.searchsorted(x[order], x[order])
    return rank * 0.15 / max(rank.max(), 4)


def _line(ax: Axes, x: ArrayLike, y: ArrayLike, style: dict[str, Any]) -> Line2D:
    """A black line. One with a label takes the first look that no other in the legend has."""
    look = _merged(style)
    in_legend = [line for line in ax.lines if not str(line.get_label()).startswith("_")]
    taken = {(to_hex(line.get_color()), line.get_linestyle()) for line in in_legend}
    colors = [look["color"]] if "color" in look else ["black", *COLORS]
    looks = list(product(colors, ["-", "--", ":", "-."]))
    if "label" in look:
        looks.sort(key=lambda pair: (to_hex(pair[0]), pair[1]) in taken)
    color, dashes = looks[0]
    return ax.plot(x, y, **_merged(look, color=color, linestyle=dashes))[0]


def _color(k: int) -> str:
    """Past the palette, hues a golden angle apart, which never repeat."""
    return COLORS[k] if k < len(COLORS) else to_hex(tuple(hsv_to_rgb((0.618034 * k % 1, 0.8, 0.7))))


def _tint(k: int, strength: float) -> np.ndarray:
    """Class k's colour, mixed with white."""
    return 1 - strength * (1 - np.array(to_rgb(_color(k))))


def _merged(style: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    """``style`` over ``defaults``, spelt alike: Matplotlib refuses ``lw`` beside ``linewidth``."""
    long = {"lw": "linewidth", "linewidths": "linewidth", "c": "color", "ls": "linestyle"}
    long |= {"ec": "edgecolor", "edgecolors": "edgecolor", "fc": "facecolor", "ms": "markersize"}
    return defaults | {long.get(key, key): value for key, value in style.items()}


def _by_class(
    values: np.ndarray, y: LabelsLike, classes: LabelsLike | None, labels: _Legend | None
) -> Iterator[tuple[int, np.ndarray, str]]:
    """The index, the rows of ``values`` and the legend text of each class that has rows."""
    y = as_labels(y, "y")
    if len(y) != len(values):
        raise ValueError(f"y must have {len(values)} labels, one per row; got shape {y.shape}.")
    names = read_classes(classes, y)
    t = class_numbers(y, names)
    if labels is None:
        # Matplotlib reads $...$ as maths, and hides a label that starts with an underscore.
        labels = [str(name).replace("$", r"\$") for name in names]
        labels = ["\N{ZERO WIDTH SPACE}" * text.startswith("_") + text for text in labels]
    texts = in_order(labels, "labels", names)
    if len(texts) != len(names):
        raise ValueError(f"labels must have one entry for each of {names}; got {len(texts)}.")
    for k in np.unique(t).tolist():
        yield k, values[t == k], texts[k]


def _grid(ax: Axes, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Fix the view, and give both coordinates (n, n) of a grid that is even on the page."""
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    first, last = ax.transScale.transform(ax.viewLim.get_points())
    x1, x2 = np.meshgrid(*ax.transScale.inverted().transform(np.linspace(first, last, n)).T)
    return x1, x2


def _under_points(ax: Axes, n: int) -> np.ndarray:
    """A mask (n, n) of the places in the grid at which a point has been scattered."""
    mask = np.zeros((n, n), dtype=bool)
    for scattered in ax.collections:
        shares = (ax.transScale + ax.transLimits).transform(np.asarray(scattered.get_offsets()))
        in_view = shares[((shares >= 0) & (shares <= 1)).all(axis=1)]
        columns, rows = np.rint(in_view.T * (n - 1)).astype(int)
        mask[rows, columns] = True
    return mask


def _values(f: _Function, x1: np.ndarray, x2: np.ndarray) -> np.ma.MaskedArray:
    """f at each point (x1, x2), in their shape."""
    values: np.ma.MaskedArray = np.ma.asarray(f(np.column_stack([x1.ravel(), x2.ravel()])))
    if values.shape not in [(x1.size,), (x1.size, 1)]:
        raise ValueError(f"The function must give one value per point; got shape {values.shape}.")
    return values.reshape(x1.shape)


def _backdrop(ax: Axes, z: np.ndarray, **look: Any) -> AxesImage:
    """Show z behind all else, with each pixel centred on its point of the grid."""
    first, last = ax.transScale.transform(ax.viewLim.get_points())
    half = (last - first) / (len(z) - 1) / 2
    (left, bottom), (right, top) = first - half, last + half
    look |= {"aspect": ax.get_aspect(), "interpolation": "bilinear", "origin": "lower"}
    if (ax.get_xscale(), ax.get_yscale()) != ("linear", "linear"):
        look["transform"] = ax.transLimits + ax.transAxes  # the extent has been scaled already
    return ax.imshow(z, extent=(left, right, bottom, top), **look)


def _level_curve(
    ax: Axes, x1: np.ndarray, x2: np.ndarray, z: np.ndarray, level: float, style: dict[str, Any]
) -> None:
    # A contour cannot appear in a legend, so an empty line stands in for it.
    line = _line(ax, [], [], _merged(style, linewidth=1.5))
    if (z < level).any() and (z > level).any():
        look: dict[str, Any] = {"colors": [line.get_color()], "linestyles": line.get_linestyle()}
        look |= {"linewidths": line.get_linewidth(), "zorder": line.get_zorder()}
        ax.contour(x1, x2, z, [level], alpha=line.get_alpha(), **look)
