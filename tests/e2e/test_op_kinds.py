"""What TensorFlow and GE get from the kinds of op that they share with ONNX."""

import ge_graphs as ge
import numpy as np
import pytest
from graph_defs import build, errors, load, run, write


def reshape_by_batch(tf, width):
    x = tf.placeholder(tf.float32, [None, 6], name="x")
    tf.reshape(x, [tf.shape(x)[0], width], name="y")


@pytest.mark.parametrize(("width", "expected"), [(6, []), (3, [("shape-mismatch", "y")])])
def test_tensorflow_s_reshape_counts_with_an_open_batch(cli, tf, tmp_path, width, expected):
    graph = build(tf, lambda: reshape_by_batch(tf, width))
    assert errors(cli.check(write(graph, tmp_path / "net.pb"))) == expected
    if expected:
        with pytest.raises(tf.errors.InvalidArgumentError):
            run(tf, graph, "y:0", {"x:0": np.ones((2, 6))})


@pytest.mark.parametrize(
    ("make", "sound", "faulty"),
    [
        (lambda tf, x, axis: tf.raw_ops.ConcatV2(values=[x, x], axis=axis, name="y"), 1, [1]),
        (lambda tf, x, axes: tf.raw_ops.Sum(input=x, axis=axes, name="y"), [0, 1], [1, -1]),
    ],
)
def test_tensorflow_s_axes(cli, tf, tmp_path, make, sound, faulty):
    graph = build(
        tf, lambda: make(tf, tf.placeholder(tf.float32, [2, 3], name="x"), tf.constant(sound, name="a"))
    )
    assert errors(cli.check(write(graph, tmp_path / "sound.pb"))) == []
    (axes,) = (node for node in graph.node if node.name == "a")
    axes.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(faulty))
    with pytest.raises((ValueError, tf.errors.InvalidArgumentError)):
        run(tf, graph, "y:0", {"x:0": np.ones((2, 3))})
    assert errors(cli.check(write(graph, tmp_path / "faulty.pb"))) == [("shape-mismatch", "y")]


def test_folding_a_tensorflow_graph_keeps_its_numbers(cli, tf, tmp_path):
    def make():
        x = tf.placeholder(tf.float32, [4, 60], name="x")
        table = tf.reshape(tf.cast(tf.range(480), tf.float32), [60, 8])
        weights = tf.transpose(tf.sqrt(table)[:, ::-2]) / tf.cast(tf.shape(x)[0], tf.float32)
        bias = tf.reduce_sum(tf.gather(tf.concat([table, table], 0), [3, 70]))
        folded = x * weights + bias
        # The constants of a loop wait for its iterations, and so must stay in it.
        tf.identity(
            tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, y * tf.exp(0.5)), [0, folded])[1], name="y"
        )

    for uses_functions in (True, False):
        (tf.enable_control_flow_v2 if uses_functions else tf.disable_control_flow_v2)()
        try:
            before = build(tf, make)
        finally:
            tf.enable_control_flow_v2()
        output = tmp_path / f"folded-{uses_functions}.pb"
        cli.run("apply", write(before, tmp_path / "net.pb"), "fold-constants", "-o", output, code=0)
        after = load(tf.GraphDef, output)
        assert not {"Range", "Sqrt", "Transpose", "GatherV2", "Sum", "ConcatV2"} & {
            node.op for node in after.node
        }
        feed = {"x:0": np.random.default_rng(0).random((4, 60))}
        np.testing.assert_allclose(run(tf, after, "y:0", feed), run(tf, before, "y:0", feed), rtol=1e-6)


IMAGE = ge.desc(shape=(1, 3, 17, 20), layout="NCHW")
PIXELS = ge.desc(shape=(1, 17, 20, 3), layout="NHWC")


def integers(*numbers):
    return ge.desc("INT32", (len(numbers),)), np.int32(numbers).tobytes()


def floats(*dims, layout="ND"):
    return ge.desc(shape=dims, layout=layout), np.ones(dims, np.float32).tobytes()


@pytest.mark.parametrize(
    ("kind", "x", "operand", "attributes", "expected"),
    [
        (
            "Conv2D",
            IMAGE,
            floats(8, 3, 3, 3, layout="NCHW"),
            {"strides": [1, 1, 2, 1], "pads": [1, 1, 0, 0]},
            [1, 8, 9, 18],
        ),
        (
            "Conv2D",
            PIXELS,
            floats(3, 5, 3, 8, layout="HWCN"),
            {"strides": [1, 1, 1, 1], "pads": [0, 0, 0, 0]},
            [1, 15, 16, 8],
        ),
        (
            "DepthwiseConv2D",
            PIXELS,
            floats(3, 3, 3, 2, layout="HWCN"),
            {"strides": [1, 2, 2, 1], "pads": [-1] * 4},
            [1, 9, 10, 6],
        ),
        (
            "MaxPool",
            PIXELS,
            None,
            {"ksize": [1, 2, 2, 1], "strides": [1, 2, 2, 1], "padding": "VALID"},
            [1, 8, 10, 3],
        ),
        ("Pooling", IMAGE, None, {"window": [2, 2], "stride": [2, 2]}, [1, 3, 9, 10]),
        ("MatMul", ge.FLOAT, floats(5, 4), {"transpose_x2": True}, [2, 5]),
        ("BatchMatMul", IMAGE, floats(20, 7), {}, [1, 3, 17, 7]),
        ("Reshape", IMAGE, integers(-1, 20), {}, [51, 20]),
        ("ConcatD", ge.FLOAT, floats(3, 4), {"concat_dim": 0, "N": 2}, [5, 4]),
        ("ReduceMean", IMAGE, integers(2, 3), {"keep_dims": True}, [1, 3, 1, 1]),
        ("ReduceSumD", IMAGE, None, {"axes": [1]}, [1, 17, 20]),
        ("TransposeD", IMAGE, None, {"perm": [0, 2, 3, 1]}, [1, 17, 20, 3]),
        ("MatMul", ge.FLOAT, floats(5, 4), {}, None),
        ("Reshape", ge.desc(shape=(1, 1, 4, 4, 16), layout="NC1HWC0"), integers(-1), {}, None),
    ],
)
def test_ge_s_ops_get_shapes_where_no_descriptor_has_one(
    cli, tmp_path, kind, x, operand, attributes, expected
):
    unknown = ge.desc(shape=(-2,))
    operands = [ge.const("k", *operand)] if operand else []
    ins = [x, operand[0]] if operand else [x]
    subject = ge.op("y", kind, "x k" if operand else "x", ins, [unknown], **attributes)
    path = ge.write(
        ge.model(ge.data("x", x), *operands, subject, ge.output("y", [unknown])), tmp_path / "net.air"
    )
    assert cli.json("node", path, "y")["outputs"][0]["shape"] == expected
    assert cli.check(path)["counts"]["error"] == 0
