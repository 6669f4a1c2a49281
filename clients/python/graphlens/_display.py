"""How results show in a notebook. Every text from a model passes through `text_html`."""

import base64
from dataclasses import dataclass, field
from html import escape
from typing import Any

MOST_ROWS = 50
LEFT = ' style="text-align:left;vertical-align:top"'


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)


def text_html(text: str) -> str:
    # Notebooks typeset what stands between dollars, but not within `code`.
    tag = "code" if "$" in text or "\\" in printable(text) else "span"
    return f"<{tag}>{escape(printable(text))}</{tag}>"


def table_html(rows: list[list[str]], heads: list[str] | None = None, left_out: int = 0) -> str:
    """The cells are HTML."""
    lines = ["".join(f"<th{LEFT}>{text_html(head)}</th>" for head in heads)] if heads else []
    lines += ["".join(f"<td{LEFT}>{cell}</td>" for cell in row) for row in rows]
    more = f"<p>and {left_out:,} more</p>" if left_out > 0 else ""
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>" + more


def value_html(value: Any) -> str:
    if isinstance(value, dict):
        items = [(key, each) for key, each in value.items() if each not in (None, [], {})]
        # Numbers first, and tables below them.
        items.sort(key=lambda item: isinstance(item[1], dict | list))
        rows = [[f"<b>{text_html(key)}</b>", value_html(each)] for key, each in items[:MOST_ROWS]]
        return table_html(rows, left_out=len(items) - MOST_ROWS)
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        shown = value[:MOST_ROWS]
        heads = sorted(dict.fromkeys(key for each in shown for key in each), key=lambda key: key != "name")
        rows = [[value_html(each.get(key, "")) for key in heads] for each in shown]
        return table_html(rows, heads, len(value) - MOST_ROWS)
    if isinstance(value, list):
        more = [f"and {len(value) - MOST_ROWS:,} more"] if len(value) > MOST_ROWS else []
        return "[" + ", ".join([*map(value_html, value[:MOST_ROWS]), *more]) + "]"
    if isinstance(value, str) and "\n" in value:
        return "<pre>" + "\n".join(escape(printable(line)) for line in value.split("\n")) + "</pre>"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"
    return text_html("?" if value is None else str(value))


def image_html(svg: str) -> str:
    """As an image, it can run no script."""
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
    return f'<div style="max-height:32em;overflow:auto"><img alt="The graph" src="{source}"></div>'


class Result(dict[str, Any]):
    """A method's result: a dictionary that a notebook shows as tables."""

    def _repr_html_(self) -> str:
        return value_html(self)


@dataclass(frozen=True)
class View:
    """The graph view, which a notebook shows inline."""

    html: str = field(repr=False)
    """A page that needs no other file, and no daemon."""
    height: int = 600

    def _repr_html_(self) -> str:
        # The sandbox keeps the page from the notebook and its kernel.
        style = f"width:100%;height:{int(self.height)}px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(self.html)}"></iframe>'
