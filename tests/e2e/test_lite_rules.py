"""The rules of MindSpore Lite's target files. `./dev trials` holds them to the real converter."""

import json
import re
import tomllib

import onnx
import pytest
from equivalence import parse
from harness import ROOT

FOLDER = ROOT / "frontends/targets/mindspore_lite"
SHARED_CASES = ROOT.parent / "shared/cases/targets"
# A model has those of these inputs and initializers that its nodes name.
INPUTS = {
    "x": "float[2, 3, 4]", "im": "float[1, 2, 4, 4]", "m": "float[3, 3]", "v": "float[3]",
    "x5": "float[1, 2, 2, 2, 2]", "ones": "float[1, 2, 1]", "line": "float[1, 2, 4]", "none": "float[0]",
    "row": "float[1, 3]", "n": "int64[3]", "at": "int64[1]", "mask": "bool[3, 3]", "flags": "bool[3, 1]",
    "seq": "float[2, 2, 1]", "h": "float[1, 2, 1]", "seq1": "float[2, 1, 1]", "h1": "float[1, 1, 1]",
    "boxes": "float[1, 3, 4]", "one_class": "float[1, 1, 3]", "classes": "float[1, 2, 3]", "yes": "bool",
    "open": "float[batch, 3]", "grid": "int64[3, 3]", "bytes": "uint8[3]", "four": "float[4]",
}  # fmt: skip
STORED = {
    "k": "float {2}", "k1": "float[1] {2}", "k3": "float[3] {1, 2, 3}", "k2": "float[2] {0, 1}",
    "k4": "float[4] {1, 2, 3, 4}", "slopes": "float[2, 1, 1] {1, 2}", "three": "int64 {3}",
    "i1": "int64[1] {1}", "back": "int64[1] {-1}", "i9": "int64[1] {9}", "up": "int64[2] {0, 2}",
    "i0": "int64[1] {0}", "down": "int64[2] {2, 0}", "p": "int64[2] {1, 1}", "crop": "int64[2] {1, -1}",
    "rows": "int64[1, 1] {1}", "last": "int64[1, 1] {-1}", "w": "float[2, 2, 1, 2] {1, 2, 3, 4, 5, 6, 7, 8}",
    "w1": "float[2, 1, 1] {1, 2}", "wd": "float[2, 1, 1, 1] {1, 2}", "twice": "float[4] {1, 1, 2, 2}",
    "odd": "float[4] {1, 1, 1.3, 2}", "g": "float[1, 4, 1] {1, 2, 3, 4}",
    "b": "float[1, 8] {1, 2, 3, 4, 5, 6, 7, 8}", "z": "int8 {0}", "q": "int8[2, 1, 1, 1] {1, 2}",
}  # fmt: skip
WINDOW = "kernel_shape = [2, 2]"
STEPS = "strides = [1, 1], dilations = [1, 1]"
NEAREST = 'mode = "nearest", coordinate_transformation_mode = "asymmetric"'
LINEAR = 'mode = "linear", coordinate_transformation_mode = "asymmetric"'
LSTM = "y, s, t = LSTM<hidden_size = 1%s>"

