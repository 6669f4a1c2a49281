"""Runs a model that holds the ops of MindSpore Lite's import, to compare it with its original.

Each stretch of standard nodes runs in onnxruntime. The ops of our two domains are written out here, from
their description in docs/mindspore-lite.md.
"""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
import onnx
from equivalence import Original, assert_close, open_session
from onnx import helper, numpy_helper

OWN, TWIN = "graphlens.lite", "graphlens.lite.onnx"
IMPORT_PASSES = ("lite-", "explicit-captures", "loop-to-while")
TO_NHWC, TO_NCHW = (0, 2, 3, 1), (0, 3, 1, 2)
NARROWER = {np.dtype(np.int64): np.int32, np.dtype(np.float64): np.float32}

session_of = functools.lru_cache(maxsize=256)(open_session)


def attributes_of(node):
    return {a.name: helper.get_attribute_value(a) for a in node.attribute if not a.name.startswith("__")}


def subgraphs_of(node):
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def nodes_within(graph):
    for node in graph.node:
        yield node
        for inner in subgraphs_of(node):
            yield from nodes_within(inner)


def is_ours(node):
    return node.domain in (OWN, TWIN) or any(is_ours(n) for graph in subgraphs_of(node) for n in graph.node)


def reads_of(nodes):
    names = {name for node in nodes for name in node.input}
    return names.union(*(reads_of(graph.node) for node in nodes for graph in subgraphs_of(node)))


@dataclass
class Optional:
    value: np.ndarray | None


def unwrap(value):
    return value.value if isinstance(value, Optional) else value


def declare(name, value):
    if isinstance(value, Optional):
        return helper.make_value_info(name, helper.make_optional_type_proto(declare(name, value.value).type))
    if isinstance(value, list):
        dtype = helper.np_dtype_to_tensor_dtype(value[0].dtype) if value else onnx.TensorProto.FLOAT
        return helper.make_tensor_sequence_value_info(name, dtype, None)
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), None)


def as_array(value):
    return numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def stack(items, dtype, shape):
    if items:
        return np.stack(items)
    return np.zeros([0, *(max(size, 0) for size in shape)], helper.tensor_dtype_to_np_dtype(dtype))


