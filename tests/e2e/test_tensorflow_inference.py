"""Inferred dtypes and shapes against TensorFlow's own inference, and against what it computes."""

import importlib
import json
import random
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from google.protobuf import text_format
from graph_defs import faults_in
from inferred import contradicts, evaluate
from tensorflow_model_graphs import PROGRAMS, keras_layers
from tensorflow_rule_graphs import calls


def outputs_of(rpc, path, graph, count, **options):
    """By name, the outputs of the nodes of one graph, which is "main" or "graphN"."""
    outputs = {}
    for first in range(0, count, 50):
        names = [f"{graph}#{position}" for position in range(first, min(first + 50, count))]
        for request in [rpc.start("model/node", path=path, name=name, **options) for name in names]:
            found = rpc.finish(request)
            outputs[found["name"]] = found["outputs"]
    return outputs


def says_as_much(ours, theirs):
    return theirs is None or (
        ours is not None and all(a is not None or b is None for a, b in zip(ours, theirs, strict=True))
    )


@dataclass
class Tally:
    compared: int = 0
    as_full: int = 0
    ranked: int = 0
    sized: int = 0

    def add(self, label, ours, shape):
        """Whether our shape is as full as TensorFlow's."""
        theirs = shape.as_list() if shape.rank is not None else None
        assert not contradicts(ours["shape"], theirs), (label, ours, theirs)
        self.compared += 1
        is_full = says_as_much(ours["shape"], theirs)
        self.as_full += is_full
        self.ranked += ours["shape"] is not None
        self.sized += ours["shape"] is not None and None not in ours["shape"]
        return is_full

    def add_graph(self, outputs, graph):
        """Gives the tensors of which TensorFlow knows more."""
        short = []
        for op in graph.get_operations():
            for ours, tensor in zip(outputs[op.name], op.outputs, strict=True):
                assert ours["dtype"] == tensor.dtype.base_dtype.name, tensor
                if not self.add(op.type, ours, tensor.shape):
                    short.append(tensor)
        return short

    def __str__(self):
        shares = {"a rank": self.ranked, "every size": self.sized, "all that TensorFlow knows": self.as_full}
        parts = [f"{count / self.compared:.1%} with {what}" for what, count in shares.items()]
        return f"{self.compared} tensors: {', '.join(parts)}"


def imported(tf, graph_def):
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
    return graph


def errors_of(rpc, path):
    return [
        found["message"]
        for found in rpc.call("model/check", path=path)["diagnostics"]
        if found["severity"] == "error"
    ]


def strip(graph_def):
    for nodes in [graph_def.node, *(function.node_def for function in graph_def.library.function)]:
        for node in nodes:
            node.attr.pop("_output_shapes", None)


def save_stripped(graph_def, path):
    stripped = type(graph_def).FromString(graph_def.SerializeToString())
    strip(stripped)
    path.write_bytes(stripped.SerializeToString())
    return stripped


@pytest.mark.parametrize("hides", ["nothing", "the first size", "the rank"])
def test_each_rule_agrees_with_tensorflow(rpc, tf, tmp_path, hides):
    feeds = {}

    def fed(*sizes):
        stated = (None, *sizes[1:]) if hides == "the first size" else sizes
        tensor = tf.placeholder(tf.float32, stated)
        feeds[tensor] = np.ones(sizes, np.float32)
        return tensor

    with tf.Graph().as_default() as graph:
        calls(tf, fed)
        initializer = tf.global_variables_initializer()
    graph_def = graph.as_graph_def()
    for node in graph_def.node if hides == "the rank" else []:
        if node.op == "Placeholder":
            del node.attr["shape"]
    path = tmp_path / "rules.pb"
    graph_def = save_stripped(graph_def, path)
    assert errors_of(rpc, path) == []
    outputs = outputs_of(rpc, path, "main", len(graph_def.node))
    tally = Tally()
    short = tally.add_graph(outputs, imported(tf, graph_def))
    print(f"\nhiding {hides}: {tally}", *short)
    assert tally.as_full / tally.compared >= (1 if hides == "nothing" else 0.97), short

    # A Switch has a dead output, and a batch norm's later ones hold what its kernel likes.
    ops = [op for op in graph.get_operations() if op.type != "Switch" and graph.is_fetchable(op)]
    tensors = [tensor for op in ops for tensor in op.outputs[: 3 if "BatchNorm" in op.type else None]]
    tensors = [tensor for tensor in tensors if tensor.dtype not in (tf.resource, tf.variant)]
    with tf.Session(graph=graph) as session:
        session.run(initializer)
        for tensor, value in zip(tensors, session.run(tensors, feeds), strict=True):
            assert not contradicts(outputs[tensor.op.name][tensor.value_index]["shape"], np.shape(value)), (
                tensor
            )


