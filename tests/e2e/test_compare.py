"""`compare`, `--verify` and `to-float16`."""

import random

import numpy as np
import onnx
import pytest
from equivalence import corpus, open_session, parse
from onnx import numpy_helper
from onnxruntime import quantization

EXPORTS = [pytest.param(path, id=path.stem) for path, _ in corpus() if path.parent.name == "exports"]
LAYERS = """g (float[batch, 8] x) => (float[batch, 8] y) {
  [p1] a = MatMul(x, w1)  [b1] b = Add(a, bias)  [act] c = Tanh(b)
  [p2] d = MatMul(c, w2)  [b2] e = Add(d, bias)
  [p3] f = MatMul(e, w3)  [b3] g = Add(f, bias)
  [side] s = MatMul(x, w4)  [faint] t = Mul(s, little)  [join] y = Add(g, t)
}"""
BRANCHES = """g (float[2] x, bool use_cache) => (float[2] y) {
  [choose] y = If(use_cache) <then_branch = t () => (float[2] a) { n = Neg(x)  a = %s(n) },
                              else_branch = e () => (float[2] b) { b = Abs(x) }>
}"""


def layers(**factors):
    """Each keyword scales a weight."""
    model, chance = parse(LAYERS), np.random.default_rng(1)
    weights = {name: chance.normal(size=(8, 8)) for name in ("w1", "w2", "w3", "w4")}
    for name, weight in (weights | {"bias": chance.normal(size=8), "little": np.array(0.02)}).items():
        model.graph.initializer.append(
            numpy_helper.from_array(np.float32(weight * factors.get(name, 1)), name)
        )
    return model


def renamed(model):
    """Gives every node and value another name, in place. Returns the new names by the old."""
    names = {"": ""}

    def new(name):
        return names.setdefault(name, f"n{len(names)}")

    def rename(graph):
        for each in (*graph.input, *graph.output, *graph.value_info, *graph.initializer, *graph.node):
            each.name = new(each.name)
        for node in graph.node:
            node.input[:], node.output[:] = map(new, list(node.input)), map(new, list(node.output))
            for attribute in node.attribute:
                if attribute.HasField("g"):
                    rename(attribute.g)

    rename(model.graph)
    return names


