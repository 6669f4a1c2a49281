"""Sets what `fix --target` writes before the real tool, and its numbers beside the original's."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from tests.trials.scoring import decode, difference
from tests.trials.tools import Judge
from tests.trials.trial import Trial, encode, run_time_inputs, store

HEADER = (
    "| Target | Set | Rewritten | Said to be cured | Right in the tool | Not equal |\n"
    "| --- | --- | --- | --- | --- | --- |"
)
# The exports that must be right once they are fixed, by a pattern of their names.
PROMISED = {
    "onnxruntime@1.15": r".*-dynamo",
    "mindspore-lite@2.0": r"(bert|vit|t5-encoder|mobilenet|lstm)-dynamo",
}
TOLERANCE = 1e-3
TOKENS = 100


def exports(shared: Path) -> Iterator[Trial]:
    """Each export at two sizes, on random inputs, since ones would hide a mix-up of positions."""
    folder = shared / "corpus/exports"
    for entry in json.loads((folder / "manifest.json").read_text()):
        path = folder / entry["file"]
        [value] = run_time_inputs(onnx.load(path, load_external_data=False))
        tensor = value.type.tensor_type
        for sizes in ((1, 7), (3, 20)):
            free = iter(sizes)
            shape = [dim.dim_value or next(free) for dim in tensor.shape.dim]
            random = np.random.default_rng(0)
            is_text = tensor.elem_type == onnx.TensorProto.INT64
            feed = random.integers(0, TOKENS, shape) if is_text else random.uniform(-2, 2, shape).astype("f4")
            yield Trial(f"{path.stem} at {shape}", path, {value.name: feed})


@dataclass
class FixScore:
    rewritten: int = 0
    said_cured: int = 0
    # The names of those that the tool runs to the original's numbers.
    right: list[str] = field(default_factory=list)
    # Said to be cured, and not so: the target's file lacks a rule.
    failing: list[str] = field(default_factory=list)
    # In the reference too: the rewrite is at fault.
    unequal: list[str] = field(default_factory=list)

    def row(self, target: str, name: str) -> str:
        cured = self.said_cured - len(self.failing)
        return f"| {target} | {name} | {self.rewritten} | {self.said_cured} | {cured} | {len(self.unequal)} |"


def without_minus_infinity(tensor: dict[str, Any] | None) -> dict[str, Any] | None:
    """For a hidden attention score, ONNX says -inf, and onnxruntime gives the lowest finite number."""
    if tensor is None or not tensor["dtype"].startswith("float"):
        return tensor
    return encode("", np.maximum(decode(tensor), np.finfo(tensor["dtype"]).min).reshape(tensor["shape"]))


def fault_in(trial: Trial, judge: Judge, expected: list[Any], tolerance: float) -> str:
    verdict = judge.verdict(trial, outputs=True)
    if verdict["outcome"] != "runs":
        return f"{verdict['outcome']}: {' '.join(verdict['message'].split())}"
    right, given = ([without_minus_infinity(t) for t in side] for side in (expected, verdict["outputs"]))
    return difference(right, given, tolerance)


def fix_and_try(trials: Iterable[Trial], judge: Judge, reference: Judge, rpc: Any, models: Path) -> FixScore:
    score = FixScore()
    for trial in trials:
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "fixed.onnx")
            options = {"path": trial.path, "target": judge.target}
            if not any("rule" in found for found in rpc.call("model/check", **options)["diagnostics"]):
                continue
            expected = reference.verdict(trial, outputs=True).get("outputs")
            if not expected:
                continue
            result = rpc.call("model/fix", **options, output=output, externalData="never")
            if not any("rule" in fix for fix in result["applied"]):
                continue
            fixed = Trial(trial.name, store(onnx.load(output), models), trial.feeds)
        score.rewritten += 1
        is_half = any(tensor and tensor["dtype"].endswith("float16") for tensor in expected)
        tolerance = 1e-2 if is_half else TOLERANCE
        # The reference may lack a kernel that the target has.
        if (fault := fault_in(fixed, reference, expected, tolerance)) and "NOT_IMPLEMENTED" not in fault:
            score.unequal.append(f"{trial.name} ({fixed.path}): {fault}")
        if result["uncured"] or result["errors"]:
            continue
        score.said_cured += 1
        if fault := fault_in(fixed, judge, expected, tolerance):
            score.failing.append(f"{trial.name} ({fixed.path}): {fault}")
        else:
            score.right.append(trial.name)
    return score
