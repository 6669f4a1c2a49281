"""Seeded, valid models of one node, which vary in opset, attributes, ranks, dtypes and constant inputs."""

import math
import random
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnx

from tests.trials.trial import Trial, store
from tests.trials.variant import DTYPES, Variant

# Every tool reads these, with the IR versions that they need.
OPSETS = [9, 10, 11, 11, 12, 13, 13, 14, 15, 16, 17, 17, 18, 18, 19]
Recipe = Callable[[Variant], None]
# An op stands here once for each share that it has of the draws.
RECIPES: list[tuple[str, Recipe]] = []


def recipe(ops: str, shares: int = 2) -> Callable[[Recipe], Recipe]:
    def register(function: Recipe) -> Recipe:
        RECIPES.extend([(op, function) for op in ops.split()] * shares)
        return function

    return register


def variants(folder: Path, seed: int, count: int) -> Iterator[Trial]:
    for number in range(count):
        rng = random.Random(f"{seed}/{number}")
        op, fill = rng.choice(RECIPES)
        for _ in range(100):
            opset = rng.choice(OPSETS)
            if onnx.defs.has(op, opset) and not onnx.defs.get_schema(op, opset).deprecated:
                variant = Variant(op, opset, rng)
                fill(variant)
                if model := variant.model():
                    yield Trial(f"{op}-{opset}-{number}", store(model, folder), variant.feeds)
                    break