def strip_defaults(graph_def):
    """As a producer that is older than those attributes would have left them out."""
    from tensorflow.core.protobuf.meta_graph_pb2 import MetaGraphDef
    from tensorflow.python.framework.meta_graph import strip_graph_default_valued_attrs

    holder = MetaGraphDef(graph_def=graph_def)
    strip_graph_default_valued_attrs(holder)
    return holder.graph_def


def compare_program(rpc, tf, folder, graph):
    """It must have no fault, with or without its stated shapes and default attributes."""
    stated = graph.as_graph_def(add_shapes=True)
    (folder / "stated.pb").write_bytes(stated.SerializeToString())
    bare = save_stripped(strip_defaults(stated), folder / "bare.pb")
    for name in ["stated.pb", "bare.pb"]:
        assert faults_in(rpc.call("model/check", path=folder / name)) == [], name
    outputs = outputs_of(rpc, folder / "bare.pb", "main", len(bare.node))
    Tally().add_graph(outputs, graph)
    tally = Tally()
    return tally, tally.add_graph(outputs, imported(tf, bare))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_program_of_either_version_has_no_fault(rpc, tf, tmp_path, monkeypatch, program, version):
    switches = importlib.import_module("tensorflow.python.ops.control_flow_util")
    monkeypatch.setattr(switches, "ENABLE_CONTROL_FLOW_V2", version == 2)
    with tf.Graph().as_default() as graph, tf.variable_scope("", use_resource=version == 2):
        program(tf)
    tally, short = compare_program(rpc, tf, tmp_path, graph)
    print(f"\n{program.__name__}: {tally}", {tensor.op.type for tensor in short})
    assert tally.as_full / tally.compared > 0.9, short


def test_keras_layers_have_no_fault(rpc, tf, tmp_path):
    traced = tf.function(keras_layers(tf), autograph=False).get_concrete_function(
        tf.TensorSpec([None, 12, 12, 3])
    )
    tally, short = compare_program(rpc, tf, tmp_path, traced.graph)
    print(f"\nKeras: {tally}", {tensor.op.type for tensor in short})
    assert short == []


def test_random_subscripts_agree_with_numpy(rpc, tf, tmp_path):
    rng = random.Random(8)

    def subscript():
        bounds = [rng.choice([None, *range(-7, 8)]) for _ in range(2)]
        return rng.choice([None, rng.randrange(-3, 3), *[slice(*bounds, rng.choice([1, 1, 2, -1, -3]))] * 3])

    numbers = np.arange(60, dtype=np.int32).reshape(3, 4, 5)
    expected = {}
    with tf.Graph().as_default() as graph:
        source = tf.constant(numbers)
        for _ in range(300):
            subscripts = [subscript() for _ in range(rng.randint(1, 3))]
            subscripts.insert(rng.randint(0, len(subscripts)), Ellipsis)
            subscripts = tuple(entry for entry in subscripts if entry is not Ellipsis or rng.random() < 0.5)
            cut = source[subscripts]
            expected[cut.op.name] = list(numbers[subscripts].shape)
            # The contents show in the size of what they fill.
            expected[tf.fill([tf.reduce_sum(cut)], 0.0).op.name] = [int(numbers[subscripts].sum())]
    path = tmp_path / "slices.pb"
    path.write_bytes(graph.as_graph_def().SerializeToString())
    assert {
        name: rpc.call("model/node", path=path, name=name)["outputs"][0]["shape"] for name in expected
    } == expected