class Runtime:
    def __init__(self, path):
        self.model = onnx.load(path)
        # It may stand within any op's subgraph, where only onnxruntime goes.
        for node in nodes_within(self.model.graph):
            if (node.domain, node.op_type) == (OWN, "Convert"):
                node.domain, node.op_type = "", "Cast"
        if all(entry.domain not in ("", "ai.onnx") for entry in self.model.opset_import):
            self.model.opset_import.add(version=21)
        self.opset = {entry.domain: entry.version for entry in self.model.opset_import}.get(TWIN)

    def run(self, feeds):
        graph = self.model.graph
        results = self.run_graph(graph, [feeds.get(value.name) for value in graph.input], {})
        return dict(zip([value.name for value in graph.output], map(unwrap, results), strict=True))

    def run_graph(self, graph, inputs, outer):
        given = zip([value.name for value in graph.input], inputs, strict=True)
        values = outer | {tensor.name: tensor for tensor in graph.initializer}
        values |= {name: value for name, value in given if value is not None}
        last_read = {name: at for at, node in enumerate(graph.node) for name in reads_of([node])}
        last_read |= {value.name: len(graph.node) for value in graph.output}
        for runs_here, group in itertools.groupby(enumerate(graph.node), lambda entry: is_ours(entry[1])):
            places, nodes = zip(*group, strict=True)
            if not runs_here:
                wanted = [
                    name
                    for node in nodes
                    for name in node.output
                    if name and last_read.get(name, 0) > places[-1]
                ]
                values |= self.run_standard(nodes, values, wanted)
                continue
            for node in nodes:
                results = self.run_node(
                    node, [as_array(values[name]) if name else None for name in node.input], values
                )
                values.update(zip(node.output, results, strict=False))
        return [as_array(values[value.name]) for value in graph.output]

    def run_standard(self, nodes, values, wanted, opset=None):
        if not wanted:
            return {}
        made = {name for node in nodes for name in node.output}
        read = {name: values[name] for name in sorted(reads_of(nodes) - made) if name in values}
        stored = [value for value in read.values() if isinstance(value, onnx.TensorProto)]
        feeds = {name: value for name, value in read.items() if not isinstance(value, onnx.TensorProto)}
        inputs = [declare(name, value) for name, value in feeds.items()]
        graph = helper.make_graph(
            nodes, "stretch", inputs, [onnx.ValueInfoProto(name=name) for name in wanted], stored
        )
        model = helper.make_model(
            graph,
            opset_imports=[helper.make_opsetid("", opset)] if opset else self.model.opset_import,
            functions=[] if opset else self.model.functions,
            ir_version=max(self.model.ir_version, 8),
        )
        session = session_of(model.SerializeToString())
        results = session.run(None, {name: unwrap(value) for name, value in feeds.items()})
        return {
            output.name: Optional(result) if output.type.startswith("optional") else result
            for output, result in zip(session.get_outputs(), results, strict=True)
        }

    def run_op(self, op, inputs, attributes, opset, outputs=1):
        """ONNX's op, with int32 wherever it has int64 alone."""
        schema = onnx.defs.get_schema(op, opset)

        def is_wide(ports, slot):
            types = ports[min(slot, len(ports) - 1)].types
            return "tensor(int64)" in types and "tensor(int32)" not in types

        names = ["" if value is None else f"in{slot}" for slot, value in enumerate(inputs)]
        values = {
            name: value.astype(np.int64) if is_wide(schema.inputs, slot) else value
            for slot, (name, value) in enumerate(zip(names, inputs, strict=True))
            if name
        }
        node = helper.make_node(op, names, [f"out{slot}" for slot in range(outputs)], **attributes)
        results = self.run_standard([node], values, list(node.output), opset).values()
        return [r.astype(np.int32) if is_wide(schema.outputs, slot) else r for slot, r in enumerate(results)]

    def run_node(self, node, inputs, outer):
        op, attributes = node.op_type, attributes_of(node)
        if subgraphs_of(node):
            return getattr(self, f"run_{op.lower()}")(inputs, outer, **attributes)
        is_nhwc = attributes.pop("format", None) == b"NHWC"
        if is_nhwc:
            inputs = channels_first(op, inputs, attributes)
        if node.domain == TWIN:
            results = self.run_op(op, inputs, attributes, self.opset, len(node.output))
        elif op in AS_STANDARD:
            results = self.run_op(*AS_STANDARD[op](*inputs, **attributes))
        else:
            result = IN_NUMPY[op](*inputs, **attributes)
            results = [result if isinstance(result, list) else np.asarray(result)]
        return [results[0].transpose(TO_NHWC)] if is_nhwc else results

    def run_if(self, inputs, outer, then_branch, else_branch):
        return self.run_graph(then_branch if inputs[0].item() else else_branch, inputs[1:], outer)

    def run_while(self, state, outer, cond, body):
        while self.run_graph(cond, state, outer)[0].item():
            state = self.run_graph(body, state, outer)
        return state

    def run_loop(self, inputs, outer, body):
        trips, goes_on, *state = inputs
        goes_on = np.array(True) if goes_on is None else goes_on
        rows = []
        while (trips is None or len(rows) < trips.item()) and goes_on.item():
            number = np.full([1] * len(body.input[0].type.tensor_type.shape.dim), len(rows), np.int64)
            goes_on, *results = self.run_graph(body, [number, goes_on, *state], outer)
            rows.append(results[len(state) :])
            state = results[: len(state)]
        return state + [np.stack(column) for column in zip(*rows, strict=True)]


def channels_first(op, inputs, attributes):
    x, *rest = inputs
    x = x.transpose(TO_NCHW)
    if op in ("Conv", "ConvTranspose", "DeformableConv2d"):
        rest[0] = rest[0].transpose(TO_NCHW)
    if op in ("Resize", "Upsample") and len(rest) == 1 and rest[0].size == 2 and "axes" not in attributes:
        kept = [1, 1] if rest[0].dtype.kind == "f" else x.shape[:2]
        rest[0] = np.array([*kept, *rest[0]], rest[0].dtype)
    return [x, *rest]


def deformable_conv(x, weight, offsets, bias=None, *, stride, padding, dilation, groups, deform_groups):
    along_x, along_y, mask = np.split(offsets, 3, axis=1)
    pairs = np.stack([along_y, along_x], axis=2).reshape(len(x), -1, *offsets.shape[2:])
    attributes = {"strides": stride, "pads": padding * 2, "dilations": dilation}
    return (
        "DeformConv",
        [x, weight, pairs, bias, mask],
        attributes | {"group": groups, "offset_group": deform_groups},
        19,
    )


