"""`compare`, as a verdict that can be asserted."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graphlens._asserting import fails_a_bare_assert
from graphlens._connection import Error
from graphlens._memory import File
from graphlens._methods import Shapes, compare


@dataclass(frozen=True)
class Verdict:
    """It is true only if the models agree, so that it can be asserted."""

    message: str
    value: str | None = None
    """The value at which the most harmful error shows, by its name in the new model."""
    node: str | None = None
    """The name, or else the id, of the node to blame for it."""
    agree: bool = False

    def __bool__(self) -> bool:
        __tracebackhide__ = True
        if not self.agree and fails_a_bare_assert(sys._getframe(1)):
            raise AssertionError(self.message)
        return self.agree

    def __str__(self) -> str:
        return self.message


def verify(
    old: File,
    new: File,
    inputs: Mapping[str, Any] | None = None,
    *,
    input_shapes: Shapes | None = None,
    rtol: float = 1e-4,
    atol: float = 1e-5,
    seed: int = 0,
) -> Verdict:
    """Runs both in onnxruntime on the same inputs. Those that are not given are made up."""
    result = compare(old, new, feed=inputs, input_shapes=input_shapes, rtol=rtol, atol=atol, seed=seed)
    if result["agree"]:
        return Verdict(result["verdict"], agree=True)
    for fault in (*result["oldDiagnostics"], *result["diagnostics"]):
        if fault["code"] == "run-failed":
            raise Error(f"{result['verdict']}: {fault['message']}")
    for culprit in result["culprits"]:
        value, node = culprit["value"], culprit["node"] or culprit["nodeId"]
        return Verdict(f"{value!r} (of node {node!r}) {culprit['message']}", value, node)
    for output in result["outputs"]:
        if not output["agree"]:
            return Verdict(f"{output['name']!r} {output['message']}", output["name"])
    return Verdict(result["verdict"])
