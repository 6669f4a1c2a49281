"""Each hazard has a model that shows it, at the node named `at`, and a twin that does not."""

import re

import onnx
import pytest
from equivalence import new_errors, parse
from harness import ROOT

TARGET = "mindspore-lite"
VENDOR = '<ir_version: 10, opset_import: ["" : 21, "vendor" : 1]>'
BRANCHES = """<then_branch = yes () => (float[2] a) { a = Abs(%s) },
    else_branch = no () => (float[2] b) { b = Neg(h) }>"""
LOOP = """g (float[2] x) => (float[2] y) <int64 n = {3}, bool yes = {1}> {
    [at] y = Loop(%s, x) <body = step (int64 i, bool c, float[2] v) => (bool c, float[2] next) { %s }> }"""
DOUBLE = "next = Add(v, v)"
IMAGE = "g (float[1, 2, 2, 2] x) => (float[?, ?, ?, ?] y)"
PAIR = "g (float[2] x) => (float[2] y)"
QDQ = PAIR + "<float s = {0.5}, %s> { %s y = DequantizeLinear(q, s%s) }"

# By the pass that reports it: what the message says, and the model.
# «a|b» is a in the model, and b in its twin.
ERRORS = [
    ("explicit-captures", "reads 'x', an input",
     "g (float[2] x, bool c) => (float[2] y) { h = Identity(x) [at] y = If(c)" + BRANCHES % "«x|h»" + "}"),
    ("loop-to-while", "reads 'x', an input", LOOP % ("n, yes", "next = Add(v, «x|v»)")),
    ("lite-hazards", "no node in its then_branch",
     """g (bool c) => (float y) { [at] y = If(c) <
        then_branch = yes () => (float «k|a») <float k = {1}> { «|a = Identity(k)» },
        else_branch = no () => (float b) <float l = {2}> { b = Identity(l) }> }"""),
    ("lite-hazards", "omits an output",
     PAIR + '{ h, "" = Dropout(x) [at] y, «""|mask» = Dropout(h) }'),
    ("lite-hazards", "another attribute than 'value'",
     PAIR + "{ [at] k = Constant<«value_float = 2.0|value = float {2}»>() y = Mul(x, k) }"),
    ("lite-quant-params", "'scale_x' is no initializer",
     "g (float[2] x, float «scale_x|k») => (float[2] y) { [at] y = Mul(x, «scale_x|k») }"),
    ("lite-inputs", "takes its axes from no initializer",
     "g (float[2] x) => (float[1, 2] y) <int64[1] k = {0}> { l = Abs(k) [at] y = Unsqueeze(x, «l|k») }"),
    ("lite-inputs", "'half_pixel_symmetric'",
     IMAGE + """<float[4] s = {1, 1, 2, 2}> {
        [at] y = Resize<coordinate_transformation_mode = "half_pixel«_symmetric|»">(x, , s) }"""),
    ("lite-inputs", "both its scales and its sizes",
     IMAGE + """<float[0] none = {}> {
        s = Identity(none) like = Shape(x) [at] y = Resize(x, none, «s|none», like) }"""),
    ("lite-inputs", "2 computed starts",
     """g (float[4, 4] x, int64[2] from) => (float[?, ?] y) <int64[2] k = {1, 1}, int64[2] axes = {0, 1}> {
        [at] y = Slice(x, from, k, axes«|, k») }"""),
    ("lite-inputs", "no elements", "g () => (float[?] y) { [at] y = RandomNormal<shape = [«0|1»]>() }"),
    ("lite-inputs", "values of float16",
     """g (int32[2] i) => («float16|float»[2, 3] y) <int32 d = {3}, «float16|float»[2] v = {0, 1}> {
        [at] y = OneHot(i, d, v) }"""),
    ("lite-pad", "'wrap'",
     'g (float[2] x) => (float[4] y) <int64[2] p = {1, 1}> { [at] y = Pad<mode = "«wrap|reflect»">(x, p) }'),
    ("lite-einsum", "fits none",
     'g (float[2, 2] x) => (float[2, 2] y) { [at] y = Einsum<equation = "ij,jk«|->ik»">(x, x) }'),
    ("lite-einsum", "fits none",
     """g (float[2, 2] x) => (float[2, 2] y) {
        [at] y = Einsum<equation = "ij,jk«,kl->il|->ik»">(x, x«, x|») }"""),
    ("lite-quantize-linear", "no zero point",
     QDQ % ("uint8 z = {0}", "[at] q = QuantizeLinear(x, s«|, z»)", ", z")),
    ("lite-quantize-linear", "from no initializer",
     QDQ % ("uint8 z = {0}", "t = Abs(s) [at] q = QuantizeLinear(x, «t|s», z)", ", z")),
    ("lite-quantize-linear", "zero point of int16",
     QDQ % ("«int16|int8» z = {0}", "[at] q = QuantizeLinear(x, s, z)", ", z")),
    ("lite-quantize-linear", "from a Constant",
     QDQ % ("float t = {1}",
            "z = Constant<value = «uint8|int8» {0}>() [at] q = QuantizeLinear(x, s, z)", ", z")),
    ("lite-deform-conv", "takes its weight from no initializer",
     VENDOR + """g (float[1, 1, 2, 2] x, float[1, 2, 2, 2] o) => (float[1, 1, 2, 2] y)
        <float[1, 1, 1, 1] w = {1}> {
        v = Abs(w) [at] y = vendor.MMCVModulatedDeformConv2d(x, o, x, «v|w») }"""),
    ("lite-nhwc", "list of 1 scales",
     IMAGE + "<«float[1] s = {2}|float[2] s = {1, 2}»> { [at] y = Resize<axes = [«|2, »3]>(x, , s) }"),
]  # fmt: skip
WARNINGS = [
    ("explicit-captures", "has no name",
     "g (float[2] x, bool c) => (float[2] y) { h = Relu(x) «|[named]» y = If(c)" + BRANCHES % "h" + "}"),
    ("explicit-captures", "mistaken for an earlier",
     """g (bool c) => (float y, float z) {
        y = If(c) <then_branch = p () => (float a) { a = Constant<value = float {1}>() },
                   else_branch = q () => (float b) { b = Constant<value = float {2}>() }>
        «|[named]» z = If(c) <then_branch = r () => (float d) { d = Constant<value = float {3}>() },
                              else_branch = s () => (float e) { e = Constant<value = float {4}>() }> }"""),
    ("loop-to-while", "runs down", LOOP % ("n, yes", "k = Cast<to = 1>(«i|c») next = Add(v, k)")),
    ("loop-to-while", "omits its trip count", LOOP % ('«""|n», yes', DOUBLE)),
    ("loop-to-while", "omits its condition", LOOP % ('n, «""|yes»', DOUBLE)),
    ("lite-hazards", "default axis of opset 1",
     """<ir_version: 10, opset_import: [«"vendor" : 1, "" : 21|"" : 21, "vendor" : 1»]>
        g (float[2, 2, 2] x) => (float[2, 2, 2] y) { [at] y = Softmax(x) }"""),
    ("lite-quant-params", "input 1, which are stored for input 0",
     "g (float[2] x, float[2] z) => (float[2] y) <float scale_«z|x» = {2}> { [at] y = Add(x, z) }"),
    ("lite-quant-params", "bytes are read as int64",
     PAIR + "<«uint8|int64» zero_point_x = {2}> { [at] y = Abs(x) }"),
    ("lite-quant-params", "only the first element",
     PAIR + "<«float[2] scale_x = {1, 2}|float scale_x = {1}»> { [at] y = Abs(x) }"),
    ("lite-inputs", "takes it for a scalar", "g (float[«|2»] x) => (float[2] y) { y = Abs(x) }"),
    ("lite-inputs", "has a default",
     "g (float[2] x«, float k|») => (float[2] y) <float k = {2}> { y = Mul(x, k) }"),
    ("lite-inputs", "2147483648, which saturates in int32",
     "g (int64 i) => (int64 y) <int64 k = {214748364«8|7»}> { [at] y = Add(i, k) }"),
    ("lite-inputs", "saturates in int32",
     """g (int64 i) => (int64 y) {
        k = Constant<value = int64 {«-5000000000|9223372036854775807»}>() [at] y = Min(i, k) }"""),
    ("lite-inputs", "reads the constant 5000000000",
     "g (int64[2] i) => (int64[2] y) { k = Constant<value_ints = [1, 5«000000000|»]>() [at] y = Add(i, k) }"),
    ("lite-inputs", "gives the constant 5000000000",
     "g () => (int64 y) { [at] y = Constant<value = int64 {5«000000000|»}>() }"),
    ("lite-inputs", "other readers then get it permuted",
     """g (float[1, 2, 2, 3] x) => (float[1, 3, 2, 2] y, float[1, 2, 2, 3] z) {
        z = Relu(x) [at] y = Transpose<perm = [0, 3, 1, 2]>(«x|z») }"""),
    ("lite-inputs", "saturates in float32",
     "g (double x) => (double y) <double k = {1e3«9|8»}> { [at] y = Add(x, k) }"),
    ("lite-inputs", "leaves input 1 (min) empty", PAIR + "<float k = {6}> { [at] y = Clip(x, «|k», k) }"),
    ("lite-inputs", "leaves input 3 (axes) empty",
     """g (float[4] x) => (float[?] y) <int64[1] o = {0}, int64[1] k = {2}> {
        [at] y = Slice(x, o, k, «|o», k) }"""),
    ("lite-inputs", "leaves input 3 (B) empty",
     """g (float[1, 1, 1] x, float[1, 4, 1] w, float[1, 8] b) => (float[1, 1, 1, 1] y) {
        [at] y = LSTM<hidden_size = 1>(x, w, w, «|b», , x, x) }"""),
    ("lite-inputs", "gives float32",
     """g (int32[2] i) => («int64|float»[2, 3] y) <int32 d = {3}, «int64|float»[2] v = {0, 1}> {
        [at] y = OneHot(i, d, v) }"""),
    ("lite-dtypes", "fills with 5000000000",
     "g (int64[1] s) => (int64[?] y) { [at] y = ConstantOfShape<value = int64[1] {5«000000000|»}>(s) }"),
    ("lite-pad", "leaves input 2 (constant_value) empty",
     "g (float[2] x) => (float[4] y) <int64[2] p = {1, 1}, int64[1] a = {0}> { [at] y = Pad(x, p«, , a|») }"),
    ("lite-pad", "names its axes",
     """g (float[2] x, float k) => (float[4] y) <int64[2] p = {1, 1}, int64[1] a = {0}> {
        [at] y = Pad(x, p, k«, a|») }"""),
    ("lite-pad", "shares its computed pads",
     """g (float[2] x, int64[2] p) => (float[?] y, int64[2] z) {
        z = Identity(p) l = Identity(z) [at] y = Pad(x, «p|l») }"""),
    ("lite-pad", "mirrored",
     'g (float[3] x) => (float[?] y) <int64[2] p = {1, «2|1»}> { [at] y = Pad<mode = "edge">(x, p) }'),
    ("lite-einsum", "does not compute it",
     """g (float[«|2, »2, 2] a, float[2, 2, 2] b) => (float[«|2, »2, 2, 2] y) {
        [at] y = Einsum<equation = "«|a»bc,cde->«|a»bde">(a, b) }"""),
    ("lite-einsum", "does not compute it",
     """g (float[2, 2] a, float[2] b) => (float[2, 2] y) {
        [at] y = Einsum<equation = "«...d,d->...d|cd,d->cd»">(a, b) }"""),
    ("lite-quantize-linear", "integers unscaled",
     """g () => (float y) <float s = {0.5}, int8 z = {0}, «int8 q|float w» = {4}> {
        «|q = QuantizeLinear(w, s, z)» [at] y = DequantizeLinear(q, s, z) }"""),
    ("lite-quantize-linear", "floats for integers",
     """g (float x) => («int8 q|float y») <float s = {0.5}, int8 z = {0}> {
        [at] q = QuantizeLinear(x, s, z) «|y = DequantizeLinear(q, s, z)» }"""),
    ("lite-quantize-linear", "follows no QuantizeLinear",
     """g («int8 q|float x») => (float[2] y) <float s = {0.5}, int8 z = {0}, int64[1] a = {0}> {
        «|q = QuantizeLinear(x, s, z)» u = Unsqueeze(q, a) c = Concat<axis = 0>(u, u)
        [at] y = DequantizeLinear(c, s, z) }"""),
    ("lite-quantize-linear", "other parameters",
     PAIR + """<float s = {0.5}, float t = {0.«1|5»}, int8 z = {0}> {
        q = QuantizeLinear(x, s, z) r = Transpose(q) [at] y = DequantizeLinear(r, t, z) }"""),
    ("lite-quantize-linear", "computes with its integers",
     PAIR + """<float s = {0.5}, int8 z = {0}> {
        [at] q = QuantizeLinear(x, s, z) r = Transpose(q)
        y = «Cast<to = 1>(r)|DequantizeLinear(r, s, z)» }"""),
    ("lite-custom-op", "gives float16",
     "g (float[2] x) => («float16|float»[2] y) { [at] y = RandomUniformLike<dtype = «10|1»>(x) }"),
    ("lite-nhwc", "the batch or the channels",
     IMAGE + "<float[4] s = {1, «2|1», 2, 2}> { [at] y = Resize(x, , s) }"),
    ("lite-nhwc", "whose amounts are cut off",
     IMAGE + '<float[4] s = {1, «2|1», 2, 2}> { [at] y = Resize<mode = "cubic">(x, , s) }'),
    ("lite-nhwc", "names its axes",
     IMAGE + "<float[2] s = {2, 3}> { [at] y = Resize<axes = [«3, 2|2, 3»]>(x, , s) }"),
]  # fmt: skip
CASES = [("error", *case) for case in ERRORS] + [("warning", *case) for case in WARNINGS]


