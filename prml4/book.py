"""What the notebooks need beside the mathematics: checks, listings, figures, sliders and drills."""

from __future__ import annotations

import base64
import html
import inspect
import io
import json
import os
import re
import textwrap
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from prml4._drill import drill

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["check", "drill", "show", "show_source", "slider"]

_CSS_PIXELS_PER_INCH = 96

# An inline handler needs no ids or shared script. A viewer that strips it still shows one frame.
# The data-lm attribute stops JupyterLab from taking the arrow keys.
_SLIDER = """\
<div class="prml4-slider" data-frames="{frames}" data-captions="{captions}">
{still}
<label style="display:flex;flex-wrap:wrap;align-items:center;gap:0.2em 1em">
<input type="range" min="0" max="{last}" value="{start}" autocomplete="off" aria-label="{label}"
 aria-valuetext="{text}" style="flex:0 1 20em;min-height:2em" data-lm-suppress-shortcuts oninput="
const box = this.closest('.prml4-slider');
const text = JSON.parse(box.dataset.captions)[this.value];
box.querySelector('img').src = box.dataset.frames.split(' ')[this.value];
box.querySelector('output').value = text;
this.setAttribute('aria-valuetext', text);">
<span>{label}: <output>{text}</output></span></label>
</div>"""


def check(
    claim: str,
    ours: ArrayLike,
    independent: ArrayLike,
    *,
    by: str = "an independent computation",
    rtol: float = 1e-9,
    atol: float = 1e-12,
    bound: ArrayLike | None = None,
) -> None:
    """Confirm that two roads lead to the same numbers, and print one line that says so.

    Every element must satisfy ``|ours - independent| <= atol + rtol * |independent|``.
    The line holds no computed error, so it is the same on every machine.

    Parameters
    ----------
    claim
        An equation's number, such as ``"4.97"``, or a claim in words.
    ours, independent
        Finite numbers of one shape. Either may be a scalar.
    by
        The independent road, such as ``"finite differences"``.
    rtol, atol
        Relative and absolute tolerance.
    bound
        For an approximation: the largest absolute error allowed, in all or for each element.
        It replaces both tolerances.

    Raises
    ------
    AssertionError
        If the sides differ in value or shape, are empty, or are not finite.

    Examples
    --------
    >>> import numpy as np
    >>> from prml4.book import check
    >>> check("4.60", 1 / (1 + np.exp(2)), (1 - np.tanh(1)) / 2, by="tanh")
    ✓ (4.60) agrees with tanh (rtol 1e-09)
    """
    name = f"({claim})" if re.fullmatch(r"\d+\.\d+", claim) else f"{claim}:"
    left, right = np.asarray(ours, dtype=float), np.asarray(independent, dtype=float)
    if left.ndim and right.ndim and left.shape != right.shape:
        raise AssertionError(f"{name} compares shape {left.shape} with shape {right.shape}")
    left, right = np.broadcast_arrays(left, right)
    if left.size == 0:
        raise AssertionError(f"{name} compares empty arrays")
    if not (np.isfinite(left).all() and np.isfinite(right).all()):
        raise AssertionError(f"{name} compares NaN or infinity")

    if bound is None:
        allowed = atol + rtol * np.abs(right)
        limit = f"rtol {rtol:.3g}" + (f", atol {atol:.3g}" if atol > 1e-12 else "")
    else:
        allowed = np.broadcast_to(np.asarray(bound, dtype=float), left.shape)
        limit = f"error at most {allowed.max():.3g}"
    if not np.all(np.isfinite(allowed) & (allowed >= 0)):
        raise ValueError(f"{name} needs a tolerance that is finite and not negative")

    error = np.abs(left - right)
    if np.any(error > allowed):
        worst = np.unravel_index(np.argmax(error - allowed), error.shape)
        where = f" at {[int(i) for i in worst]}" if worst else ""
        raise AssertionError(
            f"{name} disagrees with {by}{where}: {left[worst]:.15g} against {right[worst]:.15g}, "
            f"an error of {error[worst]:.3g} where {allowed[worst]:.3g} is allowed"
        )
    print(f"✓ {name} agrees with {by} ({limit})")


