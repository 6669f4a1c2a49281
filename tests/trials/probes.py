"""Models that ask a tool whether it has an op at an opset and on a dtype, for generating its target."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import helper

from tests.trials.sets import ONNX_TESTS, recorded_feeds
from tests.trials.tools import CACHE
from tests.trials.trial import Trial, is_valid, stamp, store

NEWEST_OPSET = onnx.defs.onnx_opset_version()


def trial_of(model: onnx.ModelProto) -> Trial:
    """One that is only loaded."""
    return Trial(model.graph.name, store(model, CACHE / "models"), None)


def bare_node(
    domain: str, op: str, element_types: Sequence[int], opsets: dict[str, int], ir_version: int = 8
) -> Trial:
    """A node with no attributes, on inputs of unknown shape."""
    inputs = [helper.make_tensor_value_info(f"x{i}", kind, None) for i, kind in enumerate(element_types)]
    node = helper.make_node(op, [value.name for value in inputs], ["y"], domain=domain)
    graph = helper.make_graph([node], op, inputs, [onnx.ValueInfoProto(name="y")])
    imports = [helper.make_opsetid(*entry) for entry in opsets.items()]
    return trial_of(helper.make_model(graph, opset_imports=imports, ir_version=ir_version))


@functools.cache
def samples() -> dict[str, list[tuple[onnx.ModelProto, Path]]]:
    """ONNX's tests of one node on tensors, by op, the simplest first."""
    found = defaultdict(list)
    for path in sorted(ONNX_TESTS.glob("node/*/model.onnx")):
        model = onnx.load(path)
        nodes, inputs = model.graph.node, model.graph.input
        if (
            len(nodes) == 1
            and not nodes[0].domain
            and inputs
            and all(x.type.HasField("tensor_type") for x in inputs)
        ):
            found[nodes[0].op_type].append((model, path.parent))
    for models in found.values():
        models.sort(key=lambda sample: (len(sample[0].graph.node[0].attribute), len(sample[0].graph.input)))
    return found


def is_float(element_type: int) -> bool:
    return onnx.TensorProto.DataType.Name(element_type) in ("FLOAT", "DOUBLE", "FLOAT16", "BFLOAT16")


def retyped(sample: onnx.ModelProto, opset: int, element_type: int) -> onnx.ModelProto | None:
    model = onnx.ModelProto()
    model.CopyFrom(sample)
    model.opset_import[0].version = opset
    stamp(model)
    node = model.graph.node[0]
    ports = onnx.defs.get_schema(node.op_type, opset).inputs
    port_of = {name: ports[min(i, len(ports) - 1)] for i, name in enumerate(node.input)}
    first = model.graph.input[0].type.tensor_type.elem_type
    wanted = f"tensor({onnx.TensorProto.DataType.Name(element_type).lower()})"
    for value in model.graph.input:
        port, tensor = port_of[value.name], value.type.tensor_type
        if port.type_str == ports[0].type_str or (tensor.elem_type == first and wanted in port.types):
            tensor.elem_type = element_type
    for value in model.graph.output:
        value.type.tensor_type.ClearField("elem_type")
    try:
        model = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    except (onnx.shape_inference.InferenceError, ValueError):
        return None
    return model if is_valid(model) else None


@functools.cache
def probe(op: str, opset: int, element_type: int) -> Trial | None:
    """ONNX's simplest test of the op that is valid at this opset, with its first input of this dtype."""
    known = min(opset, NEWEST_OPSET)
    # Attributes that suit integers may not suit floats, as Mod's.
    candidates = sorted(
        samples().get(op, []) if onnx.defs.has(op, known) else [],
        key=lambda sample: (
            is_float(sample[0].graph.input[0].type.tensor_type.elem_type) != is_float(element_type)
        ),
    )
    for sample, folder in candidates[:8]:
        if model := retyped(sample, known, element_type):
            model.opset_import[0].version = opset
            trial = trial_of(model)
            dtypes = {
                x.name: helper.tensor_dtype_to_np_dtype(x.type.tensor_type.elem_type)
                for x in model.graph.input
            }
            if all(dtype.kind != "O" for dtype in dtypes.values()):
                with np.errstate(all="ignore"):
                    feeds = recorded_feeds(sample, folder) or {}
                    trial.feeds = {name: array.astype(dtypes[name]) for name, array in feeds.items()}
            return trial
    return None