def nodes_in(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from nodes_in(attribute.g)


def blamed(result):
    return [each["node"] for each in result["culprits"]]


def test_a_model_agrees_with_its_simplified_form(cli, save, tmp_path):
    old = save(layers())
    cli.run("apply", old, "simplify", "-o", tmp_path / "new.onnx", code=0)
    result = cli.json("compare", old, tmp_path / "new.onnx", code=0)
    assert (result["agree"], result["culprits"], result["notRun"]) == (True, [], [])


def test_the_figures_are_right(cli, save, tmp_path):
    paths, x = (save(layers(), "old.onnx"), save(layers(w2=1.5), "new.onnx")), np.float32(np.eye(8))
    np.save(tmp_path / "x.npy", x)
    was, now = (open_session(path).run(None, {"x": x})[0].ravel() for path in paths)
    result = cli.json("compare", *paths, "--feed", f"x={tmp_path}/x.npy", code=1)
    (output,) = result["outputs"]
    assert output["maxError"] == pytest.approx(abs(was - now).max(), rel=1e-4)
    assert output["cosine"] == pytest.approx(was @ now / np.linalg.norm(was) / np.linalg.norm(now), rel=1e-4)
    assert blamed(result) == ["p2"]
    assert result["culprits"][0]["error"] == pytest.approx(output["error"], rel=1e-4)


def test_culprits_are_ranked_by_harm_and_not_by_their_own_error(cli, save):
    result = cli.json("compare", save(layers(), "old.onnx"), save(layers(w3=1.2, w4=-1), "new.onnx"), code=1)
    assert blamed(result) == ["p3", "side"]
    assert result["culprits"][0]["localError"] < result["culprits"][1]["localError"]


@pytest.mark.parametrize("layer", "123")
def test_fusing_and_renaming_hide_nothing(cli, save, tmp_path, layer):
    cli.run(
        "apply", save(layers(**{f"w{layer}": 1.3})), "fuse-matmul-add", "-o", tmp_path / "fused.onnx", code=0
    )
    model = onnx.load(tmp_path / "fused.onnx")
    names = renamed(model)
    result = cli.json("compare", save(layers(), "old.onnx"), save(model, "new.onnx"), code=1)
    assert [(each["node"], each["op"]) for each in result["culprits"]] == [(names[f"b{layer}"], "Gemm")]


def test_a_coarse_scale_is_laid_to_the_layers_around_it(cli, save):
    model = layers()
    nodes = list(model.graph.node)
    del model.graph.node[:]
    for node in nodes:
        model.graph.node.append(node)
        if node.name != "join":
            value, scale = node.output[0], np.float32(8 if node.name == "p2" else 0.12)
            model.graph.node[-1].output[0] = f"{value}_raw"
            model.graph.initializer.append(numpy_helper.from_array(scale, f"{value}_scale"))
            model.graph.node.extend(
                onnx.helper.make_node(op, [source, f"{value}_scale", "zero"], [target], f"{value}_{op}")
                for op, source, target in (
                    ("QuantizeLinear", f"{value}_raw", f"{value}_q"),
                    ("DequantizeLinear", f"{value}_q", value),
                )
            )
    model.graph.initializer.append(numpy_helper.from_array(np.int16(0), "zero"))
    names = renamed(model)
    result = cli.json("compare", save(layers(), "old.onnx"), save(model, "new.onnx"), code=1)
    assert blamed(result)[:2] == [names["p2"], names["b2"]]
    assert result["culprits"][0]["oldNode"] == "p2"


class Batches(quantization.CalibrationDataReader):
    def __init__(self, *feeds):
        self.feeds = iter(feeds)

    def get_next(self):
        return next(self.feeds, None)


def stack_with_outliers(layers):
    """In every other layer, one feature is far larger than the rest, and then scaled back."""
    chance, text, weights = np.random.default_rng(0), "", {}
    for at in range(layers):
        boost = np.where(np.arange(32) == 0, 1 if at % 2 else 150, 1)
        weights |= {f"w{at}": np.linalg.qr(chance.normal(size=(32, 32)))[0] * boost, f"k{at}": 1 / boost}
        text += f"""[dense{at}] a{at} = MatMul(v{at}, w{at})  [act{at}] b{at} = Relu(a{at})
          [norm{at}] c{at} = Mul(b{at}, k{at})  [skip{at}] v{at + 1} = Add(c{at}, v{at})  """
    model = parse(f"g (float[8, 32] v0) => (float[8, 32] v{layers}) {{ {text} }}")
    model.graph.initializer.extend(
        numpy_helper.from_array(np.float32(w), name) for name, w in weights.items()
    )
    return model


def test_the_named_nodes_in_float_bring_the_accuracy_back(cli, save, tmp_path):
    old, new, feed = save(stack_with_outliers(10)), tmp_path / "int8.onnx", tmp_path / "feed.npz"
    inputs = {"v0": np.float32(np.random.default_rng(1).normal(size=(8, 32)))}
    np.savez(feed, **inputs)
    quantization.quantize_static(old, new, Batches(inputs))
    result = cli.json("compare", old, new, "--feed", feed, code=1)
    assert "left in float" in cli.run("compare", old, new, "--feed", feed, code=1).out
    remedy = result["leaveInFloat"]
    assert remedy["stillQuantized"] >= remedy["quantized"] / 3
    assert {name for name in remedy["nodes"] if not name.startswith("act")} <= set(blamed(result))

    quantization.quantize_static(old, new, Batches(inputs), nodes_to_exclude=remedy["nodes"])
    (output,) = cli.json("compare", old, new, "--feed", feed, code=0)["outputs"]
    assert output["error"] == pytest.approx(remedy["error"], rel=0.1)


def test_no_remedy_where_quantization_is_not_the_cause(cli, save, tmp_path):
    old, new = save(layers()), tmp_path / "int8.onnx"
    inputs = {"x": np.float32(np.random.default_rng(1).normal(size=(64, 8)))}
    quantization.quantize_static(old, new, Batches(inputs))
    model = onnx.load(new)
    next(node for node in model.graph.node if node.name == "act").op_type = "Cos"
    result = cli.json("compare", old, save(model, "new.onnx"), code=1)
    assert (blamed(result)[0], result.get("leaveInFloat")) == ("act", None)


@pytest.mark.parametrize("place", [0, 20_000, 39_999])
def test_weights_are_shared_only_if_every_element_is_equal(cli, save, place):
    def model_with(weight):
        model = parse(
            "g (float[40000] x) => (float[40000] y, float[40000] z) { y = Add(x, w)  z = Add(x, v) }"
        )
        model.graph.initializer.extend(
            [numpy_helper.from_array(weight, "w"), numpy_helper.from_array(ramp, "v")]
        )
        return model

    ramp = np.arange(40_000, dtype=np.float32)
    other = np.where(ramp == place, -9000, ramp)
    y, z = cli.json("compare", save(model_with(ramp), "a.onnx"), save(model_with(other), "b.onnx"))["outputs"]
    assert (y["message"].split(" it is")[0], z["maxError"]) == (
        f"differs in 1 of 40000 elements: at [{place}]",
        0,
    )


@pytest.mark.parametrize("path", EXPORTS)
def test_a_damaged_weight_is_named_first(rpc, save, path):
    model = onnx.load(path)
    weights = [each for each in model.graph.initializer if each.data_type == 1 and np.prod(each.dims) >= 64]
    if not weights:
        pytest.skip("it has no weights")
    weight = random.Random(path.name).choice(weights)
    array = numpy_helper.to_array(weight)
    noise = np.random.default_rng(0).normal(size=array.shape) * (array.std() or 1)
    weight.CopyFrom(numpy_helper.from_array(np.float32(array + noise), weight.name))
    renamed(model)
    nodes = list(nodes_in(model.graph))
    holders = {
        weight.name,
        *(n.output[0] for n in nodes if n.op_type == "Identity" and weight.name in n.input),
    }
    result = rpc.call("model/compare", oldPath=path, path=save(model))
    assert blamed(result)[0] in {node.name for node in nodes if holders & set(node.input)}


def test_a_fault_in_a_branch_is_found(cli, save):
    result = cli.json(
        "compare", save(parse(BRANCHES % "Exp"), "a.onnx"), save(parse(BRANCHES % "Sin"), "b.onnx"), code=1
    )
    assert [(each["op"], each["graph"]) for each in result["culprits"]] == [
        ("Sin", "main/choose.then_branch")
    ]


def test_what_was_not_run_is_no_agreement(cli, save, tmp_path):
    old, new = save(parse(BRANCHES % "Exp"), "a.onnx"), save(parse(BRANCHES % "Sin"), "b.onnx")
    np.savez(tmp_path / "feed.npz", use_cache=False)
    result = cli.json("compare", old, new, "--feed", tmp_path / "feed.npz", code=1)
    assert result["outputs"][0]["agree"]
    assert {each["graph"] for each in result["notRun"]} == {"main/choose.then_branch"}
    assert cli.json("compare", old, old, "--feed", tmp_path / "feed.npz", code=0)["notRun"]


SQUEEZED = """g (float[2, n, 4] x) => (float[2, 4] y)
  <int64[1] one = {1}, int64 two = {2}, float[4, 4] w = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}> {
  s = Shape(x)  size = Gather(s, one)  is_one = Equal(size, one)
  [squeeze] h = If(is_one) <then_branch = t () => (float[?, ?] a) { a = Squeeze(x, one) },
                            else_branch = e () => (float[?, ?, ?] b) { b = Identity(x) }>
  t = Shape(h)  rank = Size(t)  is_matrix = Equal(rank, two)
  [again] k = If(is_matrix) <then_branch = t () => (c) { c = Relu(h) },
                             else_branch = e () => (d) { d = Abs(h) }>
  [dense] m = Gemm(k, w)  y = %s }"""


def test_a_branch_after_which_the_run_must_fail_is_no_gap(cli, save):
    paths = save(parse(SQUEEZED % "Identity(m)"), "a.onnx"), save(parse(SQUEEZED % "Max(m, m)"), "b.onnx")
    reasons = {each["graph"]: each["reason"] for each in cli.json("compare", *paths, code=0)["notRun"]}
    assert "must fail, at Gemm 'dense'" in reasons["main/squeeze.else_branch"]
    assert "only by runs that must fail" in reasons["main/again.else_branch"]


def test_a_failing_branch_that_only_the_new_model_has_is_a_gap(cli, save):
    old = "g (float[2, 4] x) => (float[2, 4] y) { y = Relu(x) }"
    new = """g (float[2, 4] x) => (float[2, 4] y) <float rare = {123.456}, int64[1] one = {1}> {
      top = ReduceSum<keepdims = 0>(x)  c = Equal(top, rare)
      h = If(c) <then_branch = t () => (a) { a = Transpose(x) }, else_branch = e () => (b) { b = Relu(x) }>
      y = Max(h, x) }"""
    result = cli.json("compare", save(parse(old), "a.onnx"), save(parse(new), "b.onnx"), code=1)
    assert "never run" in result["verdict"]


def test_an_output_without_a_finite_element_is_not_said_to_agree(cli, save):
    path = save(simple("y = Neg(x)  d = Sub(x, x)  z = Log(d)", "float[4] y, float[4] z"))
    outputs = cli.json("compare", path, path, code=1)["outputs"]
    assert [(each["agree"], each["compared"]) for each in outputs] == [(True, True), (False, False)]
    assert "unknown" in cli.run("compare", path, path, code=1).out


def test_a_fault_in_a_loop_is_found(cli, save):
    loop = """g (float[2] x) => (float[2] y) <int64 n = {3}> {
      y = Loop(n, "", x) <body = b (int64 i, bool c, float[2] v) => (bool d, float[2] w) {
        d = Identity(c)  s = Sin(v)  t = LeakyRelu<alpha = %s>(s)  u = Neg(t)  w = Add(u, u) }> }"""
    result = cli.json("compare", save(parse(loop % 0.1), "a.onnx"), save(parse(loop % 0.5), "b.onnx"), code=1)
    assert [each["op"] for each in result["culprits"]] == ["LeakyRelu"]


def simple(body, outputs="float[4] y"):
    return parse(f"g (float[4] x) => ({outputs}) {{ {body} }}")


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (
            simple("z = Sub(x, x)  y = Div(z, z)"),
            simple("z = Sub(x, x)  y = Div(z, z)"),
            "both models give NaN",
        ),
        (simple("y = Neg(x)"), simple("y = Concat<axis = 0>(x, x)", "float[8] y"), "the outputs differ"),
        (
            simple("y = Neg(x)  z = Abs(x)", "float[4] y, float[4] z"),
            simple("y = Neg(x)"),
            "the new model lacks",
        ),
        (simple("y = Neg(x)"), simple("y = Neg(ghost)"), "the new model does not run"),
        (simple("y = Neg(x)"), simple("[a] t = Identity(x)  [a] y = Neg(t)"), "the new model does not run"),
        (simple("y = Neg(ghost)"), simple("y = Neg(x)"), "the old model does not run"),
        # Small numbers are held to their own scale.
        (
            simple("k = Constant<value_float = 1e-9>()  y = Mul(x, k)"),
            simple("k = Constant<value_float = 2e-9>()  y = Mul(x, k)"),
            "the outputs differ",
        ),
    ],
)
def test_no_false_agreement(cli, save, old, new, verdict):
    assert cli.json("compare", save(old, "a.onnx"), save(new, "b.onnx"), code=1)["verdict"].startswith(
        verdict
    )


