"""What onnxruntime puts up with, and what looks the same but is refused. It is the judge."""

import numpy as np
import onnx
import onnxruntime
import pytest
from equivalence import parse


def text(body, imports='"" : 17', stored="", functions="", ir_version=8):
    header = f"<ir_version: {ir_version}, opset_import: [{imports}]>"
    return f"{header} g (float[3, 4] x, bool c) => (float[?, ?] y) {stored} {{ {body} }} {functions}"


def branch(body, stored=""):
    return f"""y = If(c) <then_branch = a () => (float[3, 4] p) {stored} {{ {body} }},
                          else_branch = b () => (float[3, 4] q) {{ q = Neg(x) }}>"""


def calling(body, imports='"" : 17', model_imports='"" : 17, "local" : 1, "com.microsoft" : 1'):
    function = f'<domain: "local", opset_import: [{imports}]> F (a) => (b) {{ {body} }}'
    return text("y = local.F(x)", model_imports, functions=function)


def scan(item="[4]", result="[4]"):
    return text(
        f"y = Scan(x) <num_scan_inputs = 1, body = b (float{item} i) => (float{result} n) {{ n = Neg(i) }}>"
    )


def sparse_constant():
    model = parse(text("k = Constant<value_float = 1.0>()  y = Add(x, k)"))
    values, places = (onnx.numpy_helper.from_array(np.ones(1, dtype), "v") for dtype in ("float32", "int64"))
    sparse = onnx.helper.make_sparse_tensor(values, places, [4])
    model.graph.node[0].attribute[0].CopyFrom(onnx.helper.make_attribute("value", sparse))
    return model


TWICE = "h = Constant<value = float {1}>()  h = Constant<value = float {2}>()"
NO_TRIPS = """k = Shape<start = 2>(x)  n = Size(k)
  l = Loop(n, "") <body = b (int64 i, bool go) => (bool d, float[4] r) {
  d = Identity(go)  far = Constant<value_int = 7>()  r = Gather(x, far) }>  y = Concat<axis = 0>(x, l)"""
RUN = {
    "no import of the default domain": text("y = Relu(x)", '"com.microsoft" : 1'),
    "no import for a branch": text(branch("p = com.microsoft.Gelu(x)")),
    "a branch reads a later node": text(branch("p = Neg(h)") + " h = Abs(x)"),
    "a Constant written twice": text(f"{TWICE}  y = Add(x, h)"),
    "a Constant and an initializer": text(
        "h = Constant<value = float {2}>()  y = Add(x, h)", stored="<float h = {1}>"
    ),
    "Constants of one name": text(
        "[k] a = Constant<value_float = 1.0>()  [k] b = Constant<value_float = 2.0>()  y = Sum(x, a, b)"
    ),
    "a Loop with no trips": text(NO_TRIPS),
    "a sparse value": sparse_constant(),
    "a Scan": scan("[?]"),
}
REFUSED = {
    "no import at all": text("y = Relu(x)", ""),
    "no import of a function's domain": calling("b = Relu(a)", model_imports='"" : 17'),
    "a function lacks an import": calling("b = com.microsoft.Gelu(a)"),
    "an unsorted branch": text(branch("p = Neg(h)  h = Abs(x)")),
    "an unsorted function": calling("b = Neg(h)  h = Abs(a)"),
    "an initializer twice in a branch": text(branch("p = Add(x, w)", "<float w = {1}, float w = {2}>")),
    "an initializer twice, in two shapes": text("y = Add(x, w)", stored="<float w = {1}, float[1] w = {2}>"),
    "an initializer twice, in two dtypes": text("y = Add(x, w)", stored="<float w = {1}, int64 w = {2}>"),
    "a Constant twice in a function": calling(f"{TWICE}  b = Add(a, h)"),
    "a branch's Constant hides an initializer": text(
        branch("h = Constant<value = float {2}>()  p = Add(x, h)"), stored="<float h = {1}>"
    ),
    "a branch's initializer before IR 4": text(
        branch("p = Add(x, w)", "<float w = {1}>"), '"" : 8', ir_version=3
    ),
    "a Scan body's input of another rank": scan(item=""),
    "a Scan body's input of another size": scan(item="[2]"),
    "a Scan body's output of another rank": scan(result="[4, 1]"),
}


def runs(path, rows=3):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    try:
        onnxruntime.InferenceSession(path, options).run(
            None, {"x": np.ones((rows, 4), np.float32), "c": np.array(True)}
        )
    except Exception:
        return False
    return True


@pytest.mark.parametrize("name", [*RUN, *REFUSED])
def test_only_what_runs_is_tolerated(rpc, save, name):
    model = (RUN | REFUSED)[name]
    path = save(parse(model) if isinstance(model, str) else model)
    found = rpc.call("model/check", path=path, target="onnxruntime")["diagnostics"]
    assert runs(path) == (name in RUN)
    assert sum(each["severity"] == "error" for each in found) == (name in REFUSED), found
    assert name in RUN or not any("accepts this" in each["message"] for each in found)


STALE = {
    "read by Shape": ("p = Relu(x)  s = Shape(p)  y = Reshape(p, s)", "error"),
    "read by Shape further on": ("p = Relu(x)  q = Neg(p)  s = Shape(q)  y = Reshape(q, s)", "error"),
    "returned by a branch": (
        branch("p = Relu(x)").replace("3, 4] p", "1, 4] p").replace("3, 4] q", "?, 4] q"),
        "error",
    ),
    "only its width is read": (
        "p = Relu(x)  s = Shape(p)  k = Constant<value_ints = [1]>()  w = Gather(s, k)  y = Expand(p, w)",
        "warning",
    ),
    "never read": ("p = Relu(x)  y = Neg(p)", "warning"),
}