def variants(save, text):
    paths = [save(parse(re.sub(r"«(.*?)\|(.*?)»", rf"\{side}", text)), f"{side}.onnx") for side in (1, 2)]
    onnx.checker.check_model(paths[1], full_check=True)
    return paths


def hazards(diagnostics):
    return [fault for fault in diagnostics if fault["code"] == "converter-hazard"]


def previewed(rpc, path, passes):
    preview = rpc.call("pass/preview", path=path, passes=[passes])
    assert new_errors(preview) == []
    return hazards(preview["introduced"])


@pytest.mark.parametrize(("severity", "stage", "says", "text"), CASES, ids=[f"{c[1]}: {c[2]}" for c in CASES])
def test_a_hazard_and_its_twin(rpc, save, severity, stage, says, text):
    path, twin = variants(save, text)
    checked = hazards(rpc.call("model/check", path=path, target=TARGET)["diagnostics"])
    [hazard] = [fault for fault in checked if says in fault["message"]]
    assert (hazard["severity"], hazard["node"]) == (severity, "at" if "[at]" in text else None)
    assert hazard["help"]
    plain = rpc.call("model/check", path=path)["diagnostics"]
    assert [fault for fault in plain if fault["severity"] == "error"] + hazards(plain) == []

    def alike(faults):
        return [fault for fault in hazards(faults) if fault["rule"] == hazard["rule"]]

    assert alike(rpc.call("model/check", path=twin, target=TARGET)["diagnostics"]) == []
    for passes in (stage, "lite-import"):
        assert alike(previewed(rpc, path, passes)) == [hazard]
        assert alike(previewed(rpc, twin, passes)) == []