def test_float16_is_judged_as_a_gpu_computes_it(cli, save):
    body = """k = Constant<value_float = %s>()  c = Cast<to = %d>(k)  h = Cast<to = %d>(x)  a = Add(h, c)
      [square] s = Mul(a, a)  r = Sqrt(s)  n = Div(h, r)  y = Cast<to = 1>(n)"""

    def compared(offset):
        old, new = (save(simple(body % (offset, to, to)), f"{to}.onnx") for to in (1, 10))
        return cli.json("compare", old, new)

    assert compared(30.0)["agree"]
    assert blamed(compared(300.0)) == ["square"]


@pytest.mark.parametrize(("count", "factor", "agree"), [(1, 1.4, True), (1, 2.7, False), (12, 1.4, False)])
def test_a_narrow_dtype_may_have_a_rare_outlier(cli, save, count, factor, agree):
    def model_with(weight):
        model = parse("g (float16[1] mask) => (float16[10000] y) { y = Mul(mask, w) }")
        model.graph.initializer.append(numpy_helper.from_array(np.float16(weight), "w"))
        return model

    weight = np.where(np.arange(10_000) % 2, 1, 3)
    spoiled = weight * np.where(np.isin(np.arange(10_000), np.arange(count) * 2 + 1), factor, 1)
    (output,) = cli.json("compare", save(model_with(weight), "a.onnx"), save(model_with(spoiled), "b.onnx"))[
        "outputs"
    ]
    assert output["error"] < 0.01
    assert output["agree"] == agree


