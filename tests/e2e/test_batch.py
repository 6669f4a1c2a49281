"""`set-input-shapes` on a traced batch: each row of the result gives what it gave in the traced model."""

import json
import math
import random

import numpy as np
import onnx
import pytest
from equivalence import assert_close, open_session, parse
from onnx import TensorProto, helper, numpy_helper

ROWS = 3


def random_feeds(session, axis):
    numbers = np.random.default_rng(0)
    feeds = {}
    for value in session.get_inputs():
        shape = [size if isinstance(size, int) else 5 for size in value.shape]
        shape[axis] = ROWS
        is_float = value.type == "tensor(float)"
        feeds[value.name] = (
            numbers.uniform(-1, 1, shape).astype("f") if is_float else numbers.integers(-2, 2, shape)
        )
    return feeds


def rows_of(array, axis, outer, count):
    """For an axis that reads as [outer, count, inner]."""
    return array.reshape(math.prod(array.shape[:axis]) * outer, count, -1)


def assert_rows_are_kept(original, written, traced, axis=0):
    """Runs the original once for each row, beside copies of the next row."""
    onnx.checker.check_model(written, full_check=True)
    old, new = open_session(original), open_session(written)
    feeds = random_feeds(old, axis)
    picks = [[row] + [(row + 1) % ROWS] * (traced - 1) for row in range(ROWS)]
    singles = [old.run(None, {name: feed.take(pick, axis) for name, feed in feeds.items()}) for pick in picks]
    for at, result in enumerate(new.run(None, feeds)):
        alone = [single[at] for single in singles]
        (place,) = np.flatnonzero(np.not_equal(result.shape, alone[0].shape))
        per_row = alone[0].shape[place] // traced

        def agrees(outer, place=place, alone=alone, result=result):
            expected = np.stack([rows_of(each, place, outer, traced)[:, 0] for each in alone], 1)
            return np.allclose(rows_of(result, place, outer, ROWS), expected, rtol=1e-4, atol=1e-5)

        # Only a model that was traced with several rows can show that it interleaves them.
        assert any(
            agrees(outer) for outer in range(1, per_row + 1 if traced > 1 else 2) if per_row % outer == 0
        )


def change_batch(rpc, path, output, batch="batch", axis=0):
    call = "set-input-shapes"
    for value in onnx.load(path).graph.input:
        dims = [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]
        dims[axis] = batch
        call += f":{value.name}={','.join(map(str, dims))}"
    return rpc.call("pass/apply", path=path, passes=[call], output=output, force=True)


def reasons(result):
    return [skip["reason"] for skip in result["skipped"] if skip["refused"]]


def test_exports_traced_at_one(rpc, shared, tmp_path, subtests):
    folder = shared / "cases" / "one-batch"
    for case in json.loads((folder / "cases.json").read_text()):
        with subtests.test(case["file"]):
            path, output = folder / case["file"], tmp_path / "out.onnx"
            assert reasons(change_batch(rpc, path, output, axis=case["batchAxis"])) == []
            assert_rows_are_kept(path, output, 1, case["batchAxis"])
            sizes = rpc.call("model/sizes", path=output)
            assert (sizes["conditions"], sizes["warnings"]) == ([], [])