@pytest.mark.parametrize(
    ("mode", "with_it", "without", "text"),
    [
        (
            "keep-dtype",
            ["error"],
            [],
            "g (float[2] x) => (float[4] y) <int64[2] p = {1, 1}> { y = Pad(x, p) }",
        ),
        (
            "keep-dtype",
            [],
            ["warning"],
            "g (int64 i) => (int64 y) <int64 k = {5000000000}> { y = Add(i, k) }",
        ),
        ("ascend", [], ["warning"], PAIR + "<float k = {6}> { y = Clip(x, , k) }"),
        (
            "mindir",
            [],
            ["warning"],
            """g (float[1, 2, 2, 3] x) => (float[1, 3, 2, 2] y, float[1, 2, 2, 3] x) {
                y = Transpose<perm = [0, 3, 1, 2]>(x) }""",
        ),
        (
            "ascend",
            ["error"],
            [],
            PAIR
            + """<float s = {0.5}, int8 z = {0}, float[2] w = {1, 2}> {
                q = QuantizeLinear(w, s, z) d = DequantizeLinear(q, s, z) y = Add(x, d) }""",
        ),
    ],
)
def test_hazards_follow_the_mode(rpc, save, mode, with_it, without, text):
    path = save(parse(text))
    assert [hazard["severity"] for hazard in previewed(rpc, path, f"lite-import:{mode}")] == with_it
    assert [hazard["severity"] for hazard in previewed(rpc, path, "lite-import")] == without


