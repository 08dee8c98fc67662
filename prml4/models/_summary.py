"""The table of weights that `summary()` returns."""

from dataclasses import dataclass
from html import escape
from textwrap import fill
from typing import Any

import numpy as np

from ..core.activations import normal_cdf


@dataclass(frozen=True)
class Summary:
    """Rows of text under a title, the first being the header, and notes beneath."""

    title: str
    rows: list[list[str]]
    notes: list[str]

    def __repr__(self) -> str:
        left, *widths = (max(map(len, column)) for column in zip(*self.rows, strict=True))
        lines = ["  ".join([r[0].ljust(left), *map(str.rjust, r[1:], widths)]) for r in self.rows]
        return "\n".join([self.title, "", *lines, "", *(fill(note, 79) for note in self.notes)])

    def _repr_html_(self) -> str:
        head, *rows = ([escape(cell) for cell in row] for row in self.rows)
        top = "".join(f'<th scope="col">{name}</th>' for name in head)
        body = "".join(
            f'<tr><th scope="row">{name}</th><td>{"</td><td>".join(cells)}</td></tr>'
            for name, *cells in rows
        )
        # These two classes keep MathJax, old and new, from reading $x$ as maths.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.title)}</b></p>'
            f'<table class="dataframe"><thead><tr>{top}</tr></thead><tbody>{body}</tbody></table>'
            f"<p>{'<br>'.join(map(escape, self.notes))}</p></div>"
        )


def summarize(
    model: Any, columns: list[str], N: float, has_prior: bool, trouble: Warning | None
) -> Summary:
    """The summary of a fitted logistic, probit or softmax model."""
    names, classes = ["intercept", *columns], model.classes_.tolist()
    weights, errors = model.weights_, model.standard_errors_
    subject = f"{classes[1]} against {classes[0]}"
    if weights.ndim == 2:
        first = 0 if has_prior else 1
        names = [f"{label}: {name}" for label in classes[first:] for name in names]
        weights, errors = weights[first:].ravel(), errors[first:].ravel()
        subject = "weights summing to zero" if has_prior else f"each class against {classes[0]}"
    rows = [["", "weight", "std. error", "z", "p"]]
    for name, weight, error in zip(names, weights, errors, strict=True):
        z = weight / error
        p = 2 * normal_cdf(-abs(z))
        tests = [_digits(error), f"{z:.2f}", "<0.0001" if p < 1e-4 else f"{p:.4f}"]
        rows.append([name, _digits(weight), *(["-"] * 3 if np.isnan(error) else tests)])

    state = "converged" if model.converged_ else "not converged"
    notes = [
        f"{N:.10g} rows, {state} after {model.n_iter_} iterations.",
        f"Log likelihood {model.log_likelihood_:.3f}.",
        f"BIC {model.bic_:.3f} as in (4.139), higher is better; statisticians quote -2 times it.",
    ]
    if getattr(model, "label_noise_", 0):
        notes.append(f"Label noise {model.label_noise_:.4g}.")
    if has_prior:
        rows = [row[:3] for row in rows]
        notes.append("Under a prior, the errors are the posterior's standard deviations.")
    if trouble is not None:
        notes.append(str(trouble))
    elif np.isnan(errors).any():
        notes.append("A dash marks a column left out, or a fit with no Hessian to invert.")
    return Summary(f"{type(model).__name__}: {subject}", rows, notes)


def _digits(x: float) -> str:
    """Four decimals where those say enough, and four significant digits elsewhere."""
    return f"{x:.4f}" if 0.1 <= abs(x) < 1e6 else f"{x:.4g}"
