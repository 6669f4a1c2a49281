from __future__ import annotations

import sys
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from graphlens._asserting import fails_a_bare_assert
from graphlens._connection import Error
from graphlens._display import MOST_ROWS, image_html, printable, table_html, text_html

if TYPE_CHECKING:
    from collections.abc import Callable

    from graphlens.results import Diagnostic

COLORS = {"error": "#d1242f", "warning": "#b06f00", "info": "#0969da"}


def remarks_on(diagnostic: Diagnostic) -> list[str]:
    remarks = [f"note: {note['message']}" for note in diagnostic["related"]]
    if (source := diagnostic.get("source")) and "file" in source:
        remarks.insert(0, f"source: {source['file']}:{source.get('line', '?')}")
    return remarks + [f"{key}: {text}" for key in ("help", "rule") if (text := diagnostic.get(key))]


def lines_of(diagnostic: Diagnostic) -> list[str]:
    headline = f"{diagnostic['severity']}[{diagnostic['code']}]: {diagnostic['message']}"
    return [headline, *(f"  {remark}" for remark in remarks_on(diagnostic))]


class Report(dict[str, Any]):
    """The result of a check. It is true only if the check passes, so that it can be asserted.

    That of a folder has `path`, and under `models` a report for each model.
    """

    strict = False
    """Whether a warning fails the check too."""
    _draw: Callable[..., str] | None = None

    @property
    def models(self) -> list[Report]:
        return list(self.get("models", [self]))

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [each for model in self.models for each in model["diagnostics"]]

    @property
    def errors(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each["severity"] == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each["severity"] == "warning"]

    @property
    def ok(self) -> bool:
        return not self._failures()

    def _failures(self) -> list[Diagnostic]:
        return self.errors + self.warnings if self.strict else self.errors

    def __bool__(self) -> bool:
        __tracebackhide__ = True
        if not self.ok and fails_a_bare_assert(sys._getframe(1)):
            raise AssertionError(self._explanation())
        return self.ok

    def _verdict(self) -> str:
        counts = Counter[str](each["severity"] for each in self.diagnostics)
        nouns = {"error": "error", "warning": "warning", "info": "note"}
        parts = [
            f"{counts[key]:,} {noun}{'s' * (counts[key] > 1)}" for key, noun in nouns.items() if counts[key]
        ]
        return f"{self['path']}: {', '.join(parts) or 'no problems'}"

    def _explanation(self) -> str:
        """Only what fails the check."""
        lines: list[str] = []
        for model in self.models:
            if failures := model._failures():
                lines += [
                    model._verdict(),
                    *(line for each in failures[:MOST_ROWS] for line in lines_of(each)),
                ]
        return "\n".join(map(printable, lines))

    def _listed(self) -> list[Diagnostic]:
        """Of one model: all but the waste that is summed up."""
        summed = self.get("waste", {}).get("codes", [])
        return [each for each in self.diagnostics if each["code"] not in summed]

    def _waste(self) -> list[str]:
        if "waste" not in self:
            return []
        passes = ",".join(self["waste"]["passes"])
        return [f"waste: {self['waste']['summary']}" + (f"; to remove it, apply {passes}" if passes else "")]

    def __str__(self) -> str:
        lines: list[str] = []
        for model in self.models:
            lines += [line for each in model._listed() for line in lines_of(each)] + model._waste()
            if "models" in self:
                lines.append(model._verdict())
        return "\n".join(map(printable, lines)) or "no problems"

    def __repr__(self) -> str:
        return f"<Report of {printable(self._verdict()) if self.ok else self._explanation()}>"

    def _repr_html_(self) -> str:
        if "models" in self:
            return "".join(model._html() for model in self.models)
        return self._html() + self._picture()

    def _html(self) -> str:
        listed = sorted(self._listed(), key=lambda each: list(COLORS).index(each["severity"]))
        rows = [
            [
                f'<b style="color:{COLORS[each["severity"]]}">{each["severity"]}</b>',
                text_html(each["code"]),
                "<br>".join(map(text_html, [each["message"], *remarks_on(each)])),
            ]
            for each in listed[:MOST_ROWS]
        ]
        table = table_html(rows, left_out=len(listed) - MOST_ROWS) if rows else ""
        waste = "".join(f"<p>{text_html(line)}</p>" for line in self._waste())
        return f"<p><b>{text_html(self._verdict())}</b></p>{table}{waste}"

    def _picture(self) -> str:
        """Of the nodes around the first failure, or else of the whole graph."""
        around = next((each["nodeId"] for each in self._failures() if each["nodeId"]), None)
        # The file may be unreadable, or gone by now.
        with suppress(Error, OSError):
            return image_html(self._draw(around=around)) if self._draw else ""
        return ""