def test_given_tolerances_win(cli, save):
    paths = save(layers(), "old.onnx"), save(layers(w4=1.1), "new.onnx")
    assert "culprits" in cli.run("compare", *paths, code=1).out
    assert blamed(cli.json("compare", *paths, "--atol", "0.1", code=0)) == ["side"]
    assert "'rtol' must be a number" in cli.run("compare", *paths, "--rtol", "much", code=2).err


def test_verify_writes_only_what_agrees(cli, save, tmp_path):
    path, output = save(layers()), tmp_path / "out.onnx"
    outcome = cli.run("apply", path, "to-float16", "--verify", "--rtol", "1e-6", "-o", output, code=1)
    assert "Nothing was written, as the outputs differ" in outcome.out
    assert not output.exists()
    assert cli.json("apply", path, "to-float16", "--verify", "-o", output, code=0)["verification"]["agree"]
    assert output.exists()


def test_fix_verifies_a_model_that_the_runtime_would_not_load(cli, save, tmp_path):
    path = save(simple("[a] y = Neg(t)  [a] t = Abs(x)"))
    assert cli.json("fix", path, "--verify", "-o", tmp_path / "out.onnx", code=0)["verification"]["agree"]
    path = save(simple("bias = Abs(x)  y = Add(x, bais)"))
    assert cli.json("fix", path, "--unsafe", "--verify", "-o", tmp_path / "no.onnx", code=1)["output"] is None


