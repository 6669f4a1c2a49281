"""Whether two ONNX models compute the same numbers, and where they first part."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graphlens._connection import Error
from graphlens._methods import File, Shapes


@dataclass(frozen=True)
class Verdict:
    """It is true only if the models agree, so that it can be asserted."""

    message: str
    value: str | None = None
    """The first value that differs, by its name in the new model."""
    node: str | None = None
    """The name, or else the id, of the node that computes it there."""

    def __bool__(self) -> bool:
        return self.value is None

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
    """Runs both in onnxruntime on the same inputs. Those that are not given are random."""
    # onnxruntime reads this when it starts.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        from graphlens._running import Model, difference
    except ModuleNotFoundError as cause:
        raise Error(f"verify needs {cause.name}: install graphlens with its extra, [verify]") from cause

    before, after = Model(old), Model(new)
    if len(before.outputs) != len(after.outputs):
        raise Error(f"the old model has {len(before.outputs)} outputs, and the new {len(after.outputs)}")
    feeds = before.feeds(inputs or {}, input_shapes, seed)
    new_feeds = {name: feeds[old_name] for name, old_name in paired(after.inputs, list(feeds)).items()}

    def first_difference(names: dict[str, str], *, skips_unlike: bool) -> Verdict | None:
        expected, actual = before.run(list(names.values()), feeds), after.run(list(names), new_feeds)
        for name, was, now in zip(names, expected, actual, strict=True):
            if how := difference(was, now, rtol, atol, skips_unlike=skips_unlike):
                node = after.producer_of(name)
                return Verdict(f"{name!r}{f' (of node {node!r})' if node else ''} {how}", name, node)
        return None

    at_an_output = first_difference(paired(after.outputs, before.outputs), skips_unlike=False)
    if at_an_output is None:
        return Verdict("the outputs agree")
    known = set(before.computed_values())
    shared = {name: name for name in after.computed_values() if name in known}
    # A value of another shape or dtype may only have changed its layout or precision.
    within = first_difference(shared, skips_unlike=True) if shared else None
    return at_an_output if within is None else within


def paired(new: list[str], old: list[str]) -> dict[str, str]:
    """By name, or else by position."""
    if set(new) <= set(old):
        return {name: name for name in new}
    if len(new) != len(old):
        raise Error(f"the new model has {new}, which cannot be paired with the old one's {old}")
    return dict(zip(new, old, strict=True))