def element_type(dtype: str) -> int:
    return int(onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


@recipe("Abs Atan Asinh BitwiseNot Ceil Celu Cos Cosh Elu Erf Exp Floor HardSigmoid HardSwish Identity", 1)
@recipe("IsInf IsNaN LeakyRelu Mish Neg NonZero Not Relu Round Selu Shrink Sigmoid Sign Sin Sinh Size", 1)
@recipe("Softplus Softsign Tan Tanh ThresholdedRelu Dropout", 1)
def unary(v: Variant) -> None:
    v.data(v.shape(0))
    v.vary(
        alpha=[0.1, 0.5, 1.0], beta=[0.3, 0.5], gamma=[2.0], lambd=[1.0], bias=[0.5], detect_negative=[0, 1]
    )


@recipe("Acos Acosh Asin Atanh Log Reciprocal Sqrt", 1)
def unary_of_positives(v: Variant) -> None:
    v.data(v.shape(0), low=1.1 if v.op == "Acosh" else 0.1, high=2 if v.op == "Acosh" else 0.9)


@recipe("Add Sub Mul Div Pow Mod PRelu")
@recipe(
    "And Or Xor BitShift BitwiseAnd BitwiseOr BitwiseXor Equal Greater GreaterOrEqual Less LessOrEqual", 1
)
def binary(v: Variant) -> None:
    shape = v.shape(0, 6)
    v.data(shape, low=0.5 if v.op == "Pow" else -2)
    other = v.dtype_of(1) if v.op == "Pow" and v.chance() else ""
    v.data(v.broadcast(shape), other, constant=0.5, low=0.5)
    v.state(direction=v.pick("LEFT", "RIGHT"), fmod=1 if "float" in v.dtype else v.pick(0, 1))


@recipe("Sum Mean Max Min")
def variadic(v: Variant) -> None:
    shape = v.shape(0)
    v.data(shape)
    for _ in range(v.pick(0, 1, 1, 2)):
        v.data(v.broadcast(shape), constant=0.3)


@recipe("Where")
def where(v: Variant) -> None:
    shape, dtype = v.shape(0), v.dtype_of(1)
    v.data(v.broadcast(shape))
    v.data(shape, dtype)
    v.weight(v.broadcast(shape), dtype)


@recipe("Cast CastLike", 3)
def cast(v: Variant) -> None:
    v.data(v.shape(0), low=0)
    to = v.pick(*DTYPES.values())
    v.state(to=element_type(to))
    if v.op == "CastLike":
        v.weight([1], to)


@recipe("Clip")
def clip(v: Variant) -> None:
    v.data(v.shape(0))
    for name, bound in (("min", 1.0), ("max", 2.0)):
        if v.chance(0.75):
            v.argument(name, bound, v.dtype)
        elif not v.has(name):
            v.skip()


@recipe("ArgMax ArgMin Softmax LogSoftmax Hardmax Flatten LpNormalization", 3)
def along_an_axis(v: Variant) -> None:
    shape = v.shape(2 if v.opset < 13 else 1)
    v.data(shape)
    v.vary(axis=[v.axis(len(shape))], keepdims=[0, 1], select_last_index=[0, 1], p=[1, 2])


@recipe("ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2")
@recipe("ReduceLogSum ReduceLogSumExp ReduceSumSquare")
def reduce(v: Variant) -> None:
    shape = v.shape()
    v.data(shape, low=0.5)
    if v.chance(0.8):
        v.argument("axes", v.axes(len(shape)))
    v.vary(keepdims=[0, 1], noop_with_empty_axes=[0, 0, 1])


@recipe("CumSum")
def cumsum(v: Variant) -> None:
    shape = v.shape()
    v.data(shape)
    v.add(v.axis(len(shape)), v.dtype_of(1))
    v.vary(exclusive=[0, 1], reverse=[0, 1])


@recipe("TopK", 3)
def top_k(v: Variant) -> None:
    shape = v.shape()
    axis = v.axis(len(shape))
    v.data(shape)
    k = v.rng.randint(1, shape[axis])
    v.argument("k", k if v.has("k") else [k])
    v.state(axis=axis)
    v.vary(largest=[0, 1], sorted=[1])
    v.outputs = 2


@recipe("Unique")
def unique(v: Variant) -> None:
    shape = v.shape(1, 3)
    v.data(shape)
    v.vary(axis=[v.axis(len(shape))], sorted=[0, 1])
    v.outputs = v.pick(1, 4)


def window(v: Variant, rank: int) -> list[int]:
    kernel = [v.pick(1, 2, 3, 3) for _ in range(rank)]
    v.vary(
        strides=[[1] * rank, [2] * rank, [v.pick(1, 2, 3) for _ in kernel]],
        dilations=[[1] * rank, [2] * rank],
    )
    if v.chance(0.35):
        v.state(auto_pad=v.pick("SAME_UPPER", "SAME_LOWER", "VALID", "NOTSET"))
    else:
        v.vary(pads=[[size // 2 for size in kernel] * 2, [v.pick(0, 1, 2) for _ in kernel * 2]])
    return kernel


@recipe("Conv ConvTranspose", 10)
def convolution(v: Variant) -> None:
    shape = v.image(1, 2, 2, 2, 2, 3, 3, 4)
    kernel = window(v, len(shape) - 2)
    group = v.pick(1, 1, 2, shape[1])
    filters = group * v.pick(1, 2)
    v.data(shape)
    v.weight(
        [filters, shape[1] // group, *kernel] if v.op == "Conv" else [shape[1], filters // group, *kernel]
    )
    if v.chance():
        v.weight([filters])
    if group > 1 or v.chance():
        v.state(group=group)
    if v.chance(0.8):
        v.state(kernel_shape=kernel)
    v.vary(
        output_padding=[[v.rng.randrange(step) for step in v.attributes.get("strides", [1] * len(kernel))]]
    )


@recipe("MaxPool AveragePool", 8)
@recipe("LpPool", 3)
def pool(v: Variant) -> None:
    shape = v.image(1, 2, 2, 2, 2, 3, 3, 4)
    v.data(shape)
    v.state(kernel_shape=window(v, len(shape) - 2))
    v.vary(ceil_mode=[0, 1], count_include_pad=[0, 1], p=[1, 2, 3])
    if v.op == "MaxPool" and v.chance(0.2):
        v.outputs = 2
        v.vary(storage_order=[0, 1])


@recipe("GlobalAveragePool GlobalMaxPool GlobalLpPool LRN")
def whole_image(v: Variant) -> None:
    v.data(v.image(1, 2, 2, 3, 4))
    v.state(size=v.pick(1, 2, 3, 5))
    v.vary(p=[1, 2, 3], alpha=[0.01], beta=[0.5], bias=[2.0])


@recipe("BatchNormalization InstanceNormalization", 4)
def channel_normalization(v: Variant) -> None:
    shape = v.image(0, 1, 2, 2, 3)
    v.data(shape)
    for _ in v.schema.inputs[1:]:
        v.weight([shape[1]], low=0.5)
    v.vary(epsilon=[1e-3], momentum=[0.8])


@recipe("LayerNormalization", 4)
def layer_normalization(v: Variant) -> None:
    shape = v.shape()
    v.data(shape)
    v.vary(axis=[-1, v.axis(len(shape))], epsilon=[1e-3])
    for _ in range(v.pick(1, 2, 2)):
        v.weight(shape[v.attributes.get("axis", -1) :])
    v.outputs = v.pick(1, 1, 1, 3)


@recipe("MeanVarianceNormalization")
def mean_variance_normalization(v: Variant) -> None:
    v.data(v.image(2))
    v.vary(axes=[[2, 3], [1, 2, 3], [0, 2, 3], [3]])


@recipe("Gemm", 6)
def gemm(v: Variant) -> None:
    m, k, n = v.shape(3, 3)
    v.vary(transA=[0, 1], transB=[0, 1], alpha=[1.0, 2.0], beta=[1.0, 2.0])
    v.data([k, m] if v.attributes.get("transA") else [m, k])
    v.weight([n, k] if v.attributes.get("transB") else [k, n])
    if v.chance(0.7):
        v.weight(v.broadcast([m, n]))


@recipe("MatMul MatMulInteger", 4)
def matmul(v: Variant) -> None:
    shape = v.shape()
    other = v.dtype if v.op == "MatMul" else v.dtype_of(1)
    v.data(shape)
    v.weight(
        v.pick([shape[-1]], [shape[-1], 3], [shape[-1], 3], [*v.broadcast(shape[:-2]), shape[-1], 2]), other
    )
    if v.op == "MatMulInteger" and v.chance():
        v.weight([])
        v.weight([], other)


@recipe("Einsum", 3)
def einsum(v: Variant) -> None:
    products = [
        "ij,jk->ik",
        "bij,bjk->bik",
        "bhid,bhjd->bhij",
        "i,j->ij",
        "i,i",
        "ij,jk,kl->il",
        "...ij,...jk->...ik",
    ]
    equation = v.pick(*products, "ij->ji", "ij->i", "ii->i", "ii", "ij,ij->ij")
    for term in equation.split("->")[0].replace("...", "b").split(","):
        v.data([2 + ord(letter) % 3 for letter in term])
    v.state(equation=equation)


@recipe("Det", 1)
def determinant(v: Variant) -> None:
    v.data([*v.shape(0, 2), 3, 3])


@recipe("Trilu EyeLike")
def triangle(v: Variant) -> None:
    v.data(v.shape(2, 4 if v.op == "Trilu" else 2))
    if v.chance():
        v.argument("k", v.pick(-1, 0, 1))
    v.vary(upper=[0, 1], dtype=[element_type(v.dtype_of(0))])


@recipe("LSTM GRU RNN", 5)
def recurrent(v: Variant) -> None:
    steps, batch, size, hidden = v.shape(4, 4)
    v.state(hidden_size=hidden)
    v.vary(direction=["forward", "reverse", "bidirectional"], linear_before_reset=[0, 1], layout=[0, 0, 1])
    ways = 2 if v.attributes.get("direction") == "bidirectional" else 1
    gates = hidden * {"LSTM": 4, "GRU": 3, "RNN": 1}[v.op]
    if v.chance(0.3):
        names = [
            v.pick("Sigmoid", "Tanh", "Relu", "Softsign")
            for _ in range({"LSTM": 3, "GRU": 2, "RNN": 1}[v.op])
        ]
        v.vary(activations=[names * ways], clip=[1.0], input_forget=[0, 1])
    batch_first = v.attributes.get("layout")
    v.data([batch, steps, size] if batch_first else [steps, batch, size])
    v.weight([ways, gates, size])
    v.weight([ways, gates, hidden])
    state = [batch, ways, hidden] if batch_first else [ways, batch, hidden]
    shapes = {"B": [ways, 2 * gates], "initial_h": state, "initial_c": state, "P": [ways, 3 * hidden]}
    for port in v.schema.inputs[3:]:
        if v.chance(0.8 if port.name in ("P", "sequence_lens") else 0.4):
            v.skip()
        elif port.name == "sequence_lens":
            v.add([steps] * batch, "int32")
        else:
            v.weight(shapes[port.name])
    v.outputs = v.rng.randint(1, len(v.schema.outputs))


@recipe("Resize", 14)
@recipe("Upsample")
def resize(v: Variant) -> None:
    shape = v.pick(v.image(), v.image(), v.image(), v.shape())
    v.data(shape)
    spatial = range(min(2, len(shape) - 1), len(shape))
    axes = v.pick(spatial, spatial, spatial, [axis % len(shape) for axis in v.axes(len(shape))])
    factor = v.pick(2.0, 2.0, 1.5, 2.0 if v.op == "Upsample" or min(shape[i] for i in axes) < 2 else 0.5)
    scales = [factor if axis in axes else 1.0 for axis in range(len(shape))]
    v.vary(mode=["nearest", "linear", "linear", "cubic" if v.opset >= 11 else "linear"])
    if v.opset < 11:
        v.add(scales, "float32")
        return
    modes = ["half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel", "tf_crop_and_resize"]
    v.vary(coordinate_transformation_mode=modes, nearest_mode=["floor", "ceil", "round_prefer_ceil"])
    if v.attributes.get("mode", "nearest") != "nearest":
        v.vary(antialias=[0, 1])
    if v.attributes.get("mode") == "cubic":
        v.vary(cubic_coeff_a=[-0.5], exclude_outside=[0, 1])
    if v.has("axes") and v.chance(0.3):
        v.state(axes=list(axes))
        shape, scales = [shape[axis] for axis in axes], [factor] * len(axes)
    if v.attributes.get("coordinate_transformation_mode") == "tf_crop_and_resize":
        v.add([0] * len(shape) + [1] * len(shape), "float32")
    elif v.opset < 13:
        v.add([], "float32", 1)
    else:
        v.skip()
    if v.chance():
        v.add(scales, "float32")
        return
    if v.opset < 13:
        v.add([], "float32", 1)
    else:
        v.skip()
    v.add([int(size * scale) for size, scale in zip(shape, scales, strict=True)])


@recipe("Pad", 6)
def pad(v: Variant) -> None:
    shape = v.shape()
    v.data(shape)
    v.vary(mode=["constant", "reflect", "edge", "wrap" if v.opset >= 19 else "reflect"])
    lowest = v.pick(0, 0, 0, -1)
    v.argument("pads", [v.rng.randint(lowest if size > 2 else 0, min(size - 1, 2)) for size in shape * 2])
    if v.chance():
        v.argument("value", 1.0, v.dtype)


@recipe("Slice", 5)
def slice_(v: Variant) -> None:
    shape = v.shape()
    axes = v.axes(len(shape))
    step = v.pick(1, 1, 2, -1) if v.opset >= 10 else 1
    dtype = v.pick("int64", "int64", "int32")
    v.data(shape)
    v.argument("starts", [v.pick(0, -1) if step > 0 else -1 for _ in axes], dtype)
    v.argument("ends", [v.pick(shape[axis], 2**31 - 1) if step > 0 else -9 for axis in axes], dtype)
    v.argument("axes", axes, dtype)
    if step != 1:
        v.add([step] * len(axes), dtype)


@recipe("Split", 3)
def split(v: Variant) -> None:
    shape = v.shape()
    axis = v.axis(len(shape))
    shape[axis] = 6
    v.data(shape)
    v.state(axis=axis)
    v.outputs = v.pick(2, 3)
    if v.chance():
        v.argument("split", [1, 5] if v.outputs == 2 else [1, 2, 3])
    else:
        v.state(num_outputs=v.outputs)


@recipe("Concat", 3)
def concat(v: Variant) -> None:
    shape = v.shape()
    v.data(shape)
    for _ in range(v.pick(0, 1, 1, 2)):
        v.data(shape, constant=0.3)
    v.state(axis=v.axis(len(shape)))


@recipe("Reshape", 3)
def reshape(v: Variant) -> None:
    shape = v.shape()
    v.data(shape)
    v.add(v.pick([-1], [0, -1], shape[::-1], [1, math.prod(shape), 1]))


@recipe("Squeeze Unsqueeze", 3)
def squeeze(v: Variant) -> None:
    shape = v.shape()
    axes = v.axes(len(shape))
    ones = {axis % len(shape) for axis in axes}
    v.data([1 if i in ones else size for i, size in enumerate(shape) if v.op == "Squeeze" or i not in ones])
    if v.op == "Unsqueeze" or v.chance(0.7):
        v.argument("axes", axes)


@recipe("Transpose Shape", 3)
def whole_shape(v: Variant) -> None:
    shape = v.shape(1, 6)
    v.data(shape)
    v.vary(perm=[v.rng.sample(range(len(shape)), len(shape))], start=[0, -1], end=[len(shape)])


@recipe("Expand Tile")
def repeat(v: Variant) -> None:
    shape = v.shape()
    v.data(v.broadcast(shape) if v.op == "Expand" else shape)
    v.add(shape if v.op == "Expand" else [v.pick(1, 2) for _ in shape])


@recipe("ConstantOfShape")
def constant_of_shape(v: Variant) -> None:
    v.add(v.shape(), constant=0.3)
    v.vary(value=[onnx.numpy_helper.from_array(np.ones(1, v.pick(*DTYPES.values())))])


@recipe("Range")
def range_(v: Variant) -> None:
    for bound in v.pick((0, 5, 1), (6, 1, -2)):
        v.add(bound, v.dtype, 0.5)


@recipe("DepthToSpace SpaceToDepth")
def blocks(v: Variant) -> None:
    v.data([v.pick(1, 2), 8, 4, 6])
    v.state(blocksize=2)
    v.vary(mode=["DCR", "CRD"])


@recipe("Gather GatherElements", 3)
@recipe("Scatter ScatterElements", 3)
def by_index(v: Variant) -> None:
    shape = v.shape(1, 4)
    v.data(shape)
    v.vary(axis=[v.axis(len(shape))], reduction=reductions(v))
    axis = v.attributes.get("axis", 0)
    picked = (
        v.shape(0, 2)
        if v.op == "Gather"
        else [1 if i == axis % len(shape) else n for i, n in enumerate(shape)]
    )
    v.indices(picked, shape[axis], v.dtype_of(1))
    if v.op.startswith("Scatter"):
        v.data(picked, constant=0.3)


def reductions(v: Variant) -> list[str]:
    return ["none", "add", "mul", *(["max", "min"] if v.opset >= 18 else [])]


@recipe("GatherND ScatterND", 3)
def by_coordinates(v: Variant) -> None:
    shape = v.shape(2, 4)
    v.data(shape)
    v.vary(batch_dims=[0, 1], reduction=reductions(v))
    batch = v.attributes.get("batch_dims", 0)
    depth = v.rng.randint(1, len(shape) - batch)
    v.indices([*shape[:batch], 1, depth], min(shape))
    if v.op == "ScatterND":
        v.data([1, *shape[depth:]], constant=0.3)


@recipe("OneHot", 3)
def one_hot(v: Variant) -> None:
    shape = v.shape(1, 3)
    v.dtype = v.pick("int64", "int64", v.dtype)
    v.add(np.ones(shape), v.dtype, 0)
    v.add(v.pick([4], 4), v.pick("int64", "int64", v.dtype_of(1)))
    v.add([0, 1], v.dtype_of(2))
    v.vary(axis=[v.axis(len(shape) + 1)])


@recipe("Compress")
def compress(v: Variant) -> None:
    shape = v.shape()
    v.data(shape)
    v.vary(axis=[v.axis(len(shape))])
    v.add([True] * shape[v.attributes.get("axis", 0)], "bool", 0.5)


@recipe("ReverseSequence")
def reverse_sequence(v: Variant) -> None:
    shape, batch = v.shape(2, 4), v.pick(0, 1)
    v.data(shape)
    v.add([v.rng.randint(1, shape[1 - batch]) for _ in range(shape[batch])])
    v.state(batch_axis=batch, time_axis=1 - batch)


@recipe("QuantizeLinear DequantizeLinear", 4)
def quantize(v: Variant) -> None:
    shape = v.shape(2, 4)
    v.data(shape)
    v.vary(axis=[v.axis(len(shape))])
    scales = [shape[v.attributes.get("axis", 1)]] if v.has("axis") and v.chance(0.4) else []
    v.weight(scales, v.dtype if v.op == "QuantizeLinear" and v.opset >= 19 else "float32", low=0.1)
    if v.dtype != "int32" and v.chance(0.7):
        v.weight(scales, v.dtype_of(2) if v.op == "QuantizeLinear" else "")


@recipe("DynamicQuantizeLinear", 1)
def dynamic_quantize(v: Variant) -> None:
    v.data(v.shape())
    v.outputs = 3


@recipe("ConvInteger QLinearConv", 3)
def quantized_convolution(v: Variant) -> None:
    shape, other = v.image(), v.pick("int8", "uint8")
    weights = [2, shape[1], *window(v, len(shape) - 2)]
    v.data(shape)
    if v.op == "QLinearConv":
        quantized_operands(v, weights, other)
    else:
        v.weight(weights, other)
        if v.chance():
            v.weight([])
            v.weight([], other)


@recipe("QLinearMatMul")
def quantized_matmul(v: Variant) -> None:
    shape = v.shape(2, 4)
    v.data(shape)
    quantized_operands(v, [shape[-1], 3], v.pick("int8", "uint8"))


def quantized_operands(v: Variant, weights: list[int], other: str) -> None:
    for i, dtype in enumerate((v.dtype, other, v.pick(v.dtype, v.dtype, other))):
        if i == 1:
            v.weight(weights, dtype)
        v.weight([], "float32", low=0.1)
        v.weight([], dtype)


@recipe("GridSample", 3)
def grid_sample(v: Variant) -> None:
    shape = v.image(2)
    v.data(shape)
    v.data([shape[0], 3, 4, 2], v.pick(v.dtype, "float32"), 0.3, -1, 1)
    v.vary(mode=["bilinear", "nearest", "bicubic"], padding_mode=["zeros", "border", "reflection"])
    v.vary(align_corners=[0, 1])


@recipe("RoiAlign")
def roi_align(v: Variant) -> None:
    v.data(v.image(2))
    v.add([[0, 0, 4, 4], [1, 1, 5, 3]], v.dtype, 0.3)
    v.add([0, 0], constant=0.3)
    v.vary(
        mode=["avg", "max"], output_height=[2], output_width=[3], sampling_ratio=[0, 2], spatial_scale=[0.5]
    )
    v.vary(coordinate_transformation_mode=["half_pixel", "output_half_pixel"])


@recipe("NonMaxSuppression")
def non_max_suppression(v: Variant) -> None:
    v.data([1, 5, 4], low=0)
    v.data([1, v.pick(1, 2), 5], low=0, high=1)
    for value, dtype in [(3, "int64"), (0.5, "float32"), (0.1, "float32")][: v.pick(1, 2, 3)]:
        v.add([value], dtype)
    v.vary(center_point_box=[0, 1])