def test_a_graph_with_no_node(rpc, save):
    path = save(parse("g (float[2] x) => (float[2] x) { }"))
    assert [hazard["severity"] for hazard in previewed(rpc, path, "lite-import")] == ["error"]


def test_a_sparse_initializer(rpc, save):
    model = parse(PAIR + "{ y = Add(x, k) }")
    values = onnx.helper.make_tensor("k", onnx.TensorProto.FLOAT, [1], [1])
    places = onnx.helper.make_tensor("places", onnx.TensorProto.INT64, [1], [0])
    model.graph.sparse_initializer.append(onnx.helper.make_sparse_tensor(values, places, [2]))
    [hazard] = hazards(rpc.call("model/check", path=save(model), target=TARGET)["diagnostics"])
    assert (hazard["severity"], hazard["rule"]) == ("error", "sparse-initializer")


def test_what_the_converter_never_adjusts_is_no_hazard(rpc, save):
    dead = PAIR + '{ unread = Einsum<equation = "i->">(x) y = Abs(x) }'
    bounds = """g (float[4] x) => (float[?] y) <int64[1] o = {1}, int64[1] far = {5000000000}> {
        y = Slice(x, o, far) }"""
    outer_bound = """g (float[4] x, bool c) => (float[?] y) <int64[1] o = {1}> {
        h = Relu(x) far = Constant<value = int64[1] {5000000000}>()
        [choice] y = If(c) <then_branch = yes () => (float[?] a) { a = Slice(h, o, far) },
                            else_branch = no () => (float[?] b) { b = Neg(h) }> }"""
    for text in (dead, bounds, outer_bound):
        assert previewed(rpc, save(parse(text)), "lite-import") == []


