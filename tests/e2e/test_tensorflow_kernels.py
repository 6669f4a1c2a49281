"""Ops on random small operands, most of them ill-fitting, judged by TensorFlow's kernels."""

import random

import numpy as np
from graph_def_text import LONG, Raw, catalogue_rows, const, node, shape
from inferred import contradicts

ROUNDS = 30


class Operands:
    def __init__(self):
        self.rng = random.Random(8)

    def size(self):
        return self.rng.choice([1, 1, 2, 2, 2, 3, 4])

    def tensor(self, *ranks):
        rank = self.rng.choice(ranks or [0, 1, 2, 2, 3])
        return np.ones([self.size() for _ in range(rank)], np.float32)

    def zeros(self, *ranks):
        return np.zeros_like(self.tensor(*ranks), np.int32)

    def number(self, low=-3, high=3):
        return np.int32(self.rng.randint(low, high))

    def numbers(self, low, high, count=None):
        count = self.rng.choice([0, 1, 2, 2, 3]) if count is None else count
        return np.int32([self.number(low, high) for _ in range(count)])

    def flag(self):
        return self.rng.random() < 0.5

    def window(self):
        return [1, self.rng.randint(1, 3), self.rng.randint(1, 3), 1]


def arguments(a):
    """By op, what makes the arguments of one call."""
    t, n, ns = a.tensor, a.number, a.numbers
    return {
        "AddV2": lambda: {"x": t(), "y": t()},
        "Equal": lambda: {"x": t(), "y": t(), "incompatible_shape_error": False},
        "Select": lambda: {"condition": t(0, 1, 2) > 0, "x": (x := t()), "y": x},
        "SelectV2": lambda: {"condition": t() > 0, "t": t(), "e": t()},
        "BiasAdd": lambda: {"value": t(), "bias": t(1)},
        "BatchMatMulV2": lambda: {"x": t(2, 3, 4), "y": t(2, 3), "adj_x": a.flag(), "adj_y": a.flag()},
        "Einsum": lambda: {"inputs": [t(2, 3), t(2, 3)], "equation": "...ab,...bc->...ca"},
        "Reshape": lambda: {"tensor": t(), "shape": ns(-1, 2)},
        "Squeeze": lambda: {"input": t(), "axis": ns(-2, 2).tolist()},
        "ExpandDims": lambda: {"input": t(), "axis": n()},
        "Transpose": lambda: {"x": t(1, 2), "perm": ns(0, 1)},
        "ReverseV2": lambda: {"tensor": t(), "axis": ns(-2, 2)},
        "Tile": lambda: {"input": t(), "multiples": ns(0, 2)},
        "BroadcastTo": lambda: {"input": t(0, 1, 2), "shape": ns(1, 2)},
        "Pad": lambda: {"input": t(1, 2), "paddings": ns(0, 2, 4).reshape(2, 2)},
        "Slice": lambda: {"input": t(2), "begin": ns(0, 2, 2), "size": ns(-1, 2, 2)},
        "StridedSlice": lambda: {
            "input": t(),
            "begin": ns(-3, 3, 2),
            "end": ns(-3, 3, 2),
            "strides": ns(-1, 2, 2),
            **{
                f"{mask}_mask": int(n(0, 3) & n(0, 3))
                for mask in ["begin", "end", "ellipsis", "new_axis", "shrink_axis"]
            },
        },
        "Split": lambda: {"axis": n(-2, 2), "value": t(), "num_split": a.size()},
        "SplitV": lambda: {"value": t(), "size_splits": ns(-1, 2, 2), "axis": n(-2, 1), "num_split": 2},
        "Unpack": lambda: {"value": t(), "num": a.size(), "axis": int(n(-2, 1))},
        "Pack": lambda: {"values": [t(0, 1), t(0, 1)], "axis": int(n(-2, 1))},
        "ConcatV2": lambda: {"values": [t(1, 2), t(1, 2)], "axis": n(-2, 1)},
        "GatherV2": lambda: {
            "params": t(),
            "indices": a.zeros(),
            "axis": n(-2, 2),
            "batch_dims": int(n(-1, 1)),
        },
        "GatherNd": lambda: {"params": t(), "indices": a.zeros()},
        "OneHot": lambda: {
            "indices": a.zeros(),
            "depth": n(-1),
            "on_value": t(0),
            "off_value": t(0),
            "axis": int(n(-1)),
        },
        "Range": lambda: {"start": n(), "limit": n(), "delta": n()},
        "Sum": lambda: {"input": t(), "axis": ns(-2, 2), "keep_dims": a.flag()},
        "ArgMax": lambda: {"input": t(), "dimension": n()},
        "TopKV2": lambda: {"input": t(), "k": n(-1)},
        "UnsortedSegmentSum": lambda: {"data": t(), "segment_ids": a.zeros(0, 1), "num_segments": n(1)},
        "Conv2D": lambda: {"input": t(4), "filter": t(4), "strides": a.window(), "padding": "SAME"},
        "MaxPool": lambda: {"input": t(4), "ksize": a.window(), "strides": a.window(), "padding": "VALID"},
        "SpaceToBatchND": lambda: {
            "input": t(),
            "block_shape": ns(1, 2, 1),
            "paddings": ns(0, 1, 2).reshape(1, 2),
        },
        "Qr": lambda: {"input": t(), "full_matrices": a.flag()},
        "Svd": lambda: {"input": t(), "full_matrices": a.flag()},
        "MatrixDiagPartV3": lambda: {"input": t(), "k": n(0, 0), "padding_value": t(0)},
    }