def test_to_float16_writes_nothing_that_lost_its_precision(cli, save, tmp_path):
    model = parse("""g (float[2, 2] x) => (float[2, 2] y)
      <float[2, 2] w = {0.1, 0.2, 0.3, 0.1}, float[2] b = {5000, 5000}> {
      a = MatMul(x, w)  shifted = Add(a, b)  y = Sub(shifted, b) }""")
    assert (
        cli.json("apply", save(model), "to-float16", "-o", tmp_path / "half.onnx", code=1)["output"] is None
    )
    assert not (tmp_path / "half.onnx").exists()


def test_to_float16_rounds_as_numpy_does(cli, save, tmp_path):
    edges = [
        0,
        -0.0,
        65504,
        -65503.9,
        2**-24,
        2**-25,
        1.5 * 2**-24,
        2**-14 - 2**-26,
        1 + 2**-11,
        1 + 3 * 2**-11,
    ]
    weight = np.float32([*edges, *(10.0 ** np.random.default_rng(0).uniform(-9, 4, 500))])
    model = parse(f"g (float[{weight.size}] x) => (float[{weight.size}] y) {{ y = Min(x, w) }}")
    weight[3] = 65503.9
    model.graph.initializer.append(numpy_helper.from_array(weight, "w"))
    cli.run("apply", save(model), "to-float16", "-o", tmp_path / "half.onnx", code=0)
    (half,) = onnx.load(tmp_path / "half.onnx").graph.initializer
    assert numpy_helper.to_array(half).tobytes() == weight.astype(np.float16).tobytes()