# «a|b» is a in a model that breaks the rule, and b in one that does not. A leading number is the opset.
IN_BOTH = [
    ("no-cpu-kernel", "error", "y = «Tan|Sin»(x)"),
    ("shape-range", "warning", "y = Shape<«start = 1|start = 0, end = 3»>(x)"),
    ("shape-range", "error", "s = Shape«<end = 1>(x)|(v)» t = Concat<axis = 0>(s, back) y = Reshape(x, t)"),
    ("ignored-attribute", "warning", 'y = ScatterND<reduction = "«add|none»">(m, rows, row)'),
    ("ignored-attribute", "warning", "y, s = TopK<largest = «0|1»>(x, i1)"),
    ("ignored-attribute", "warning", "y = ArgMax<keepdims = 1, select_last_index = «1|0»>(x)"),
    ("ignored-attribute", "warning", "y = GatherND<batch_dims = «1|0»>(line, rows)"),
    ("ignored-attribute", "warning", "y = ReduceSum<noop_with_empty_axes = 1>(x«|, i1»)"),
    ("ignored-attribute", "warning",
     "«y, s, t|y» = BatchNormalization«<training_mode = 1>|»(m, k3, k3, k3, k3)"),
    ("merged-casts", "warning", "s = Cast<to = «7|11»>(x) t = Cast<to = 1>(s) y = Neg(t)"),
    ("merged-casts", "warning", "s = Cast<to = «9|6»>(x) t = Identity(s) y = Cast<to = 7>(t)"),
    ("truncated-log", "warning", "s = Log(v) t = Div(s, k) u = «Mul|Add»(t, k) y = Cast<to = 7>(u)"),
    ("mod-sign", "warning", "y = Mod<fmod = «0|1»>(n, three)"),
    ("average-pool-counts-pads", "warning",
     f"y = AveragePool<{WINDOW}, count_include_pad = 1, pads = [«1|0», 0, 0, 0]>(im)"),
    ("softmax-flattens", "warning", "11 y = Softmax<axis = «1|2»>(x)"),
    ("hard-sigmoid", "warning", "y = HardSigmoid«|<alpha = 0.16666667>»(x)"),
    ("default-attribute", "warning", "y = LayerNormalization«|<axis = -1>»(m, k3, k3)"),
    ("default-attribute", "warning", "y = LeakyRelu«|<alpha = 0.01>»(x)"),
    ("default-attribute", "warning", "y = Elu«|<alpha = 1.0>»(x)"),
    ("default-attribute", "warning", "y = Transpose«|<perm = [1, 0]>»(m)"),
    ("default-attribute", "error", "y = Conv«|<strides = [1, 1]>»(im, w)"),
    ("default-attribute", "error", "y = ConvTranspose<strides = [1, 1]«|, dilations = [1, 1]»>(im, w)"),
    ("negative-axis", "error", "y = Flatten<axis = «-1|2»>(x)"),
    ("negative-axis", "error", "y = Softmax<axis = «-2|-1»>(x)"),
    ("flatten-at-rank", "error", "y = Flatten<axis = «3|2»>(x)"),
    ("unsorted-axes", "warning", "y = Squeeze(ones, «down|up»)"),
    ("unsorted-axes", "error", "y = Unsqueeze(x, «down|up»)"),
    ("spatial-rank", "error", f"y = «AveragePool<kernel_shape = [2]>(x)|AveragePool<{WINDOW}>(im)»"),
    ("rank-limit", "error", "y = LayerNormalization<axis = -1>«(x5, k2, k2)|(m, k3, k3)»"),
    ("two-inputs", "error", "y = Sum(x, x«, x|»)"),
    ("extra-outputs", "error", "s, t = Dropout(x) y = Identity(«t|s»)"),
    ("computed-parameter", "error", "y = ReduceSum(x, «at|i1»)"),
    ("gemm-factors", "error", "y = Gemm<alpha = «0.5|1.0»>(m, m)"),
    ("gemm-factors", "error", "y = Gemm<beta = 0.0>(m, m«, k3|»)"),
    ("gemm-bias", "error", "y = Gemm(m, m, «k1|k3»)"),
    ("matmul-vector", "error", "y = MatMul(m, «v|m»)"),
    ("pow-broadcast", "error", "y = Pow(m, «k3|k1»)"),
    ("pow-broadcast", "error", "y = Pow(«k|open», open)"),
    ("pow-exponent-sign", "warning", "s = «Neg|Abs»(open) y = Pow(open, s)"),
    ("pow-exponent-sign", "warning", "s = Constant<value = float[4] {1, «-2|2», 3, 4}>() y = Pow(four, s)"),
    ("layer-norm-bias", "error", "y = LayerNormalization<axis = -1>(m, k3«|, k3»)"),
    ("prelu-slope", "error", "y = PRelu(im, «k4|slopes»)"),
    ("pool-dilations", "error", f"y = MaxPool<{WINDOW}«, dilations = [2, 2]|»>(im)"),
    ("pool-dilations", "error", "y = MaxPool<kernel_shape = [2]«, dilations = [1]|»>(x)"),
    ("same-lower", "error", f'y = MaxPool<{WINDOW}, auto_pad = "SAME_«LOWER|UPPER»">(im)'),
    ("same-lower", "warning", 'y = Conv<strides = [1, «1|2»], auto_pad = "SAME_LOWER">(im, w)'),
    ("pool-last-window", "warning",
     "y = MaxPool<kernel_shape = [«1, 1|3, 3»], strides = [2, 2], ceil_mode = 1>(im)"),
    ("pool-pad-reaches-kernel", "error", f"y = AveragePool<{WINDOW}, pads = [«2|1», 0, 0, 0]>(im)"),
    ("pool-pad-limit", "error", "y = MaxPool<kernel_shape = [52, 1], pads = [«51|50», 0, 0, 0]>(im)"),
    ("conv-transpose-groups", "error", f"y = ConvTranspose<{STEPS}, group = 2>(im, «w|wd»)"),
    ("conv-transpose-output-padding", "error",
     "y = ConvTranspose<strides = [2], dilations = [1]«, output_padding = [1]|»>(line, w1)"),
    ("resize-nearest-mode", "warning", f'y = Resize<{NEAREST}, nearest_mode = "«ceil|floor»">(im, , twice)'),
    ("resize-filter", "warning", f"y = Resize<{LINEAR}, antialias = «1|0»>(im, , twice)"),
    ("resize-size", "warning", f"y = Resize<{LINEAR}>(im, , «odd|twice»)"),
    ("pad-negative", "error", "y = Pad(v, «crop|p»)"),
    ("lstm-inputs", "error", LSTM % "" + "(seq, g, g, b«|, , h, h»)"),
    ("lstm-attribute", "warning", LSTM % ', direction = "«reverse|forward»"' + "(seq, g, g, b, , h, h)"),
    ("unneeded-input", "error", "s = Abs(v) y = «Abs(m)|Add(m, s)»"),
]  # fmt: skip
ONLY_IN_2_0 = [
    ("missing-op", "error", "y = «HardSwish|Relu»(x)"),
    ("op-dtype", "error", "y = «Equal(mask, mask)|Equal(n, n)»"),
    ("pool-dilations", "error", f"y = MaxPool<{WINDOW}«, dilations = [1, 1]|»>(im)"),
    ("negative-axis", "error", "y = Gather<axis = «-1|2»>(x, i1)"),
    ("spatial-rank", "error", "y = InstanceNormalization<epsilon = 0.1>(«line|im», k2, k2)"),
    ("control-flow-in-mindir", "error",
     """«y = If(yes) <then_branch = a () => (float s) { s = Abs(k) },
                      else_branch = c () => (float t) { t = Neg(k) }>|y = Not(yes)»"""),
    ("output-is-input", "error", "y = Cast<to = «7|1»>(n)"),
    ("output-is-input", "error",
     "s = QuantizeLinear(x, k, z) «y|t» = DequantizeLinear(s, k, z) «|y = Abs(t)»"),
    ("constant-output", "error", "y = Abs(«k3|v»)"),
    ("empty-tensor", "error", "y = Concat<axis = 0>(v, «none|v»)"),
    ("cast-pair", "error", "y = Cast<to = 9>(«n|v»)"),
    ("cast-pair", "error", "s = Cast<to = 1>(bytes) t = «Identity|Abs»(s) y = Cast<to = 7>(«s|t»)"),
    ("output-is-input", "error", "s = Cast<to = 11>(x) t = «Identity|Abs»(s) y = Cast<to = 1>(t)"),
    ("default-attribute", "error", "y = ReduceSum(«open|m»)"),
    ("computed-parameter", "error", "y = OneHot<axis = -1>(n, «at|three», k2)"),
    ("integer-mean", "warning", "y = ReduceMean(grid«|, i0»)"),
    ("instance-norm-layout", "error",
     "s = «Unsqueeze(line, i0)|Abs(im)» y = InstanceNormalization<epsilon = 0.1>(s, «k1, k1|k2, k2»)"),
    ("float16-output", "warning", "y = Cast<to = «10|6»>(x)"),
    ("integer-division", "error", "y = Div(n, «n|three»)"),
    ("clip-dtype", "error", "y = «Clip(n, three)|Clip(v, k)»"),
    ("fill-dtype", "error", "y = ConstantOfShape<value = «bool|float»[1] {1}>(at)"),
    ("one-hot-dtype", "error", "y = OneHot<axis = -1>(n, «k|three», k2)"),
    ("pow-exponent-dtype", "warning", "y = Pow(x, «three|k»)"),
    ("where-broadcast", "error", "y = Where(«flags|mask», m, k)"),
    ("where-broadcast", "warning", "y = Where(mask, m, «k1|k»)"),
    ("resize-region", "error", f'11 y = Resize<«mode = "nearest"|{LINEAR}»>(im, k4, twice)'),
    ("uneven-split", "error", "y, s = Split<num_outputs = 2, axis = «1|2»>(x)"),
    ("negative-index", "error", "y = GatherND(m, «last|rows»)"),
    ("arg-max-to-scalar", "error", "y = ArgMax<keepdims = «0|1»>(v)"),
    ("cumsum-direction", "warning", "y = CumSum<reverse = «1|0»>(x, i1)"),
    ("layer-norm-epsilon", "warning", "y = LayerNormalization<axis = -1, epsilon = 1e-«5|12»>(m, k3, k3)"),
    ("layer-norm-broadcast", "warning", "y = LayerNormalization<axis = -1>(m, «k1|k3», k3)"),
    ("reduce-max-negative", "warning", "y = ReduceMax(x, «i1|back»)"),
    ("lrn-size", "error", "y = LRN<size = «1|3»>(im)"),
    ("round-ties", "warning", "y = «Round|Floor»(x)"),
    ("slice-start-past-end", "error", "y = Slice(v, «i9|back», i0, i0, back)"),
    ("lstm-single-row", "warning", LSTM % "" + "«(seq1, g, g, b, , h1, h1)|(seq, g, g, b, , h, h)»"),
    ("nms-per-class", "warning", "y = NonMaxSuppression(boxes, «classes|one_class», i1)"),
    ("einsum-later-form", "error", 'y = Einsum<equation = «"i,j->ij">(v, v)|"ij,jk->ik">(m, m)»'),
    ("quantized-weight", "error", f"s = DequantizeLinear(q, k, z) y = Conv<{STEPS}, group = 2>(im, «s|wd»)"),
    ("quantizer-bypassed", "warning",
     "«s = QuantizeLinear(x, k, z) y = DequantizeLinear(s, k, z)|y = Abs(x)»"),
]  # fmt: skip