def show_source(*objects: Any) -> None:
    """Display the source of functions, classes, methods or properties, each under its name."""
    for item in objects:
        item = getattr(item, "fget", None) or getattr(item, "func", item)  # a (cached) property
        name = f"{item.__module__}.{item.__qualname__}"
        source = textwrap.dedent(inspect.getsource(item))
        _display({"text/markdown": f"````python\n# {name}\n{source}````", "text/plain": name})


def show(figure: Figure, alt: str) -> None:
    """Display a figure on an opaque background, described by the text ``alt``, and close it."""
    _display({"text/html": _image_tag(figure, alt, crop=True), "text/plain": alt})


def slider(
    draw: Callable[[Any], Figure],
    values: Iterable[Any],
    *,
    label: str,
    alt: str,
    start: int = 0,
) -> None:
    """Display a picture with a slider. Every frame is drawn now, so moving it needs no kernel.

    Parameters
    ----------
    draw
        Takes one value and returns a new figure, of the same size for every value.
    values
        The slider's stops. Floats are shown to three significant figures.
    label
        The name of the quantity, as plain text.
    alt
        What the picture shows and how it changes, for a reader who cannot see it.
    start
        Index of the value shown first. Its frame is the still wherever scripts do not run.
    """
    stops = list(values)
    if len(stops) < 2:
        raise ValueError(f"a slider needs at least two values, not {len(stops)}")
    start = range(len(stops))[start]
    captions = [_caption(value) for value in stops]
    # Frames are not cropped, or the axes would jump as their labels change.
    still, frames = "", []
    for stop, value in enumerate(stops):
        figure = draw(value)
        if stop == start:
            still = _image_tag(figure, alt, crop=False)
        frames.append(_encode(figure, dpi=120, quality=75, crop=False))
    markup = _SLIDER.format(
        frames=" ".join(frames),
        captions=html.escape(json.dumps(captions)),
        still=still,
        last=len(stops) - 1,
        start=start,
        label=html.escape(label),
        text=html.escape(captions[start]),
    )
    _display({"text/html": markup, "text/plain": f"{alt} ({label}: {captions[start]})"})


def _caption(value: Any) -> str:
    return f"{float(f'{value:.3g}'):g}" if isinstance(value, float | np.floating) else str(value)


def _image_tag(figure: Figure, alt: str, *, crop: bool) -> str:
    """An HTML image, since JupyterLab gives a plain image output no alternative text."""
    if not alt.strip():
        raise ValueError("alt must say what the figure shows")
    if "PRML4_FIGURES" in os.environ:  # `make figures` collects these, as PDF and PNG
        from IPython.display import display

        display(figure)
    source = _encode(figure, dpi=168, quality=90, crop=crop)
    inches = figure.get_tightbbox().width if crop else figure.get_figwidth()
    width = round(inches * _CSS_PIXELS_PER_INCH)
    return (
        f'<img class="prml4-figure" alt="{html.escape(alt)}" width="{width}" '
        f'style="max-width:100%;height:auto" src="{source}">'
    )


def _encode(figure: Figure, *, dpi: int, quality: int, crop: bool) -> str:
    """Close the figure and return it as a data URI, in WebP because PNG is three times the size."""
    import matplotlib.pyplot as plt
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    buffer = io.BytesIO()
    options = {"quality": quality, "method": 2}  # half the time of the default, and 4% larger
    if crop:
        figure.savefig(
            buffer,
            format="webp",
            dpi=dpi,
            bbox_inches="tight",
            facecolor="white",
            transparent=False,
            pil_kwargs=options,
        )
    else:  # savefig would draw the figure twice
        figure.set(dpi=dpi, facecolor="white")
        FigureCanvasAgg(figure).print_webp(buffer, pil_kwargs=options)
    plt.close(figure)
    return f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _display(bundle: dict[str, str]) -> None:
    from IPython.display import display

    display(bundle, raw=True)