@pytest.mark.parametrize("path", EXPORTS)
def test_to_float16_keeps_the_exports_right(rpc, tmp_path, path):
    output = tmp_path / "half.onnx"
    result = rpc.call("pass/apply", path=path, passes=["to-float16"], output=output, verify=True, brief=True)
    assert result["verification"]["agree"], result["verification"]["outputs"]
    assert result["errors"] == 0
    open_session(output)


HALF = """g (float16[2] x, int64[2] mask) => (float16[2] y) <float16[2] w = {1, 2}%s> {
  [left] m = %s
  a = Add(x, m)  b = Mul(w, m)  n = Neg(m)  c = Sub(x, n)  y = Sum(a, b, c)
}"""


@pytest.mark.parametrize("declared", ["", ", float16[2] m"])
@pytest.mark.parametrize("source", ["Cast<to = 1>(mask)", "Constant<value = float[2] {1, 2}>()"])
def test_check_names_what_a_converter_left_in_float32(cli, save, source, declared):
    faults = cli.check(save(parse(HALF % (declared, source))))["diagnostics"]
    (fault,) = (each for each in faults if each["severity"] == "error")
    assert (fault["code"], fault["node"], fault["fixes"]) == ("type-mismatch", "left", [])
    assert "left in float32" in fault["message"]


MASKED = "g (float[8] x, float[8] mask) => (float[8] y) { y = %s }"
FLAGGED = "g (float[8] x, bool c) => (float[8] y) { m = %s(x)  y = Where(c, m, x) }"
COUNTED = "g (int64[8] x, int64 n) => (int64[8] y) { y = %s(x, n) }"
RESHAPED = "g (float[b, 8] x) => (float[b, 8] y) <int64[2] s = {%d, 8}> { y = Reshape(x, s) }"
SCALED = "g (float[8] x) => (float[8] y) <float k = {%s}, float16 unused = {1}> { y = Mul(x, k) }"
INFINITE = "g (float[8] x) => (float[8] y) { z = Sub(x, x)  y = Log(z) }"
UNFELT = "g (float[8] x, float[8] z) => (float[8] y) { d = Sub(z, z)  y = Add(x, d) }"
RESIZED = "g (uint8[2, 2] p) => (float[4, 4] y) <float[2] s = {2, 2}, float k = {%s}> { %s  y = Mul(f, k) }"
INDEXED = "g (%s[8] i) => (float[8] y) { y = Cast<to = 1>(i) }"
DEFAULTED = BRANCHES.replace("(float[2] y) {", "(float[2] y) <bool use_cache = {0}> {", 1)


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (MASKED % "Mul(x, mask)", MASKED % "Identity(x)", "the outputs differ"),
        (UNFELT, "g (float[8] x) => (float[8] y) { y = Identity(x) }", "lacks the input 'z'"),
        (
            RESIZED % (1.0, "r = Resize(p, , s)  f = Cast<to = 1>(r)"),
            RESIZED % (1.05, "r = Cast<to = 1>(p)  f = Resize(r, , s)"),
            "the outputs differ",
        ),
        (FLAGGED % "Neg", FLAGGED % "Abs", "the outputs differ"),
        (COUNTED % "Mul", COUNTED % "Div", "the outputs differ"),
        (RESHAPED % -1, RESHAPED % 2, "the new model does not run"),
        (SCALED % "1.0", SCALED % "1.005", "the outputs differ"),
        (DEFAULTED % "Relu", DEFAULTED % "Tanh", "the outputs differ"),
        (INFINITE, INFINITE, "no finite element"),
    ],
)
def test_what_one_run_would_miss(cli, save, old, new, verdict):
    paths = save(parse(old), "old.onnx"), save(parse(new), "new.onnx")
    assert verdict in cli.json("compare", *paths, code=1)["verdict"]


