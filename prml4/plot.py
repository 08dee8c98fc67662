"""Pictures of classifiers. Each function draws on the Matplotlib axes that it is given.

Class k has the colour ``COLORS[k]`` and the marker ``MARKERS[k]``. Draw the points, or set the
limits, first: `regions`, `boundary` and `probability` evaluate a function of X (N, 2) over the
current view, and fix the view there. Call ``ax.legend()`` for a legend.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.image import AxesImage
from matplotlib.patches import Ellipse
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

__all__ = [
    "COLORS",
    "MARKERS",
    "STYLE",
    "boundary",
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


def points(
    ax: Axes,
    X: ArrayLike,
    y: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    labels: Sequence[str] | None = None,
    **style: Any,
) -> None:
    """Scatter X (N, 2) by its labels y (N,). ``style`` goes to ``ax.scatter``.

    ``classes`` orders the colours (default: sorted labels); give it where y lacks a class.
    The legend shows each class as literal text, or its entry in ``labels``, which may be maths.
    """
    X = np.asarray(X, dtype=float)
    if X.ndim != 2 or X.shape[1] != 2:
        raise ValueError(f"X must have two columns; got shape {X.shape}.")
    for k, rows, label in _by_class(X, y, classes, labels):
        look = {"color": COLORS[k], "marker": MARKERS[k], "s": 30, "label": label, "zorder": 2}
        ax.scatter(*rows.T, **_merged(style, edgecolor="white", linewidth=0.4, **look))


def regions(ax: Axes, predict: _Function, classes: ArrayLike, *, resolution: int = 400) -> None:
    """Tint the view by the label (N,) that ``predict`` gives, in the order of ``classes``.

    A label that is masked, or is not in ``classes``, counts as undecided and is drawn grey.
    """
    x1, x2, predicted = _over_view(ax, predict, resolution)
    tint_of = dict(zip(_class_list(classes), _tints(0.22), strict=False))
    rgb = [[tint_of.get(label, _UNDECIDED) for label in row] for row in predicted.tolist()]
    _backdrop(ax, x1, x2, np.array(rgb))


def boundary(
    ax: Axes, score: _Function, level: float = 0.0, *, resolution: int = 150, **style: Any
) -> None:
    """Draw the curve on which ``score``, giving (N,), equals ``level``.

    ``style`` takes the color, linestyle, linewidth, alpha, zorder and label of ``ax.plot``.
    """
    _level_curve(ax, *_over_view(ax, score, resolution), level, style)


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

    x1, x2, p = _over_view(ax, of_class_1, resolution)
    for level in levels:
        _level_curve(ax, x1, x2, p, level, {} if level == 0.5 else {"ls": "--", "lw": 0.8})
    first, second = _tints(0.45)[:2]
    shades = LinearSegmentedColormap.from_list("probability", [first, (1, 1, 1), second])
    return _backdrop(ax, x1, x2, p, cmap=shades, vmin=0, vmax=1)


def ellipse(
    ax: Axes, mean: ArrayLike, covariance: ArrayLike, radii: ArrayLike = (1, 2), **style: Any
) -> None:
    """Outline a Gaussian, with mean (2,) and covariance (2, 2), at ``radii`` standard deviations.

    The view does not change. ``style`` goes to ``matplotlib.patches.Ellipse``.
    """
    mu, Sigma = np.asarray(mean, dtype=float), np.asarray(covariance, dtype=float)
    if (mu.shape, Sigma.shape) != ((2,), (2, 2)):
        raise ValueError(f"Need a mean (2,) and covariance (2, 2); got {mu.shape}, {Sigma.shape}.")
    variances, U = np.linalg.eigh(Sigma)
    if not (np.allclose(Sigma, Sigma.T) and variances[0] > 0):
        raise ValueError("covariance must be symmetric and positive definite.")
    angle = np.degrees(np.arctan2(U[1, 0], U[0, 0]))
    look = _merged(style, angle=angle, fill=False, linewidth=1.5, zorder=3)
    for radius in np.atleast_1d(radii):
        ax.add_artist(Ellipse(tuple(mu), *2 * radius * np.sqrt(variances), **look))
        look.pop("label", None)


def histograms(
    ax: Axes,
    values: ArrayLike,
    y: ArrayLike,
    *,
    bins: Any = 30,
    classes: ArrayLike | None = None,
    labels: Sequence[str] | None = None,
    **style: Any,
) -> None:
    """Overlay a histogram of values (N,) or (N, 1) for each class, on shared bins.

    ``classes`` and ``labels`` are as in `points`. ``style`` goes to ``ax.hist``.
    """
    values = np.asarray(values, dtype=float)
    if values.shape[1:] not in [(), (1,)]:
        raise ValueError(f"values must be one column; got shape {values.shape}.")
    edges = np.histogram_bin_edges(values[~np.isnan(values)], bins, style.get("range")).tolist()
    for k, rows, label in _by_class(values.ravel(), y, classes, labels):
        look = {"facecolor": COLORS[k] + "70", "edgecolor": COLORS[k], "label": label}
        ax.hist(rows, edges, **_merged(style, histtype="stepfilled", **look))


def roc(ax: Axes, curve: Sequence[ArrayLike], **style: Any) -> None:
    """Draw the result of ``metrics.roc_curve``, with chance dotted. ``style`` is ``ax.plot``'s."""
    _unit_square(ax, "False positive rate", "True positive rate")
    ax.plot(curve[0], curve[1], **style)