# With N for the traced batch, N2 for twice that, and so on.
TRACED = {
    "heads, and a shared target": """g (float[N, 4, 6] x) => (float[N, 4, 6] y, float[N, 24] z)
      <int64[3] heads = {N2, 4, 3}, int64[3] back = {N, 4, 6}, int64[2] flat = {N, -1},
       int64[4] one = {N, 4, 2, 3}> {
      a = Reshape(x, one)  b = Transpose<perm = [0, 2, 1, 3]>(a)  c = Reshape(b, heads)
      k = Transpose<perm = [0, 2, 1]>(c)  s = MatMul(c, k)  p = Softmax(s)  o = MatMul(p, c)
      y = Reshape(o, back)  z = Reshape(y, flat) }""",
    "the sequence first": """g (float[N, 4, 6] x) => (float[N, 4, 6] y)
      <int64[3] heads = {4, N2, 3}, int64[3] back = {4, N, 6}> {
      a = Transpose<perm = [1, 0, 2]>(x)  b = Reshape(a, heads)  c = Transpose<perm = [1, 0, 2]>(b)
      s = Einsum<equation = "...id,...jd->...ij">(c, c)  o = MatMul(s, c)
      d = Transpose<perm = [1, 0, 2]>(o)  e = Reshape(d, back)  y = Transpose<perm = [1, 0, 2]>(e) }""",
    "a class token": """g (float[N, 2, 2] x) => (float[N, 3, 2] y)
      <float[1, 1, 2] token = {1, 2}, int64[3] to = {N, 1, 1}> {
      tokens = Expand(token, to)  y = Concat<axis = 1>(tokens, x) }""",
    "an initial state": """g (float[N, 4, 1] x) => (float[1, N, 1] y)
      <float[1, 1, 1] w = {0.5}, int64[3] state = {1, N, 1}> {
      h = ConstantOfShape<value = float[1] {0.3}>(state)  t = Transpose<perm = [1, 0, 2]>(x)
      all, y = RNN<hidden_size = 1>(t, w, w, "", "", h) }""",
    "Resize, Expand and Slice": """g (float[N, 1, 2, 2] x) => (float[N, 2, 4, 4] y)
      <int64[4] sizes = {N, 1, 4, 4}, int64[4] wide = {N, 2, 4, 4}, int64[1] from = {0}, int64[1] to = {N}> {
      a = Resize(x, "", "", sizes)  b = Expand(a, wide)  y = Slice(b, from, to) }""",
    "computed sizes, and an open length": """g (float[N, length, 4] x) => (float[N, length, 4] y)
      <int64[1] rows = {N}, int64[2] heads = {2, 2}, int64[2] flat = {-1, 4}> {
      all = Shape(x)  n = Shape<start = 1, end = 2>(x)  to = Concat<axis = 0>(rows, n, heads)
      a = Reshape(x, to)  b = Softmax(a)  c = Reshape(b, flat)  y = Reshape(c, all) }""",
    "a sampling grid": """g (float[N, 2, 3] x) => (float[N, 2, 2, 2] y) <int64[4] size = {N, 1, 2, 2}> {
      y = AffineGrid(x, size) }""",
    "an output made of the shape": """g (float[N, 2] x) => (float[N, 2] y, float[N, 2] z) {
      z = Neg(x)  sizes = Shape(x)  y = ConstantOfShape<value = float[1] {2}>(sizes) }""",
    "a function, and a branch that the shapes decide": """<ir_version: 10, opset_import: ["" : 21, "f" : 1]>
      g (float[N, 1, 3] x) => (float[N, 3] y) { y = f.squeeze(x) }
      <domain: "f", opset_import: ["" : 21]> squeeze (x) => (y) {
      one = Constant<value_ints = [1]>()  size = Shape<start = 1, end = 2>(x)  is_one = Equal(size, one)
      y = If(is_one) <then_branch = a () => (s) { s = Squeeze(x, one) },
                      else_branch = b () => (i) { i = Neg(x) }> }""",
    "a branch that has no rows": """g (float[N, 2] x) => (float[N, 2] y)
      <int64[2] to = {N, 2}, float[1] w = {1}> {
      r = RandomUniformLike<low = 1.0, high = 2.0>(w)  c = Greater(r, w)
      y = If(c) <then_branch = a () => (float[N, 2] s) { s = Reshape(x, to) },
                 else_branch = b () => (float[N, 2] z) { z = ConstantOfShape(to) }> }""",
    "an assignment to a slice": """g (float[N, 3] x) => (float[N, 3] y)
      <int64 zero = {0}, int64 one = {1}, int64 rows = {N}, int64[1] last = {1}, int64[2] to = {N, 1}> {
      r = Range(zero, rows, one)  u = Unsqueeze(r, last)  c = Expand(last, to)  at = Concat<axis = 1>(u, c)
      sums = ReduceSum<keepdims = 0>(x, last)  y = ScatterND(x, at, sums) }""",
    "a mask for each head": """g (float[N, 2, 3] x, float[N, 1, 3] mask) => (float[N2, 3] y)
      <int64[2] heads = {N2, 3}, int64[3] each = {1, 2, 1}> {
      a = Reshape(x, heads)  t = Tile(mask, each)  m = Reshape(t, heads)  y = Add(a, m) }""",
}
TRACED_AT_ONE = {
    "a token that each row picks": """g (float[1, 4, 2] x, int64[1] at) => (float[1, 2] y) {
      flat = Flatten<axis = 2>(x)  y = Gather(flat, at) }""",
    "a head after x.squeeze()": """g (float[1, 2, 1] x) => (float[1, 3] y)
      <float[2, 3] w = {1, 2, 3, 4, 0, 6}, int64[1] first = {0}> {
      a = Squeeze(x)  b = MatMul(a, w)  c = Softmax(b)  y = Unsqueeze(c, first) }""",
    "a bias for each head": """g (float[1, 2, 2] x) => (float[2, 2] y) <float[2, 2] bias = {1, 2, 3, 4}> {
      a = Squeeze(x)  b = Add(a, bias)  y = Softmax<axis = 0>(b) }""",
}