def test_sizes_that_the_old_model_cannot_take_are_left_out(cli, save):
    path = save(parse(RESHAPED % 2))
    assert cli.json("compare", path, path, code=0)["agree"]


def test_a_changed_dtype_is_named(cli, save):
    paths = save(parse(INDEXED % "int64"), "old.onnx"), save(parse(INDEXED % "int32"), "new.onnx")
    assert "the input 'i' is int32 and was int64" in cli.json("compare", *paths, code=0)["verdict"]


@pytest.mark.parametrize(
    ("dtype", "old", "new", "error"),
    [("int64", 2**60, 2**60 + 1, 2**-60), ("double", "2e200", "3e200", 1 / 3)],
)
def test_the_error_of_large_numbers(cli, save, dtype, old, new, error):
    text = "g (%s[8] x) => (%s[8] y) <%s k = {%s}> { y = Add(x, k) }"
    paths = [save(parse(text % (dtype, dtype, dtype, k)), f"{k}.onnx") for k in (old, new)]
    assert cli.json("compare", *paths, code=1)["outputs"][0]["error"] == pytest.approx(error, rel=1e-3, abs=0)


SHAPE = "g (%s) => (y) { y = Shape%s }"
PADDED = """g (int64[2, 8] ids) => (float[2, 8] y) <int64 pad = {77}, int64[1] rows = {30000}> {
  table = ConstantOfShape<value = float[1] {1}>(rows)  x = Gather(table, ids)
  is_pad = Equal(ids, pad)  other = %s(x)  y = Where(is_pad, other, x) }"""


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("g (float[8] x) => (y) <float lo = {0}, float hi = {6}> { y = %s }", "Clip(x, lo, hi)", "Relu(x)"),
        ("g (float x) => (y) { n = Neg(x)  y = %s(n) }", "Relu", "Identity"),
        ("g (float[8] x, float[8] mask, float[8] own_mask) => (y) { y = Mul(x, %s) }", "mask", "own_mask"),
        ("g (float[2, 8] mask) => (y) <int64[1] a = {0}> { y = %s(mask, a) }", "ReduceMax", "ReduceMin"),
        ("g (float[8] masked_image) => (y) { y = %s(masked_image) }", "Relu", "Abs"),
        ("g (int64[4] positions) => (y) <int64[4] c = {0, 1, 2, 3}> { y = Neg(%s) }", "positions", "c"),
        (PADDED, "Neg", "Sin"),
        (SHAPE % ("float[b, 3, h, w] x", "<%s>(x)"), "start = 2, end = 3", "start = 3"),
        (SHAPE % ("float[b, n] x, float[b, m] z", "(%s)"), "x", "z"),
        ("g (float[b, 1, 4] x) => (y) <int64[1] a = {1}> { y = Squeeze(%s) }", "x, a", "x"),
        ("g (seq(float[2]) s) => (y) <int64 i = {%s}> { y = SequenceAt(s, i) }", "2", "-1"),
        ("g (seq(float[2]) s) => (y) <int64 i = {%s}> { y = SequenceAt(s, i) }", "5", "6"),
        ("g (float[8] x) => (y) { y = %s(x) }", "SequenceConstruct", "Identity"),
        (
            "g (int64[4] x) => (y) <int64 k = {%s }",
            "99999}> { y = Add(x, k)",
            "99998}> { a = Add(x, k)  y = Cast<to = 1>(a)",
        ),
    ],
)
def test_what_plain_inputs_would_miss(rpc, save, text, old, new):
    old, new = save(parse(text % old), "old.onnx"), save(parse(text % new), "new.onnx")
    assert rpc.call("model/compare", oldPath=old, path=new)["verdict"] == "the outputs differ"


