"""What single ops need of their sizes. `sizes` must admit exactly those at which the real runtime runs."""

import itertools

import numpy as np
import onnx
import pytest
from size_conditions import Runtime, broken, shapes_at
from test_sizes import model_of, ones

TAIL = "int64[1] three = {3}, int64[1] end = {99}"

# The inputs, the nodes and the weights of each model.
ONNX = {
    "skip": (
        "float[1, a, 4] x, float[1, b, 4] u",
        "y = com.microsoft.SkipLayerNormalization(x, u, w)",
        ones("w", 4),
    ),
    "rotary-offset": (
        "float[1, a, 4] x",
        "y = com.microsoft.RotaryEmbedding(x, offset, w, w)",
        f"int64[1] offset = {{2}}, {ones('w', 6, 2)}",
    ),
    "columns": (
        "float[1, 4, a] x",
        "y = Col2Im<strides = [2, 1], pads = [1, 0, 1, 0]>(x, image, block)",
        "int64[2] image = {4, 3}, int64[2] block = {2, 2}",
    ),
    "stated-output": (
        "float[1, 1, a] x",
        "y = ConvTranspose<strides = [3], output_shape = [12]>(x, w)",
        ones("w", 1, 1, 3),
    ),
    "batched-indices": ("float[a, 3] x, int64[b, 1] i", "y = GatherND<batch_dims = 1>(x, i)", ""),
    "scale-blocks": ("int8[1, a] x", "y = DequantizeLinear<block_size = 2>(x, w)", ones("w", 1, 3)),
    "scales": ("int8[2, a] x, float[b] s", "y = DequantizeLinear(x, s)", ""),
    **{
        f"crop-and-{mode}": ("float[a] x", f'y = Pad<mode = "{mode}">(x, p)', "int64[2] p = {-3, 2}")
        for mode in ("edge", "wrap", "reflect")
    },
    "regions": ("float[a, 1, 4, 4] x, float[2, 4] r", "y = RoiAlign(x, r, i)", "int64[2] i = {0, 2}"),
    "depth": (
        "float[a] x",
        "n = Shape(x) depth = Sub(n, three) y = OneHot(three, depth, w)",
        f"int64[1] three = {{3}}, {ones('w', 2)}",
    ),
    **{
        f"{op}-by-zero": (
            "float[a] x",
            f"n = Shape(x) d = Div(n, k) q = {op}(n, d) y = Cast<to = 1>(q)",
            "int64 k = {4}",
        )
        for op in ("Div", "Mod")
    },
    "empty-choice": ("float[a] x", "t = Slice(x, three, end) i = ArgMax(t) y = Cast<to = 1>(i)", TAIL),
}


def assert_exact(answer, runs, largest):
    assert answer["undecided"] == []
    verdicts = set()
    for point in itertools.product(range(1, largest + 1), repeat=len(answer["symbols"])):
        sizes = dict(zip(answer["symbols"], point, strict=True))
        verdict = runs(sizes)
        assert verdict == (broken(answer, sizes) is None), (sizes, answer["conditions"])
        verdicts.add(verdict)
    assert verdicts == {False, True}


@pytest.mark.parametrize("name", ONNX)
def test_onnx_conditions_are_exact(cli, tmp_path, name):
    model = model_of(*ONNX[name])
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, tmp_path / "net.onnx")
    answer = cli.json("sizes", tmp_path / "net.onnx")
    runtime = Runtime(model)
    assert_exact(answer, lambda sizes: runtime.runs(shapes_at(model, answer, sizes)), 8)


def asserted(tf, x):
    with tf.control_dependencies([tf.debugging.assert_less_equal(tf.shape(x)[0], 9)]):
        return x + 1


def convolve(tf, x, kernel, stride):
    return tf.nn.conv2d(x, tf.ones([kernel, 1, 1, 1]), strides=stride, padding="VALID")


COLUMN = [1, None, 1, 1]
TENSORFLOW = {
    "convolution": (COLUMN, lambda tf, x: convolve(tf, x, 5, 2)),
    "two-convolutions": (COLUMN, lambda tf, x: convolve(tf, convolve(tf, x, 5, 2), 2, 1)),
    "empty-result": (COLUMN, lambda tf, x: tf.reshape(convolve(tf, x, 5, 2), [0])),
    "pool": (COLUMN, lambda tf, x: tf.nn.max_pool2d(x, [5, 1], [2, 1], "VALID")),
    "depthwise": (COLUMN, lambda tf, x: tf.nn.depthwise_conv2d(x, tf.ones([5, 1, 1, 1]), [1] * 4, "VALID")),
    "atrous": (COLUMN, lambda tf, x: tf.nn.atrous_conv2d(x, tf.ones([3, 1, 1, 1]), 2, "VALID")),
    **{
        f"transposed-{padding}": (
            COLUMN,
            lambda tf, x, padding=padding: tf.nn.conv2d_transpose(
                x, tf.ones([3, 1, 1, 1]), [1, 8, 1, 1], 2, padding
            ),
        )
        for padding in ("SAME", "VALID")
    },
    "assert": ([None], asserted),
    "scatter": ([None], lambda tf, x: tf.tensor_scatter_nd_update(x, [[4]], [1.0])),
    "groups": ([1, 2, 2, None], lambda tf, x: tf.nn.conv2d(x, tf.ones([1, 1, 2, 4]), 1, "SAME")),
    "resize": (COLUMN, lambda tf, x: tf.image.resize_bilinear(x, [tf.shape(x)[1] // 4, 1])),
    "empty-choice": ([None], lambda tf, x: tf.argmax(x[3:])),
}


@pytest.mark.parametrize("name", TENSORFLOW)
def test_tensorflow_conditions_are_exact(cli, tf, tmp_path, name):
    shape, build = TENSORFLOW[name]
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, shape, name="x")
        y = build(tf, x)
    path = tmp_path / "net.pb"
    path.write_bytes(graph.as_graph_def().SerializeToString())

    with tf.Session(graph=graph) as session:

        def runs(sizes):
            try:
                session.run(y, {x: np.ones([size or sizes[f"x_{axis}"] for axis, size in enumerate(shape)])})
            except tf.errors.OpError:
                return False
            return True

        assert_exact(cli.json("sizes", path), runs, 12)
    if name == "convolution":
        assert [cli.check(path, "--dim", f"x_1={size}")["counts"]["error"] for size in (1, 2, 4)] == [1, 0, 0]


@pytest.mark.parametrize(
    ("inputs", "node", "opset"),
    [
        ("float[2, 4, 8] x, float[4, 0, 1] w", "y, state = CausalConvWithState(x, w)", 27),
        ("float[1, 1, 0] x, float[1, 2, 3] w", "y = ConvTranspose<pads = [1, 1], strides = [3]>(x, w)", 22),
    ],
)
def test_empty_axes_hide_no_fault(cli, tmp_path, inputs, node, opset):
    onnx.save(model_of(inputs, node, opset=opset), tmp_path / "net.onnx")
    assert cli.check(tmp_path / "net.onnx")["counts"]["error"] == 1
