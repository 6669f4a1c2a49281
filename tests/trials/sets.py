"""The sets of models that are found on disk."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from tests.trials.trial import Array, Trial, is_valid, run_time_inputs, stamp, store

ONNX_TESTS = Path(onnx.__file__).parent / "backend/test/data"
OTHER_DOMAINS = {"ai.onnx.ml": 3, "local": 1}
SHARED_LISTS = {
    "corpus": ["corpus/onnx/manifest.json", "corpus/exports/manifest.json"],
    "cases": [f"cases/{name}/cases.json" for name in ("targets", "onnx", "one-batch", "rewrites")],
}


def filled(value: onnx.ValueInfoProto, shape: list[int] | None, fill: int | None) -> Array | None:
    """A value for the input. Floats are random unless `fill` is given."""
    tensor = value.type.tensor_type
    if shape is None:
        if not tensor.HasField("shape"):
            return None
        shape = [
            dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else 1
            for dim in tensor.shape.dim
        ]
    if tensor.elem_type not in helper.get_all_tensor_dtypes():
        return None
    dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
    if dtype.kind == "f" and fill is None:
        return np.asarray(np.random.default_rng(0).uniform(-2, 2, shape), dtype)
    return np.full(shape, "a" if dtype.kind == "O" else 1 if fill is None else fill, dtype)


def feeds_of(path: Path, entry: dict[str, Any]) -> dict[str, Array] | None:
    try:
        model = onnx.load(path, load_external_data=False)
    except DecodeError:
        return None
    stated = entry.get("runs_with") or {}
    # A corpus model that lists no inputs needs ones that cannot be made up.
    if "nodes" in entry and not stated:
        return None
    shapes = entry.get("inputShapes") or stated.get("shapes", {})
    feeds = {x.name: filled(x, shapes.get(x.name), stated.get("fill")) for x in run_time_inputs(model)}
    known = {name: array for name, array in feeds.items() if array is not None}
    return known if len(known) == len(feeds) else None


def shared_models(shared: Path, name: str) -> Iterator[Trial]:
    for listing in SHARED_LISTS[name]:
        for entry in json.loads((shared / listing).read_text()):
            path = (shared / listing).parent / entry["file"]
            yield Trial(entry["file"], path, feeds_of(path, entry), entry.get("inputShapes", {}))


def examples(folder: Path, listing: str = "examples") -> Iterator[Trial]:
    text = Path(__file__).with_name(f"{listing}.txt").read_text()
    for name, opset, graph in re.findall(r"^([a-z][\w-]*) (\d+) (.*(?:\n .*)*)", text, re.MULTILINE):
        imports = f'"": {opset}, "com.microsoft": 1' + "".join(
            f', "{domain}": {version}' for domain, version in OTHER_DOMAINS.items() if domain in graph
        )
        model = onnx.parser.parse_model(f"<opset_import: [{imports}]> example {graph}")
        stamp(model)
        if model.functions:
            model.ir_version = max(model.ir_version, 8)
        path = store(model, folder)
        yield Trial(name, path, feeds_of(path, {}))


def recorded_feeds(model: onnx.ModelProto, folder: Path) -> dict[str, Array] | None:
    inputs = run_time_inputs(model)
    if not all(value.type.HasField("tensor_type") for value in inputs):
        return None
    return {
        value.name: numpy_helper.to_array(onnx.load_tensor(folder / f"test_data_set_0/input_{i}.pb"))
        for i, value in enumerate(inputs)
    }


def lowered(model: onnx.ModelProto, opset: int) -> onnx.ModelProto:
    """The model at no later opset than this, if it is valid there. Most tests could do with an older one."""
    older = onnx.ModelProto()
    older.CopyFrom(model)
    for entry in older.opset_import:
        if not entry.domain:
            entry.version = min(entry.version, opset)
    stamp(older)
    older.ir_version = min(older.ir_version, model.ir_version)
    return older if older != model and is_valid(older) else model


def onnx_tests(folder: Path, opset: int, step: int = 1) -> Iterator[Trial]:
    """ONNX's own tests: of one node, of a function's expansion, and small exports."""
    for path in sorted(ONNX_TESTS.glob("*/*/model.onnx"))[::step]:
        model = onnx.load(path)
        yield Trial(
            path.parent.name, store(lowered(model, opset), folder), recorded_feeds(model, path.parent)
        )


def with_constants(folder: Path, opset: int, step: int = 1) -> Iterator[Trial]:
    """ONNX's tests of one node, with each input but the first made an initializer, as in a real model."""
    for path in sorted(ONNX_TESTS.glob("node/*/model.onnx"))[::step]:
        model = onnx.load(path)
        graph, feeds = model.graph, recorded_feeds(model, path.parent)
        if len(graph.node) == 1 and feeds and len(feeds) > 1:
            graph.initializer.extend(
                numpy_helper.from_array(feeds.pop(x.name), x.name) for x in graph.input[1:]
            )
            del graph.input[1:]
            model.ir_version = max(model.ir_version, 4)
            yield Trial(f"{path.parent.name}-constant", store(lowered(model, opset), folder), feeds)