def traced_at(text, rows):
    header, mark, graph = text.rpartition("g (")
    for factor in (2, 1):
        for end in ",]}":
            graph = graph.replace(f"N{factor if factor > 1 else ''}{end}", f"{rows * factor}{end}")
    return parse(header + mark + graph)


@pytest.mark.parametrize("name", TRACED | TRACED_AT_ONE)
def test_a_traced_batch_is_rewritten(rpc, save, tmp_path, name):
    output = tmp_path / "out.onnx"
    for rows, batch in ((1, "batch"), (2, "rows"), (1, ROWS)) if name in TRACED else ((1, "batch"),):
        path = save(traced_at((TRACED | TRACED_AT_ONE)[name], rows))
        result = change_batch(rpc, path, output, batch)
        assert reasons(result) == []
        assert [fault for fault in result["introduced"] if fault["severity"] != "info"] == []
        assert_rows_are_kept(path, output, rows)
        assert change_batch(rpc, output, tmp_path / "again.onnx", batch)["steps"] == []


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        ("(float[1, 2] x) => (float[1, 2] y) { [bad] y = Softmax<axis = 0>(x) }", "works across the rows"),
        ("(float[1, 2] x) => (float y) { [bad] y = ReduceMean<keepdims = 0>(x) }", "works across the rows"),
        ("(float[1, 2] x) => (float[1, 1] y) { t = Transpose(x)  [bad] y = MatMul(x, t) }", "works across"),
        ("(float[1, 2] x) => (int64[2, ?] y) { [bad] y = NonZero(x) }", "is not known to keep the rows"),
        (
            "(float[1, 2] x) => (float[1, 2] y) { [bad] r = RandomNormal<shape = [1, 2]>()  y = Add(x, r) }",
            "the same random numbers",
        ),
        ("(float[1, 2] x) => (int64[2] y) { [bad] y = Shape(x) }", "from the batch size alone"),
        (
            "(float[2, 1] x) => (float[2, 1] y) <float[2, 1] w = {1, 2}> { [bad] y = Add(x, w) }",
            "not the same",
        ),
        ("(float[2, 1] x) => (float[2, 2] y) { t = Transpose(x)  [bad] y = Add(x, t) }", "works across"),
        ("(float[2, 3] x) => (float[3, 2] y) <int64[2] to = {3, 2}> { [bad] y = Reshape(x, to) }", "spreads"),
    ],
)
def test_rows_that_cannot_be_kept_apart(rpc, save, tmp_path, graph, reason):
    result = change_batch(rpc, save(parse("g " + graph)), tmp_path / "out.onnx")
    (refusal,) = result["skipped"]
    assert (refusal["node"], refusal["refused"], result["output"]) == ("bad", True, None)
    assert reason in refusal["reason"]
    assert not (tmp_path / "out.onnx").exists()


