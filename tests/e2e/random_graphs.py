"""Seeded ONNX graphs made of the patterns that passes look for, with inputs of open sizes.

Each graph is built to run at one set of sizes, its witness. A runtime says if it runs at others.
"""

import math
import random
from dataclasses import dataclass

import numpy as np
from onnx import TensorProto, helper, numpy_helper

# One name is an expression in another, and None is a size with no name.
WITNESS = {"n": 2, "m": 3, "n + 1": 3, None: 2, 1: 1, 2: 2, 3: 3}
END = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Value:
    name: str
    shape: tuple[int, ...]  # At the witness.


class RandomGraph:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.opset = self.random.choice([13, 15, 18, 21])
        self.nodes, self.weights, self.outputs, self.count = [], [], [], 0
        self.joins = []  # Of each Concat: where the outputs have its inputs' and its own shape.
        first = [self.random.choice(list(WITNESS)) for _ in range(self.random.randint(1, 4))]
        second = [self.random.choice([d for d in WITNESS if WITNESS[d] == WITNESS[dim]]) for dim in first]
        self.inputs = {"a": first, "b": second}
        self.values = [Value(name, tuple(WITNESS[d] for d in dims)) for name, dims in self.inputs.items()]
        for _ in range(self.random.randint(2, 6)):
            x = self.random.choice(self.values[-2:])
            if result := self.random.choice(PATTERNS)(self, x):
                self.values.append(result)
        last = self.values[-1]
        self.give(self.add("Neg", last.name), TensorProto.FLOAT, len(last.shape))
        for value in self.values[2:]:
            self.give(self.add("Shape", value.name), TensorProto.INT64, 1)

    def model(self):
        inputs = [helper.make_tensor_value_info(n, TensorProto.FLOAT, d) for n, d in self.inputs.items()]
        graph = helper.make_graph(self.nodes, "random", inputs, self.outputs, self.weights)
        return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", self.opset)])

    def feeds(self, count):
        """The witness, then other sizes: by name, and last with no regard to names."""
        numbers = np.random.default_rng(0)
        for turn in range(count):
            sizes = WITNESS | {name: self.random.randint(0, 3) for name in ("n", "m", "n + 1") if turn > 0}

            def size_of(dim, turn=turn, sizes=sizes):
                is_free = turn > 0 and not isinstance(dim, int) and (dim is None or turn > count // 2)
                return self.random.choice([0, 1, sizes[dim], sizes[dim]]) if is_free else sizes[dim]

            shapes = {name: [size_of(dim) for dim in dims] for name, dims in self.inputs.items()}
            yield {name: numbers.uniform(-1, 1, shape).astype(np.float32) for name, shape in shapes.items()}

    def is_defined(self, outputs):
        """onnxruntime skips an empty input of a Concat, and leaves the room for it uninitialised."""
        return all(outputs[at].prod() + outputs[at + 1].prod() == outputs[at + 2].prod() for at in self.joins)

    def fresh(self):
        self.count += 1
        return f"v{self.count}"

    def add(self, op, *inputs, **attributes):
        self.nodes.append(helper.make_node(op, inputs, [self.fresh()], **attributes))
        return self.nodes[-1].output[0]

    def give(self, name, dtype, rank):
        self.outputs.append(helper.make_tensor_value_info(name, dtype, [None] * rank))

    def constant(self, values, dtype=np.int64):
        tensor = numpy_helper.from_array(np.array(values, dtype), self.fresh())
        if self.random.random() < 0.3:
            return self.add("Constant", value=tensor)
        self.weights.append(tensor)
        return tensor.name

    def weight(self, *shape):
        values = [self.random.uniform(0.5, 1.5) for _ in range(math.prod(shape))]
        return self.constant(np.reshape(values, shape), np.float32)

    def axis(self, x):
        return self.random.randrange(len(x.shape))

    def like(self, x):
        return self.random.choice([value for value in [x, *self.values] if value.shape == x.shape])

    def size(self, x, axis):
        """As a list of one, read from the value or from one that has its shape at the witness."""
        return self.add("Gather", self.add("Shape", self.like(x).name), self.constant([axis]))

    def mean(self, name):
        if self.opset < 18:
            return self.add("ReduceMean", name, axes=[-1])
        return self.add("ReduceMean", name, self.constant([-1]))


def without(shape, axis, *others):
    return (*shape[:axis], *others, *shape[axis + 1 :])


def broadcast(g, x):
    return Value(g.add(g.random.choice(["Add", "Mul", "Max"]), x.name, g.like(x).name), x.shape)


def neutral(g, x):
    op, value = g.random.choice([("Add", 0), ("Mul", 1), ("Div", 1)])
    shape = g.random.choice([(), (1,), x.shape[-1:], (1, *x.shape)])
    result = g.add(op, x.name, g.constant(np.full(shape, value), np.float32))
    return Value(result, np.broadcast_shapes(x.shape, shape))


def concat(g, x):
    axis = g.axis(x)
    parts = g.like(x).name, x.name
    result = g.add("Concat", *parts, axis=axis)
    g.joins.append(len(g.outputs))
    for name in (*parts, result):
        g.give(g.add("Shape", name), TensorProto.INT64, 1)
    return Value(result, without(x.shape, axis, 2 * x.shape[axis]))


def slices(g, x):
    for _ in range(2):
        axis = g.axis(x)
        start, end, step = g.random.choice([(0, END, 1), (1, END, 1), (0, -1, 1), (-2, END, 1), (0, END, 2)])
        bounds = [g.constant([number]) for number in (start, end, axis, step)]
        if end == END and g.random.random() < 0.4:
            bounds[1] = g.size(x, axis)
        size = len(range(x.shape[axis])[start:end:step])
        if size > 0:
            x = Value(g.add("Slice", x.name, *bounds), without(x.shape, axis, size))
    return x


def reshape(g, x):
    axes = g.random.sample(range(len(x.shape)), len(x.shape)) if g.random.random() < 0.5 else None
    axes = axes or list(range(len(x.shape)))
    parts, shape = [g.size(x, axis) for axis in axes], [x.shape[axis] for axis in axes]
    if len(parts) > 1 and g.random.random() < 0.5:
        parts[:2], shape[:2] = [g.add("Mul", *parts[:2])], [shape[0] * shape[1]]
    if g.random.random() < 0.4:
        parts[g.random.randrange(len(parts))] = g.constant([-1])
    zeros = {"allowzero": 1} if g.opset >= 14 and g.random.random() < 0.5 else {}
    return Value(g.add("Reshape", x.name, g.add("Concat", *parts, axis=0), **zeros), tuple(shape))


def unit_axes(g, x):
    axis = g.axis(x)
    wider = Value(g.add("Unsqueeze", x.name, g.constant([axis])), without(x.shape, axis, 1, x.shape[axis]))
    if g.random.random() < 0.5:
        return Value(g.add("Squeeze", wider.name, g.constant([axis - len(wider.shape)])), x.shape)
    return Value(
        g.add("Flatten", wider.name, axis=axis), (math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))
    )


