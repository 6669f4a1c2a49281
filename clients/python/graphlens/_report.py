from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphlens.results import Diagnostic


class Report(dict[str, Any]):
    """The result of a check. It is true only if the model has no error, so that it can be asserted."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return list(self["diagnostics"])

    @property
    def errors(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each["severity"] == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each["severity"] == "warning"]

    @property
    def ok(self) -> bool:
        return not self.errors

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        lines = [f"{each['severity']}[{each['code']}]: {each['message']}" for each in self.diagnostics]
        text = "\n".join(
            line.encode("unicode_escape").decode() if not line.isprintable() else line for line in lines
        )
        return text or "no problems"
