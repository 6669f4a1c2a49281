"""A property: faults put into a valid model are each found at their node, and nothing else is."""

import json
import random

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper


def random_model(rng):
    """Towers of dense layers over one input, joined at the end."""
    nodes, weights, ends = [], [], []

    def add(op, *inputs, **attributes):
        nodes.append(helper.make_node(op, inputs, [f"v{len(nodes)}"], f"n{len(nodes)}", **attributes))
        return nodes[-1].output[0]

    def weight(array):
        weights.append(numpy_helper.from_array(array, f"w{len(weights)}"))
        return weights[-1].name

    for _ in range(rng.randint(5, 7)):
        value, width = "x", 8
        for _ in range(rng.randint(1, 4)):
            wider = 2 * rng.randint(2, 6)
            value = add("MatMul", value, weight(np.ones([width, wider], np.float32)))
            value = add("Add", value, weight(np.ones([wider], np.float32)))
            if rng.random() < 0.5:
                halves = add("Softmax", add("Reshape", value, weight(np.array([0, 2, -1]))), axis=-1)
                value = add("Flatten", halves)
            value, width = add(rng.choice(["Relu", "Tanh", "Erf"]), value), wider
        ends.append(value)
    output = helper.make_tensor_value_info(add("Concat", *ends, axis=1), TensorProto.FLOAT, ["batch", None])
    graph = helper.make_graph(
        nodes, "net", [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", 8])], [output], weights
    )
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])


def stored_weight(graph, node, slot):
    name = node.input[slot] if slot < len(node.input) else None
    return next(
        (each for each in graph.initializer if each.name == name and each.data_type == TensorProto.FLOAT),
        None,
    )


def give_weight(graph, node, slot, shape, dtype=np.float32):
    """The node alone gets another weight."""
    node.input[slot] = f"{node.output[0]}.injected"
    graph.initializer.append(numpy_helper.from_array(np.ones(shape, dtype), node.input[slot]))


# Each makes one node faulty and gives the code, or gives nothing if the node does not lend itself to it.
def cut_edge(_, node):
    if node.input:
        node.input[0] = f"lost.{node.output[0]}.forever"
        return "unresolved-input"
    return None


def misspell_op(_, node):
    node.op_type += "Typo"
    return "unknown-op"


def add_attribute(_, node):
    if node.op_type != "LayerNormalization":
        node.attribute.append(helper.make_attribute("injected", 1))
        return "invalid-attribute"
    return None


def drop_input(_, node):
    if node.op_type in ("Add", "Mul", "MatMul", "Reshape", "Gather"):
        node.input.pop()
        return "arity"
    return None


def drop_attribute(_, node):
    if node.op_type in ("Concat", "Cast"):
        del node.attribute[:]
        return "missing-attribute"
    return None


def retype_weight(graph, node):
    if node.op_type in ("MatMul", "Add", "Conv", "Gemm") and (weight := stored_weight(graph, node, 1)):
        give_weight(graph, node, 1, weight.dims, np.float64)
        return "type-mismatch"
    return None


def resize_weight(graph, node):
    if node.op_type in ("MatMul", "Conv") and (weight := stored_weight(graph, node, 1)):
        shape = list(weight.dims)
        shape[-2 if node.op_type == "MatMul" else 1] += 1
        give_weight(graph, node, 1, shape)
        return "shape-mismatch"
    return None


def copy_name(graph, node):
    first = next(each for each in graph.node if each.op_type != "Constant")
    if node.name and first.name and node.name != first.name and node.op_type != "Constant":
        node.name = first.name
        return "duplicate-node-name"
    return None


# These hold whatever is known of the node's inputs, so any two are independent.
STRUCTURAL = [cut_edge, misspell_op, add_attribute, drop_input, drop_attribute, copy_name]
# These show only while the input's type is known, so no other fault may lie upstream.
TYPED = [retype_weight, resize_weight]


def inject(graph, rng, count):
    """Gives the code and id of each node that it made faulty."""
    ancestors = {}
    for position, node in enumerate(graph.node):
        above = {position}.union(*(ancestors.get(name, ()) for name in node.input))
        ancestors |= dict.fromkeys(node.output, above)

    codes, typed = {}, []
    while len(codes) < count:
        position, fault = rng.randrange(len(graph.node)), rng.choice(STRUCTURAL + 3 * TYPED)
        node = graph.node[position]
        above = ancestors[node.output[0]]
        hides_one = any(position in others for others in typed)
        if position in codes or hides_one or (fault in TYPED and not above.isdisjoint(codes)):
            continue
        if code := fault(graph, node):
            codes[position] = code
            typed += [above] * (fault in TYPED)
    return sorted((code, f"main#{position}") for position, code in codes.items())


def errors_at(rpc, path):
    found = rpc.call("model/check", path=path)["diagnostics"]
    return sorted((each["code"], each["nodeId"]) for each in found if each["severity"] == "error")


@pytest.mark.parametrize("count", [0, 1, 5])
def test_faults_in_generated_models(rpc, save, count):
    for seed in range(150):
        rng = random.Random(seed)
        model = random_model(rng)
        expected = inject(model.graph, rng, count)
        assert errors_at(rpc, save(model)) == expected, f"seed {seed}"


@pytest.mark.parametrize("count", [1, 5])
def test_faults_in_real_exports(shared, rpc, save, count):
    folder = shared / "corpus" / "exports"
    for entry in json.loads((folder / "manifest.json").read_text()):
        original = onnx.load(folder / entry["file"])
        # The one with a Loop has too few nodes outside it.
        for seed in range(10 if len(original.graph.node) > 20 else 0):
            model = onnx.ModelProto()
            model.CopyFrom(original)
            expected = inject(model.graph, random.Random(seed), count)
            assert errors_at(rpc, save(model)) == expected, f"{entry['file']}, seed {seed}"