def matmul(a, b, bias=None, transpose_a=0, transpose_b=0):
    product = (a.mT if transpose_a else a) @ (b.mT if transpose_b else b)
    return product if bias is None else product + bias


def one_hot(indices, depth, on, off, axis=-1):
    rows = np.where(indices[..., None] % int(depth.item()) == np.arange(int(depth.item())), on, off)
    return np.moveaxis(rows, -1, axis)


def resize(x, amounts, **attributes):
    inputs = [x, None, amounts] if amounts.dtype.kind == "f" else [x, None, None, amounts]
    return "Resize", inputs, attributes, 19


def roi_align(x, rois, coordinate_transformation_mode="half_pixel", **attributes):
    attributes["coordinate_transformation_mode"] = coordinate_transformation_mode
    return "RoiAlign", [x, rois[:, 1:], rois[:, 0].astype(np.int64)], attributes, 16


def set_item(items, index, item):
    assert index == len(items)
    return [*items, item]


# Each gives a standard op, its inputs, its attributes and its opset.
AS_STANDARD = {
    "DeformableConv2d": deformable_conv,
    "GatherD": lambda x, dim, indices: ("GatherElements", [x, indices], {"axis": dim.item()}, 13),
    "Multinomial": lambda x, count, **a: ("Multinomial", [x], a | {"sample_size": count.item()}, 13),
    "PadFusion": lambda x, pads, value=None, **a: ("Pad", [x, pads.reshape(-1, 2).T.ravel(), value], a, 19),
    "ROIAlign": roi_align,
    "RandomNormal": lambda like, **a: ("RandomNormalLike", [like], a, 13),
    "Resize": resize,
    "StridedSlice": lambda x, *lists: ("Slice", [x, *(v.astype(np.int64) for v in lists)], {}, 13),
    "UniformReal": lambda shape, **a: ("RandomUniform", [], a | {"shape": shape.tolist()}, 13),
}
IN_NUMPY = {
    "MatMulFusion": matmul,
    "OneHot": one_hot,
    "ReverseV2": np.flip,
    "ScaleFusion": lambda x, scale, axis: (
        x * scale.reshape(scale.shape + (1,) * (x.ndim - axis - scale.ndim))
    ),
    "TensorList": list,
    "TensorListSetItem": set_item,
    "TensorListStack": lambda items, element_dtype=1, element_shape=(): stack(
        items, element_dtype, element_shape
    ),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, tuple(axes)),
    "Where": lambda x, is_nonzero, dtype=6: np.argwhere(x).astype(helper.tensor_dtype_to_np_dtype(dtype)),
}


def narrowed(value):
    is_wide = isinstance(value, np.ndarray) and value.dtype in NARROWER
    return value.astype(NARROWER[value.dtype]) if is_wide else value


class Imported(Original):
    """Holds a result of the import to its original, but for 32 bits in place of 64 and its inputs' layout."""

    def feeds_for(self, graph):
        before = onnx.load(self.path, load_external_data=False).graph
        transposes = {node.output[0] for node in graph.node if node.op_type == "Transpose"}
        feeds = {}
        for value in (value for value in graph.input if value.name in self.feeds):
            feed = self.feeds[value.name]
            if value.type.tensor_type.elem_type in (onnx.TensorProto.INT32, onnx.TensorProto.FLOAT):
                feed = narrowed(feed)
            readers = [node for node in before.node if value.name in node.input]
            if [attributes_of(node).get("perm") for node in readers] == [list(TO_NCHW)]:
                feed = feed if readers[0].output[0] in transposes else feed.transpose(TO_NCHW)
            if any(node.name == f"{value.name}_nh2nc" for node in graph.node):
                feed = feed.transpose(TO_NHWC)
            feeds[value.name] = feed
        return feeds

    def results_of(self, written):
        runtime = Runtime(written)
        results = runtime.run(self.feeds_for(runtime.model.graph))
        for value in runtime.model.graph.output:
            if dtype := value.type.tensor_type.elem_type:
                assert results[value.name].dtype == helper.tensor_dtype_to_np_dtype(dtype), value.name
        return results

    def assert_same_meaning(self, written):
        if self.is_valid:
            onnx.checker.check_model(written)
        actual, expected = (
            {name: narrowed(value) for name, value in results.items()}
            for results in (self.results_of(written), self.outputs)
        )
        assert_close(actual, expected, "output")