def model_of(text):
    opset, nodes = re.fullmatch(r"(?:(\d+) )?(.*)", text, re.DOTALL).groups()
    names = set(re.findall(r"\w+", nodes))
    inputs = ", ".join(f"{kind} {name}" for name, kind in INPUTS.items() if name in names)
    stored = ", ".join(
        value.replace(" {", f" {name} = {{") for name, value in STORED.items() if name in names
    )
    header = f'<ir_version: 9, opset_import: ["" : {opset or 19}]>'
    model = parse(f"{header} g ({inputs}) => (float y) {stored and f'<{stored}>'} {{ {nodes} }}")
    model.graph.output[0].ClearField("type")
    return onnx.shape_inference.infer_shapes(model, strict_mode=True)


def found(rpc, path, version):
    diagnostics = rpc.call("model/check", path=path, target=f"mindspore-lite@{version}")["diagnostics"]
    assert [d for d in diagnostics if d["code"] == "unused-setting"] == []
    return {(d.get("rule"), d["severity"]) for d in diagnostics}


@pytest.mark.parametrize(
    ("rule", "severity", "text", "is_in_2_7"),
    [(*case, True) for case in IN_BOTH] + [(*case, False) for case in ONLY_IN_2_0],
    ids=[case[0] for case in IN_BOTH + ONLY_IN_2_0],
)
def test_a_rule_and_its_twin(rpc, save, rule, severity, text, is_in_2_7):
    sides = (re.sub(r"«(.*?)\|(.*?)»", rf"\{side}", text, flags=re.DOTALL) for side in (1, 2))
    path, twin = (save(model_of(side), f"{at}.onnx") for at, side in enumerate(sides))
    assert (rule, severity) in found(rpc, path, "2.0")
    assert ((rule, severity) in found(rpc, path, "2.7")) == is_in_2_7
    assert rule not in {name for name, _ in found(rpc, twin, "2.0")}


def test_each_rule_is_explained_and_documented():
    rules = [rule for path in FOLDER.glob("*rules.toml") for rule in tomllib.loads(path.read_text())["rule"]]
    names = {rule["name"] for rule in rules}
    assert {rule["name"] for rule in rules if "explanation" in rule} == names
    manual = (ROOT / "docs/mindspore-lite.md").read_text()
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.skipif(not SHARED_CASES.is_dir(), reason="../shared is absent")
def test_the_recorded_verdicts_of_2_0(rpc):
    for case in json.loads((SHARED_CASES / "cases.json").read_text()):
        if verdict := case["verdicts"].get("mindspore-lite@2.0"):
            severities = {
                severity for rule, severity in found(rpc, SHARED_CASES / case["file"], "2.0") if rule
            }
            worst = "refuses" if "error" in severities else "wrong result" if severities else "runs"
            assert worst == verdict, case["file"]