def transposes(g, x):
    for op in ("Transpose", g.random.choice(["Relu", "Identity"]), "Transpose"):
        if op == "Transpose":
            perm = g.random.sample(range(len(x.shape)), len(x.shape))
            x = Value(g.add(op, x.name, perm=perm), tuple(x.shape[axis] for axis in perm))
        else:
            x = Value(g.add(op, x.name), x.shape)
    return x


def transposed_keys(g, x):
    """The last two axes are swapped, as PyTorch's exporter does it for attention."""
    if len(x.shape) < 3:
        return None
    *outer, rows, columns = (g.size(x, axis) for axis in range(len(x.shape)))
    flat = g.add("Reshape", x.name, g.add("Concat", g.constant([-1]), rows, columns, axis=0))
    swapped = g.add("Transpose", flat, perm=[0, 2, 1])
    result = g.add("Reshape", swapped, g.add("Concat", *outer, columns, rows, axis=0))
    return Value(result, (*x.shape[:-2], x.shape[-1], x.shape[-2]))


def expand(g, x):
    return Value(g.add("Expand", x.name, g.add("Shape", g.like(x).name)), x.shape)


def positions(g, x):
    count = g.add("Squeeze", g.size(x, len(x.shape) - 1))
    steps = g.add("Cast", g.add("Range", g.constant(0), count, g.constant(1)), to=TensorProto.FLOAT)
    return Value(g.add("Add", x.name, steps), x.shape)


def clip(g, x):
    return Value(g.add("Clip", x.name, "", g.constant(0.5, np.float32)), x.shape)


def softmax(g, x):
    return Value(g.add("Softmax", x.name, axis=g.axis(x)), x.shape)


def dense(g, x):
    product = g.add("MatMul", x.name, g.weight(x.shape[-1], 2))
    return Value(g.add("Add", product, g.weight(2)), (*x.shape[:-1], 2))


def layernorm(g, x):
    exponent = g.random.choice([(), (1,), (1, *[1] * len(x.shape))])
    centred = g.add("Sub", x.name, g.mean(x.name))
    variance = g.mean(g.add("Pow", centred, g.constant(np.full(exponent, 2), np.float32)))
    deviation = g.add("Sqrt", g.add("Add", variance, g.constant(0.1, np.float32)))
    return Value(g.add("Div", centred, deviation), np.broadcast_shapes(x.shape, exponent))


def gelu(g, x):
    def number(value):
        return g.constant(value, np.float32)

    gate = g.add("Add", g.add("Erf", g.add("Div", x.name, number(math.sqrt(2)))), number(1))
    return Value(g.add("Mul", g.add("Mul", x.name, gate), number(0.5)), x.shape)


def convolution(g, x):
    if len(x.shape) != 4:
        return None
    padded = g.add("Pad", x.name, g.constant([0, 0, 1, 1] * 2))
    features = g.add("Conv", padded, g.weight(2, x.shape[1], 3, 3))
    result = g.add("BatchNormalization", features, *(g.weight(2) for _ in range(4)))
    return Value(result, without(x.shape, 1, 2))


def branch(g, x):
    def body(op):
        result = helper.make_tensor_value_info(g.fresh(), TensorProto.FLOAT, None)
        return helper.make_graph([helper.make_node(op, [x.name], [result.name])], op, [], [result])

    axis = g.axis(x)
    other = g.random.choice([g.size(x, axis), g.constant([1])])
    condition = g.add(g.random.choice(["Equal", "Less"]), g.size(x, axis), other)
    return Value(g.add("If", condition, then_branch=body("Neg"), else_branch=body("Abs")), x.shape)


PATTERNS = (
    *(broadcast, neutral, concat, slices, reshape, reshape, unit_axes, transposes, expand, positions),
    *(clip, softmax, dense, layernorm, gelu, convolution, branch, transposed_keys),
)
