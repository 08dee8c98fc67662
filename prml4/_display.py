"""Tables as text and as HTML. Users' text stays text in both."""

from collections.abc import Sequence
from html import escape
from textwrap import fill

Rows = Sequence[Sequence[str]]


def as_text(rows: Rows, *, title: str = "", over: str = "", notes: Sequence[str] = ()) -> str:
    """The first row and the first column are headings. `over` stands above the other columns."""
    left, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = [" " * (left + 2) + over] if over else []
    lines += ["  ".join([row[0].ljust(left), *map(str.rjust, row[1:], widths)]) for row in rows]
    parts = [title, "\n".join(lines), "\n".join(fill(note, 79) for note in notes)]
    return "\n\n".join(filter(None, parts))


def as_html(rows: Rows, *, title: str = "", over: str = "", notes: Sequence[str] = ()) -> str:
    """The table of `as_text`, for a notebook."""
    head, *rest = ([escape(cell) for cell in row] for row in rows)
    span = f'<th colspan="{len(head) - 1}" style="text-align:center">{escape(over)}</th>'
    top = f"<tr><td></td>{span}</tr>" if over else ""
    top += "<tr>" + "".join(f'<th scope="col">{name}</th>' for name in head) + "</tr>"
    body = "".join(
        f'<tr><th scope="row">{name}</th><td>{"</td><td>".join(cells)}</td></tr>'
        for name, *cells in rest
    )
    before = f"<p><b>{escape(title)}</b></p>" if title else ""
    after = f"<p>{'<br>'.join(map(escape, notes))}</p>" if notes else ""
    table = f'<table class="dataframe"><thead>{top}</thead><tbody>{body}</tbody></table>'
    # These two classes keep MathJax, old and new, from reading $x$ as maths.
    return f'<div class="tex2jax_ignore mathjax_ignore">{before}{table}{after}</div>'