def test_a_target_of_ones_own_inherits_the_hazards(rpc, save, tmp_path):
    path = save(parse(PAIR + "<float k = {6}> { y = Clip(x, , k) }"))
    for extra, count in (("", 1), ('converter = "none"', 0)):
        target = tmp_path / f"board{count}.toml"
        target.write_text(f'extends = "{TARGET}"\n{extra}')
        assert len(hazards(rpc.call("model/check", path=path, target=str(target))["diagnostics"])) == count


def test_a_preview_under_the_target_counts_each_error_once(rpc, save):
    path = save(parse(PAIR + '{ h = Mish(x) y = Einsum<equation = "i->i">(h) }'))
    preview = rpc.call("pass/preview", path=path, passes=["lite-import"], target=TARGET)
    assert sorted(fault["code"] for fault in preview["introduced"]) == ["converter-hazard", "unsupported-op"]
    assert preview["errors"] == 2


@pytest.mark.parametrize("header", ["mindspore_lite/hazard_rules.h", "ascend/hazards.h"])
def test_each_hazard_in_cpp_is_explained(cli, header):
    names = re.findall(r'CodedRule \w+\{\s*"([\w-]+)"', (ROOT / "frontends/targets" / header).read_text())
    assert len(names) > 10
    for name in names:
        assert name in cli.run("explain", name).out