def test_another_size_is_no_batch(rpc, save, tmp_path):
    """Its positions stay together, and it is freed only if no constant holds it."""
    output = tmp_path / "out.onnx"
    path = save(parse("g (float[1, 1] x) => (float[1, 1] y) { y = Softmax<axis = 1>(x) }"))
    rpc.call("pass/apply", path=path, passes=["set-input-shapes:x=batch,sequence"], output=output)
    assert_close(
        open_session(output).run(None, {"x": np.ones((2, 4), "f")}), [np.full((2, 4), 0.25, "f")], "y"
    )
    path = save(parse("g (float[1, 4] x) => (float[2, 2] y) <int64[2] to = {2, 2}> { y = Reshape(x, to) }"))
    passes = ["set-input-shapes:x=batch,sequence", "convert-opset:to=20"]
    result = rpc.call("pass/apply", path=path, passes=passes, output=tmp_path / "none.onnx")
    assert (result["output"], "must be 4" in reasons(result)[0]) == (None, True)


@pytest.mark.parametrize("length", [6, "sequence"])
def test_the_batch_and_another_size_change_together(rpc, save, tmp_path, length):
    def change(target):
        text = (
            f"g (float[1, 4] x) => (float[1, 2, 2] y) <int64[3] to = {{{target}}}> {{ y = Reshape(x, to) }}"
        )
        passes = [f"set-input-shapes:x=batch,{length}"]
        return rpc.call(
            "pass/apply", path=save(parse(text)), passes=passes, output=tmp_path / f"{target}.onnx"
        )

    assert change("1, 2, 2")["output"] is None
    x = np.arange(12, dtype="f").reshape(2, 6)
    assert_close(open_session(change("1, -1, 2")["output"]).run(None, {"x": x}), [x.reshape(2, 3, 2)], "y")


@pytest.mark.parametrize(("rows", "target"), [(2, "2, 2, 4"), (1, "1, -1, 4")])
def test_a_fixed_size_offers_the_pass(cli, rpc, save, tmp_path, rows, target):
    path = save(
        parse(f"g (float[n, 8] x) => (float[?, 2, 4] y) <int64[3] t = {{{target}}}> {{ y = Reshape(x, t) }}")
    )
    (fault,) = rpc.call("model/check", path=path)["diagnostics"]
    assert [(fix["passes"], fix["safe"]) for fix in fault["fixes"]] == [("set-input-shapes:x=n,8", False)]
    assert "model.onnx 'set-input-shapes:x=n,8' -o OUT" in cli.run("check", path, code=0).out
    result = rpc.call("model/fix", path=path, unsafe=True, output=tmp_path / "out.onnx")
    assert ([fix["code"] for fix in result["applied"]], result["remaining"]) == (["fixed-size"], [])
    assert_rows_are_kept(path, tmp_path / "out.onnx", rows)