def reliability(ax: Axes, curve: Sequence[ArrayLike], **style: Any) -> None:
    """Draw the result of ``metrics.reliability_curve``, with perfect calibration dotted."""
    _unit_square(ax, "Predicted probability", "Observed frequency")
    ax.plot(curve[0], curve[1], **_merged(style, marker="o"))


def _unit_square(ax: Axes, xlabel: str, ylabel: str) -> None:
    ax.plot([0, 1], [0, 1], color="0.5", linestyle=":", linewidth=1, zorder=1)
    ax.set(xlabel=xlabel, ylabel=ylabel)


def _tints(strength: float) -> np.ndarray:
    """The palette mixed with white: (10, 3)."""
    return 1 - strength * (1 - to_rgba_array(COLORS)[:, :3])


def _merged(style: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    """``style`` over ``defaults``, spelt alike: Matplotlib refuses ``lw`` beside ``linewidth``."""
    long = {"lw": "linewidth", "linewidths": "linewidth", "c": "color"}
    long |= {"ec": "edgecolor", "edgecolors": "edgecolor", "fc": "facecolor"}
    return defaults | {long.get(key, key): value for key, value in style.items()}


def _class_list(classes: ArrayLike) -> list[Any]:
    names = np.asarray(classes, dtype=object).tolist()
    if len(names) > len(COLORS):
        raise ValueError(f"The palette has {len(COLORS)} colours; got {len(names)} classes.")
    return names


def _by_class(
    values: np.ndarray, y: ArrayLike, classes: ArrayLike | None, labels: Sequence[str] | None
) -> Iterator[tuple[int, np.ndarray, str]]:
    """The index, the rows of ``values`` and the legend text of each class that has rows."""
    y = np.array(np.ma.asarray(y, dtype=object).tolist(), dtype=object)  # masked becomes None
    if y.shape != values.shape[:1]:
        raise ValueError(f"y must have {len(values)} labels, one per row; got shape {y.shape}.")
    if any(v is None or str(v) in ("nan", "<NA>") for v in set(y)):
        raise ValueError("y has a missing label. Drop its row.")
    names = _class_list(np.unique(y) if classes is None else classes)
    if unknown := set(y) - set(names):
        raise ValueError(f"Label {unknown.pop()!r} is not among the classes {names}.")
    if labels is None:
        # Matplotlib reads $...$ as maths, and hides a label that starts with an underscore.
        labels = [str(name).replace("$", r"\$") for name in names]
        labels = ["\N{ZERO WIDTH SPACE}" * text.startswith("_") + text for text in labels]
    if len(labels) != len(names):
        raise ValueError(f"labels must have one entry for each of {names}; got {len(labels)}.")
    for k, name in enumerate(names):
        if (y == name).any():
            yield k, values[y == name], labels[k]


def _over_view(ax: Axes, f: _Function, n: int) -> tuple[np.ndarray, np.ndarray, np.ma.MaskedArray]:
    """Fix the view, and give both coordinates and the value of f on an (n, n) grid over it."""
    xlim, ylim = ax.get_xlim(), ax.get_ylim()
    x1, x2 = np.meshgrid(np.linspace(*xlim, n), np.linspace(*ylim, n))
    values: np.ma.MaskedArray = np.ma.asarray(f(np.column_stack([x1.ravel(), x2.ravel()])))
    if values.shape not in [(n * n,), (n * n, 1)]:
        raise ValueError(f"The function must give one value per point; got shape {values.shape}.")
    ax.set(xlim=xlim, ylim=ylim)
    return x1, x2, values.reshape(n, n)


def _backdrop(ax: Axes, x1: np.ndarray, x2: np.ndarray, z: np.ndarray, **look: Any) -> AxesImage:
    """Show z behind all else, with each pixel centred on its grid point."""
    d1, d2 = (x1[0, 1] - x1[0, 0]) / 2, (x2[1, 0] - x2[0, 0]) / 2
    extent = (x1[0, 0] - d1, x1[0, -1] + d1, x2[0, 0] - d2, x2[-1, 0] + d2)
    look |= {"aspect": ax.get_aspect(), "interpolation": "bilinear"}
    return ax.imshow(z, extent=extent, origin="lower", **look)


def _level_curve(
    ax: Axes, x1: np.ndarray, x2: np.ndarray, z: np.ndarray, level: float, style: dict[str, Any]
) -> None:
    # A contour cannot appear in a legend, so an empty line stands in for it.
    (line,) = ax.plot([], [], **_merged(style, color="black", linewidth=1.5))
    if (z < level).any() and (z > level).any():
        look: dict[str, Any] = {"colors": [line.get_color()], "linestyles": line.get_linestyle()}
        look |= {"linewidths": line.get_linewidth(), "zorder": line.get_zorder()}
        ax.contour(x1, x2, z, [level], alpha=line.get_alpha(), **look)
