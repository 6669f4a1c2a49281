"""Sets what `check --target` says beside what the real tool does."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tests.trials.tools import Judge, Verdict
from tests.trials.trial import Array, Trial


@dataclass
class Result:
    trial: Trial
    verdict: Verdict
    diagnostics: list[dict[str, Any]]

    @property
    def fails(self) -> bool:
        return self.verdict["outcome"] not in ("runs", "loads")

    @property
    def errors(self) -> list[dict[str, Any]]:
        return [found for found in self.diagnostics if found["severity"] == "error"]

    @property
    def is_foreseen(self) -> bool:
        if self.verdict["outcome"] == "wrong" and any(
            d["code"] == "converter-hazard" for d in self.diagnostics
        ):
            return True
        return bool(self.errors)

    @property
    def is_too_new(self) -> bool:
        """Whether the model is refused for its IR version or its opset, which is too easy to be scored."""
        return self.fails and any(
            words in self.verdict["message"]
            for words in ("Unsupported model IR version", "ValidateOpsetForDomain")
        )

    @property
    def is_this_machines_fault(self) -> bool:
        return "Failed to construct locale" in self.verdict["message"]

    def __str__(self) -> str:
        if self.fails:
            said = f"{self.verdict['outcome']}: {' '.join(self.verdict['message'].split())}"
        else:
            said = "; ".join(
                f"{found.get('rule') or found['code']}: {found['message']}" for found in self.errors
            )
        return f"{'missed' if self.fails else 'false alarm'}: {self.trial.name} ({self.trial.path}): {said}"


@dataclass
class Score:
    too_new: int = 0
    foreseen: int = 0
    passed: int = 0
    missed: list[Result] = field(default_factory=list)
    false_alarms: list[Result] = field(default_factory=list)

    def add(self, results: Iterable[Result]) -> "Score":
        for result in results:
            if result.is_this_machines_fault:
                continue
            if result.fails and not result.is_foreseen:
                self.missed.append(result)
            elif result.is_too_new:
                self.too_new += 1
            elif result.fails:
                self.foreseen += 1
            elif result.errors:
                self.false_alarms.append(result)
            else:
                self.passed += 1
        return self

    @property
    def failures(self) -> int:
        return self.foreseen + len(self.missed)

    @property
    def successes(self) -> int:
        return self.passed + len(self.false_alarms)


def decode(tensor: dict[str, Any]) -> Array:
    return np.frombuffer(base64.b64decode(tensor["data"]), tensor["dtype"]).astype(np.float64)


def difference(expected: list[Any], outputs: list[Any], tolerance: float = 1e-2) -> str:
    """Empty if they agree. Dtypes may differ, and axes of size 1 too, as converters narrow and pad."""
    if len(expected) != len(outputs):
        return f"{len(outputs)} outputs, not {len(expected)}"
    for i, (right, given) in enumerate(zip(expected, outputs, strict=True)):
        if right is None or given is None:
            continue
        if [size for size in right["shape"] if size != 1] != [size for size in given["shape"] if size != 1]:
            return f"output {i} has the shape {given['shape']}, not {right['shape']}"
        if not np.allclose(decode(given), decode(right), rtol=tolerance, atol=tolerance, equal_nan=True):
            return f"output {i} has other values"
    return ""


def verdict_on(trial: Trial, judge: Judge, reference: Judge) -> Verdict:
    verdict = judge.verdict(trial, judge.tool.compares_outputs)
    if judge.tool.compares_outputs and verdict["outcome"] == "runs":
        expected = reference.verdict(trial, outputs=True).get("outputs")
        if expected and (message := difference(expected, verdict["outputs"])):
            return {"outcome": "wrong", "message": message}
    return verdict


def try_on(trials: Iterable[Trial], judge: Judge, reference: Judge, rpc: Any) -> list[Result]:
    def diagnostics(trial: Trial) -> Any:
        shapes = {"inputShapes": trial.input_shapes} if trial.input_shapes else {}
        return rpc.call("model/check", path=trial.path, target=judge.target, **shapes)["diagnostics"]

    return [Result(trial, verdict_on(trial, judge, reference), diagnostics(trial)) for trial in trials]