def test_symbols_pass_through_attention(rpc, tf, tmp_path):
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, [None, None, 64], "x")
        batch, length = tf.shape(x)[0], tf.shape(x)[1]
        heads = tf.transpose(
            tf.reshape(tf.tensordot(x, tf.ones([64, 64]), 1), [batch, length, 4, -1]), [0, 2, 1, 3]
        )
        tf.matmul(heads, heads[:, :, ::2], transpose_b=True, name="scores")
    path = tmp_path / "attention.pb"
    path.write_bytes(graph.as_graph_def().SerializeToString())
    (scores,) = rpc.call("model/node", path=path, name="scores", inputShapes={"x": ["b", "n", 64]})["outputs"]
    assert [evaluate(dim, {"b": 3, "n": 7}) for dim in scores["shape"]] == [3, 4, 7, 4]


def test_multiply_adds_are_counted_through_calls(rpc, tf, tmp_path):
    with tf.Graph().as_default() as graph:
        image = tf.nn.conv2d(
            tf.placeholder(tf.float32, [1, 8, 8, 3]), tf.ones([3, 3, 3, 4]), [1, 2, 2, 1], "SAME"
        )
        image = tf.nn.depthwise_conv2d_native(image, tf.ones([2, 2, 4, 2]), [1] * 4, "VALID")
        tf.function(lambda rows: tf.matmul(rows, tf.ones([5, 72]), transpose_b=True))(
            tf.reshape(image, [1, -1])
        )
    path = tmp_path / "net.pb"
    path.write_bytes(graph.as_graph_def().SerializeToString())
    assert rpc.call("model/info", path=path)["multiplyAdds"] == (4 * 4 * 4) * 27 + (3 * 3 * 8) * 4 + 5 * 72


def graph_def_in(tf, path):
    if path.is_dir():
        from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

        return SavedModel.FromString((path / "saved_model.pb").read_bytes()).meta_graphs[0].graph_def
    if path.suffix == ".meta":
        return tf.MetaGraphDef.FromString(path.read_bytes()).graph_def
    if path.suffix == ".pbtxt":
        return text_format.Parse(path.read_text(), tf.GraphDef())
    return tf.GraphDef.FromString(path.read_bytes())


def test_the_corpus_agrees_with_tensorflow(rpc, tf, shared, tmp_path):
    """With `_output_shapes` stripped. Bodies of functions are compared with what that had recorded."""
    folder = shared / "corpus/tensorflow"
    main, bodies, short = Tally(), Tally(), []
    for entry in json.loads((folder / "manifest.json").read_text()):
        if entry["import"] != "ok":
            continue
        assert errors_of(rpc, folder / entry["file"]) == [], entry["file"]
        original = graph_def_in(tf, folder / entry["file"])
        path = tmp_path / f"{entry['file']}.pb"
        stripped = save_stripped(original, path)
        assert errors_of(rpc, path) == [], entry["file"]
        short += main.add_graph(outputs_of(rpc, path, "main", len(stripped.node)), imported(tf, stripped))

        for position, function in enumerate(original.library.function, 1):
            outputs = outputs_of(rpc, path, f"graph{position}", len(function.node_def))
            for node in function.node_def:
                recorded = node.attr["_output_shapes"].list.shape
                for ours, shape in zip(outputs[node.name], recorded, strict=False):
                    bodies.add((entry["file"], function.signature.name, node.op), ours, tf.TensorShape(shape))
    print(f"\nmain graphs: {main}\nfunctions: {bodies}", Counter(tensor.op.type for tensor in short))
    assert main.as_full / main.compared > 0.99
    assert bodies.as_full / bodies.compared > 0.65