@pytest.mark.parametrize("name", STALE)
def test_a_stale_shape_that_onnxruntime_believes(rpc, save, name):
    body, severity = STALE[name]
    stated = "" if "branch" in name else "<float[1, 4] p>"
    path = save(parse(text(body, stored=stated).replace("float[3, 4] x", "float[batch, 4] x")))

    def found(**options):
        diagnostics = rpc.call("model/check", path=path, target="onnxruntime", **options)["diagnostics"]
        return [each["severity"] for each in diagnostics if each.get("rule") == "believed-shape"]

    assert (runs(path, rows=1), runs(path, rows=3)) == (True, severity == "warning")
    assert found(inputShapes={"x": [3, 4]}) == [severity]
    assert (found(), found(inputShapes={"x": [1, 4]})) == (["warning"], [])


def test_an_untaken_branch_is_judged_by_the_sizes_that_onnxruntime_knows_at_load(rpc, save):
    """As PyTorch exports `squeeze(1)`: the If is there since the size was unknown to ONNX's inference."""
    body = """s = Shape(x)  k = Constant<value_ints = [0]>()  n = Gather(s, k)
      one = Constant<value_ints = [1]>()  single = Equal(n, one)
      y = If(single) <then_branch = a () => (float[?, ?] p) { h = Squeeze(x, k)  p = Unsqueeze(h, k) },
                      else_branch = b () => (float[?, ?] q) { q = Neg(x) }>"""
    for rows, rules in (("3", ["untaken-branch"]), ("batch", [])):
        path = save(parse(text(body).replace("float[3, 4] x", f"float[{rows}, 4] x")))
        found = rpc.call("model/check", path=path, target="onnxruntime", inputShapes={"x": [3, 4]})
        assert [each["rule"] for each in found["diagnostics"] if each["severity"] == "error"] == rules
        assert runs(path) == (not rules)


IMAGE = "k = Constant<value_ints = [1, 3, 2, 2]>()  image = Reshape(x, k)  "
# By op: a node whose shapes do not fit, and whether onnxruntime sees that as it loads the model.
MISFITS = {
    "Add": ("h = Add(x, three)", True),
    "Gemm": ("h = Gemm(x, x)", True),
    "Pad": ("h = Pad(x, five)", True),
    "Reshape to a rest": ("k = Constant<value_ints = [5, -1]>()  h = Reshape(x, k)", True),
    "Expand": ("h = Expand(x, square)", True),
    "ReduceSum": ("h = ReduceSum(x, five)", True),
    "Slice": ("h = Slice(x, five, five, five)", True),
    "Split": ("h, i = Split(x, square)", True),
    "Tile": ("h = Tile(x, five)", True),
    "TopK": ("h, i = TopK(x, five)", True),
    "Unsqueeze": ("h = Unsqueeze(x, five)", True),
    "Conv of another rank": (IMAGE + "h = Conv(image, x)", True),
    "Einsum": ('h = Einsum<equation = "...ijk,...k->...i">(x, three)', True),
    "Conv": (IMAGE + "w = Transpose<perm = [1, 0, 2, 3]>(image)  h = Conv(image, w)", False),
    "DepthToSpace": (IMAGE + "h = DepthToSpace<blocksize = 2>(image)", False),
    "SpaceToDepth": (IMAGE + "h = SpaceToDepth<blocksize = 3>(image)", False),
    "GatherElements": ("h = GatherElements(x, five)", False),
    "InstanceNormalization": (IMAGE + "h = InstanceNormalization(image, x, x)", False),
    "ScatterElements": ("h = ScatterElements(x, five, three)", False),
    "ScatterND": ("h = ScatterND(x, five, three)", False),
    "Clip": ("h = Clip(x, three)", False),
    "CumSum": ("h = CumSum(x, five)", False),
    "Gather": ("h = Gather(x, five)", False),
    "LayerNormalization": ("h = LayerNormalization(x, three)", False),
    "PRelu": ("h = PRelu(x, three)", False),
    "Reshape": ("h = Reshape(x, square)", False),
}


@pytest.mark.parametrize(("misfit", "is_refused"), MISFITS.values(), ids=MISFITS)
def test_a_misfit_in_an_untaken_branch_is_an_error_only_if_it_stops_the_load(rpc, save, misfit, is_refused):
    stored = "<float[3] three = {1, 2, 3}, int64[2] square = {5, 5}, int64[1] five = {5}>"
    branches = branch(misfit + "  p = Abs(x)", stored).replace("If(c)", "If(never)")
    path = save(parse(text("never = Constant<value = bool {0}>()  " + branches)))
    assert runs(path) == (not is_refused)
    found = rpc.call("model/check", path=path)["diagnostics"]
    severities = [each["severity"] for each in found if each["code"] == "shape-mismatch"]
    assert severities == ["error" if is_refused else "warning"]
    lenient, strict = rpc.call("model/check", path=path, target=["onnxruntime", "openvino"])["targets"]
    assert lenient["verdict"] == ("refuses" if is_refused else "takes")
    assert strict["verdict"] == "refuses"
    assert ("dead-branch" in strict["reasons"]) == (not is_refused)


def test_a_formula_that_always_gives_the_stated_size_is_not_stale(rpc, save):
    stored = "<int64[1] zero = {0}, int64[1] one = {1}, float[1, 4] p>"
    model = text("p = Slice(x, zero, one, zero)  s = Shape(p)  y = Reshape(p, s)", stored=stored)
    path = save(parse(model.replace("float[3, 4] x", "float[batch, 4] x")))
    found = rpc.call("model/check", path=path, target="onnxruntime")["diagnostics"]
    assert runs(path)
    assert [each["code"] for each in found] == ["unused-input"]