def add_call(tf, op, given):
    """With no shapes at hand, TensorFlow builds the node whether or not its operands fit."""

    def hide(value):
        if isinstance(value, list) and value and isinstance(value[0], np.ndarray):
            return [hide(item) for item in value]
        is_operand = isinstance(value, np.ndarray | np.generic)
        return tf.placeholder_with_default(value, None) if is_operand else value

    result = getattr(tf.raw_ops, op)(
        **{name: value if name == "block_shape" else hide(value) for name, value in given.items()}
    )
    return (result[0] if isinstance(result, list | tuple) else result).op.name


def computed_shapes(tf, op, given):
    try:
        result = getattr(tf.raw_ops, op)(**given)
    except tf.errors.OpError:
        return None
    return [list(tensor.shape) for tensor in (result if isinstance(result, list | tuple) else [result])]


def test_a_node_is_an_error_only_if_its_kernel_refuses_it(rpc, tf, tmp_path):
    calls = [(op, make()) for op, make in arguments(Operands()).items() for _ in range(ROUNDS)]
    with tf.Graph().as_default() as graph:
        names = [add_call(tf, *call) for call in calls]
    graph_def = graph.as_graph_def()
    for source in graph_def.node:
        if source.op == "PlaceholderWithDefault":
            source.op = "Identity"
            source.attr["T"].type = source.attr["dtype"].type
            del source.attr["dtype"], source.attr["shape"]
    path = tmp_path / "calls.pb"
    path.write_bytes(graph_def.SerializeToString())

    found = rpc.call("model/check", path=path)["diagnostics"]
    errors = {entry["node"]: entry["message"] for entry in found if entry["severity"] == "error"}
    wrong, missed = [], []
    for name, call in zip(names, calls, strict=True):
        shapes = computed_shapes(tf, *call)
        if shapes is None:
            missed += [] if name in errors else [call]
            continue
        ours = [output["shape"] for output in rpc.call("model/node", path=path, name=name)["outputs"]]
        if name in errors or any(map(contradicts, ours, shapes)):
            wrong.append((call[0], errors.get(name), ours, shapes))
    print(f"\n{len(calls)} calls, {len(errors)} errors, {len(missed)} missed")
    assert not wrong
    assert len(missed) < len(errors) / 20, missed


class Nonsense:
    """Nodes with the right number of inputs and kinds of attribute, and any values."""

    NUMBERS = (-(2**63), -2, -1, -1, 0, 0, 1, 1, 1, 2, 2, 2, 3, 4, 2**31 - 1, 2**63 - 1)

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.sources = [node("v0", "Placeholder", dtype=LONG)]
        for position in range(1, 200):
            self.sources.append(self.source(f"v{position}"))

    def source(self, name):
        if self.rng.random() < 0.5:
            dims = self.rng.choices([-1, 0, 1, 2, 2, 4, 2**31], k=self.rng.randrange(6))
            return node(name, "Placeholder", dtype=LONG, shape=shape(*dims))
        dims = self.rng.choice([[], [], [], [0], [1], [1], [2], [2], [3], [4], [1, 2], [2, 2]])
        data = [f"int64_val: {number}" for number in self.rng.choices(self.NUMBERS, k=int(np.prod(dims)))]
        return const(name, dims, " ".join(data), dtype=LONG)

    def value(self, kind, allowed):
        match kind:
            case "type":
                return Raw(f"type: {9 if '9' in allowed else allowed[0] or 9}")
            case "int":
                return self.rng.choice(self.NUMBERS)
            case "bool":
                return self.rng.random() < 0.5
            case "shape":
                return shape(*self.rng.choices([-1, 0, 2], k=self.rng.randrange(3)))
            case "float":
                return Raw("f: 1")
        return self.rng.choice(allowed)

    def node(self, name, row):
        op, inputs, outputs, definitions = [*row.split("|"), "", "", ""][:4]
        ports = [[*port.split(":"), ""] for port in filter(None, inputs.split(";"))]
        lengths, attributes = {}, {}
        for definition in filter(None, definitions.split(";")):
            key, kind, _, allowed, *default = definition.split(":")
            if kind.startswith(("func", "tensor")) or (
                default and kind != "type" and self.rng.random() < 0.5
            ):
                continue
            if kind.endswith("[]"):
                lengths[key] = self.rng.choice([1, 2, 4, 4, 5])
                attributes[key] = [self.value(kind[:-2], allowed.split(",")) for _ in range(lengths[key])]
            elif kind == "int" and f":{key}" in inputs + outputs:
                attributes[key] = lengths[key] = self.rng.randint(1, 3)
            else:
                attributes[key] = self.value(kind, allowed.split(","))
        count = sum(lengths.get(port[1]) or lengths.get(port[2], 1) for port in ports)
        return node(
            name, op, *(f"v{self.rng.randrange(len(self.sources))}" for _ in range(count)), **attributes
        )


def test_every_op_takes_nonsense_and_stays_whole(rpc, tmp_path):
    nonsense = Nonsense(8)
    nodes = [nonsense.node(f"n{position}", row) for position, row in enumerate(catalogue_rows() * 4)]
    path = tmp_path / "nonsense.pbtxt"
    path.write_text("".join(nonsense.sources + nodes))
    codes = {found["code"] for found in rpc.call("model/check", path=path)["diagnostics"]}
    assert codes >= {"shape-mismatch", "invalid-shape", "invalid-attribute"}
    assert not codes & {"unreadable-model", "unknown-op"}
