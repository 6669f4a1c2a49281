"""Holds the preview `lite-import` to MindSpore Lite's converter, wherever 2.0 and 2.7 should agree."""

import importlib
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import onnx

from tests.trials.scoring import Result, difference
from tests.trials.tools import ROOT, Judge
from tests.trials.trial import Trial, encode, run_time_inputs

TARGET = "mindspore-lite@2.0"
# The converter's name for an op of the preview, where it has another.
PRIMITIVES = {
    op: primitive
    for primitive, ops in {
        "Activation": "Elu Gelu HardSigmoid LeakyRelu Relu Sigmoid Softplus Tanh",
        "AvgPoolFusion": "AveragePool GlobalAveragePool",
        "BroadcastTo": "Expand",
        "Conv2DFusion": "Conv",
        "Conv2dTransposeFusion": "ConvTranspose",
        "Eltwise": "Sum",
        "FusedBatchNorm": "BatchNormalization",
        "GatherNd": "GatherND",
        "InstanceNorm": "InstanceNormalization",
        "LayerNormFusion": "LayerNormalization",
        "LessEqual": "LessOrEqual",
        "MatMulFusion": "Gemm MatMul",
        "MaxPoolFusion": "GlobalMaxPool MaxPool",
        "Maximum": "Max",
        "Minimum": "Min",
        "PReLUFusion": "PRelu",
        "ReduceFusion": "ReduceL2 ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare",
        "Resize": "Upsample",
        "ScatterNdUpdate": "ScatterND",
    }.items()
    for op in ops.split()
}
PRIMITIVES |= {
    op: f"{op}Fusion" for op in ("Add", "ArgMax", "Div", "Exp", "Mul", "Pow", "Sub", "Tile", "TopK")
}
PRIMITIVES |= {op: f"Logical{op}" for op in ("And", "Not", "Or")}
# What the passes after the import add or remove, even with optimisation off.
UNCOUNTED = {"Dropout", "Identity", "MakeTuple", "TupleGetItem"}


def findings(diagnostics: list[dict[str, Any]]) -> set[tuple[str, str, str | None]]:
    return {(found["rule"], found["severity"], found["nodeId"]) for found in diagnostics if found.get("rule")}


def ops_of(model: onnx.ModelProto) -> Counter[str]:
    """Those that remain in MindIR, where constants are folded and images are NCHW again."""
    constants = {"", *(tensor.name for tensor in model.graph.initializer)}
    images = [node for node in model.graph.node if any(a.name == "format" for a in node.attribute)]
    channels_last = {name for node in images for name in (*node.input[:2], node.output[0])}
    ops: Counter[str] = Counter()
    for node in model.graph.node:
        if constants.issuperset(node.input):
            constants.update(node.output)
        elif node.op_type != "Transpose" or channels_last.isdisjoint([node.input[0], node.output[0]]):
            ops[PRIMITIVES.get(node.op_type, node.op_type)] += 1
    return ops


def inputs_of(model: onnx.ModelProto) -> list[list[Any]]:
    tensors = [value.type.tensor_type for value in run_time_inputs(model)]
    return [
        [
            onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type).name,
            [dim.dim_value if dim.HasField("dim_value") else -1 for dim in tensor.shape.dim],
        ]
        for tensor in tensors
    ]


def e2e_module(name: str) -> Any:
    """The tests' modules import each other by their bare names."""
    if str(ROOT / "tests/e2e") not in sys.path:
        sys.path.append(str(ROOT / "tests/e2e"))
    return importlib.import_module(name)


def runs_in_onnxruntime(trial: Trial) -> bool:
    run = e2e_module("equivalence").run
    try:
        run(trial.path, trial.feeds)
    except Exception:  # Its errors share no other base.
        return False
    return True


def outputs_of(trial: Trial, imported: Path) -> list[dict[str, Any]]:
    results = e2e_module("lite_runtime").Imported(trial.path, trial.feeds).results_of(imported)
    return [encode(name, array) for name, array in results.items()]


def comparisons(result: Result, judge: Judge, rpc: Any, folder: Path) -> Iterator[tuple[str, str]]:
    """Each aspect that can be compared, with how the preview differs in it, if it does."""
    trial = result.trial
    newest = rpc.call("model/check", path=trial.path, target="mindspore-lite")["diagnostics"]
    if findings(newest) != findings(result.diagnostics) or any(not e.get("rule") for e in result.errors):
        return
    introduced = rpc.call("pass/preview", path=trial.path, passes=["lite-import"], brief=True)["introduced"]
    foretold = Result(trial, result.verdict, introduced)
    is_right = foretold.is_foreseen if result.fails else not foretold.errors
    yield "Refusals and wrong results", "" if is_right else str(foretold)
    if result.verdict["outcome"] != "runs" or findings(introduced):
        return

    def imported(passes: str) -> Path:
        output = folder / f"{trial.key}-{len(passes)}.onnx"
        if not output.exists():
            rpc.call("pass/apply", path=trial.path, passes=["sort", passes], output=output)
        return output

    # The preview is run by onnxruntime, which refuses some models that the converter takes.
    if runs_in_onnxruntime(trial):
        yield "Numbers", difference(result.verdict["outputs"], outputs_of(trial, imported("lite-import")))
    real = judge.description(trial)
    if "ops" in real:
        ours = ops_of(onnx.load(imported("lite-import:mindir")))
        theirs = Counter("Trilu" if op in ("Tril", "Triu") else op for op in real["ops"])
        extra, missing = (
            {op: n for op, n in side.items() if op not in UNCOUNTED}
            for side in (ours - theirs, theirs - ours)
        )
        yield "Ops", f"it has {extra} and lacks {missing}" if extra or missing else ""
        inputs = inputs_of(onnx.load(imported("lite-import")))
        yield "Inputs", "" if inputs == real["inputs"] else f"it has {inputs}, not {real['inputs']}"


def compare_previews(results: Iterable[Result], judge: Judge, rpc: Any) -> dict[str, list[str]]:
    """For each aspect, an entry for each model, which is empty where the preview agrees."""
    by_aspect: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for result in results:
            for aspect, fault in comparisons(result, judge, rpc, Path(folder)):
                by_aspect.setdefault(aspect, []).append(fault and f"{result.trial.name}: {fault}")
    return by_aspect