class RandomChain:
    """Ops at random, on any axis and with no regard for the batch."""

    def __init__(self, seed, rows):
        self.random = random.Random(seed)
        self.nodes, self.weights = [], []
        self.values = [("x", [rows, *self.random.choice([(4, 3), (2, 1, 6), (1, 2, 2), (6,)])])]
        steps = [self.reshape] * 3 + [self.transpose, self.join] * 2
        steps += [self.softmax, self.reduce, self.shift, self.product, self.pick, self.tile, self.concat]
        for _ in range(self.random.randint(2, 6)):
            name, shape = self.values[-1]
            self.values.append(self.random.choice(steps)(name, shape, self.random.randrange(len(shape))))

    def model(self):
        x, y = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
            for name, shape in (self.values[0], self.values[-1])
        )
        graph = helper.make_graph(self.nodes, "g", [x], [y], self.weights)
        return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])

    def add(self, op, *inputs, **attributes):
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(op, names, [f"v{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, values):
        self.weights.append(numpy_helper.from_array(np.array(values), f"c{len(self.weights)}"))
        return self.weights[-1].name

    def weight(self, shape):
        return np.random.default_rng(len(self.weights)).uniform(-1, 1, shape).astype("f")

    def reshape(self, name, shape, _):
        left, sizes = math.prod(shape), []
        for _ in range(self.random.randint(0, 3)):
            sizes.append(self.random.choice([size for size in range(1, 7) if left % size == 0]))
            left //= sizes[-1]
        sizes.append(left)
        target = list(sizes)
        if self.random.random() < 0.5:
            target[self.random.randrange(len(target))] = -1
        return self.add("Reshape", name, target), sizes

    def transpose(self, name, shape, _):
        perm = self.random.sample(range(len(shape)), len(shape))
        return self.add("Transpose", name, perm=perm), [shape[axis] for axis in perm]

    def join(self, name, shape, _):
        other, sizes = self.random.choice(self.values)
        if math.prod(sizes) == math.prod(shape):
            return self.add("Mul", name, self.add("Reshape", other, self.add("Shape", name))), shape
        fits = all(a == b or 1 in (a, b) for a, b in zip(shape[::-1], sizes[::-1], strict=False))
        return (
            (self.add("Sub", name, other), list(np.broadcast_shapes(shape, sizes)))
            if fits
            else self.shift(name, shape, 0)
        )

    def softmax(self, name, shape, axis):
        return self.add(self.random.choice(["Softmax", "LpNormalization"]), name, axis=axis), shape

    def reduce(self, name, shape, axis):
        keeps = len(shape) == 1 or self.random.random() < 0.5
        return self.add("ReduceMax", name, [axis], keepdims=int(keeps)), shape[:axis] + [1] * keeps + shape[
            axis + 1 :
        ]

    def shift(self, name, shape, axis):
        varied = self.weight([self.random.choice([1, size]) for size in shape[axis:]])
        full = np.broadcast_to(varied, shape[axis:])
        weight = self.random.choice([varied, full, None])
        return self.add("Add", name, self.add("Expand", varied, shape) if weight is None else weight), shape

    def product(self, name, shape, _):
        return self.add("MatMul", name, self.weight([shape[-1], 2])), [*shape[:-1], 2]

    def pick(self, name, shape, axis):
        if self.random.random() < 0.5:
            return self.add("Gather", name, [-1, 0], axis=axis), [*shape[:axis], 2, *shape[axis + 1 :]]
        end = self.random.randint(1, shape[axis])
        return self.add("Slice", name, [0], [end], [axis]), [*shape[:axis], end, *shape[axis + 1 :]]

    def tile(self, name, shape, axis):
        repeats = [3 if at == axis else 1 for at in range(len(shape))]
        return self.add("Tile", name, repeats), [
            size * count for size, count in zip(shape, repeats, strict=True)
        ]

    def concat(self, name, shape, axis):
        other = np.broadcast_to(self.weight(shape[-1]), shape)
        return self.add("Concat", other, name, axis=axis), [
            *shape[:axis],
            2 * shape[axis],
            *shape[axis + 1 :],
        ]


@pytest.mark.parametrize("rows", [1, 2])
def test_no_random_chain_is_written_wrong(rpc, save, tmp_path, subtests, rows):
    seeds, written = 80, 0
    for seed in range(seeds):
        model = RandomChain(seed, rows).model()
        path, output = save(model), tmp_path / "out.onnx"
        if change_batch(rpc, path, output)["output"] is None:
            continue
        written += 1
        with subtests.test(f"seed {seed}"):
            assert_rows_are_kept(path, output, rows)
    assert seeds / 4 < written < seeds