@pytest.mark.parametrize(
    ("old", "new", "agree", "words"),
    [
        ("4", "5", False, "is float32[5], and cannot take the old one's float32[4]"),
        ("4", "1, 4", False, "cannot take"),
        ("n", "4", True, "but the input 'x' is float32[4] and was float32[n]"),
    ],
)
def test_an_input_of_another_shape(rpc, save, old, new, agree, words):
    old, new = (
        save(parse(f"g (float[{dims}] x) => (y) {{ y = Neg(x) }}"), f"{dims}.onnx") for dims in (old, new)
    )
    result = rpc.call("model/compare", oldPath=old, path=new)
    assert result["agree"] == agree
    assert words in result["verdict"]


def test_an_output_of_only_zeros_is_pointed_out(rpc, save):
    path = save(simple("y = Sub(x, x)"))
    assert "'y' held only zeros" in rpc.call("model/compare", oldPath=path, path=path)["verdict"]


def test_scores_that_are_lost_beside_boxes(cli, save, tmp_path):
    old, new, feed = tmp_path / "old.onnx", tmp_path / "int8.onnx", tmp_path / "feed.npz"
    save(
        parse("""g (float[1, 4, 50] x, float[1, 2, 50] c) => (float[1, 50, 6] y) <float side = {640}> {
          [place] p = Sigmoid(x)  [boxes] b = Mul(p, side)  [scores] s = Sigmoid(c)
          [join] j = Concat<axis = 1>(b, s)  [turn] y = Transpose<perm = [0, 2, 1]>(j) }"""),
        old.name,
    )
    chance = np.random.default_rng(0)
    inputs = {name: np.float32(chance.normal(size=(1, rows, 50))) for name, rows in (("x", 4), ("c", 2))}
    np.savez(feed, **inputs)
    quantization.quantize_static(old, new, Batches(inputs))
    result = cli.json("compare", old, new, "--feed", feed, code=1)
    (output,) = result["outputs"]
    assert (output["error"] < 0.01, output["partError"], blamed(result)[0]) == (True, 1, "join")

    quantization.quantize_static(old, new, Batches(inputs), nodes_to_exclude=result["leaveInFloat"]["nodes"])
    cli.run("compare", old, new, "--feed", feed, code=0)


def test_verify_takes_a_model_with_branches_that_must_fail(rpc, shared, tmp_path):
    path, output = shared / "corpus/onnx/silero_vad.onnx", tmp_path / "out.onnx"
    result = rpc.call("pass/apply", path=path, passes=["simplify"], output=output, verify=True, brief=True)
    assert (result["verification"]["agree"], output.exists()) == (True, True)


def test_the_inputs_shown_are_those_that_show_the_difference(rpc, save):
    old, new = (save(parse(MASKED % body), f"{body[:3]}.onnx") for body in ("Mul(x, mask)", "Identity(x)"))
    inputs = rpc.call("model/compare", oldPath=old, path=new)["inputs"]
    assert [each["origin"] for each in inputs] == ["random", "ones, then 0"]


def test_to_float16_writes_nothing_that_the_runtime_will_not_load(cli, save, tmp_path):
    model = layers()
    model.ir_version = 99
    result = cli.json("apply", save(model), "to-float16", "-o", tmp_path / "half.onnx", code=1)
    assert result["notWritten"] == "the new model does not run"
