import graph_defs
import pytest
import sketches
from equivalence import apply_and_verify
from harness import RpcError
from pass_examples import SETTING, load

LAYER_NORM, CLIP_BOXES = (SETTING.sub("", example.source) for example in load("fuse-scopes")[1][:2])
# As GE's pattern wants it: with no StopGradient, and with the default epsilon.
PLAIN_NORM = (
    LAYER_NORM.replace("norm/moments/StopGradient = StopGradient(norm/moments/mean)\n", "")
    .replace("norm/moments/StopGradient", "norm/moments/mean")
    .replace("0.001", "1e-7")
)


class Fused:
    def __init__(self, rpc, applied):
        self.applied = applied
        self.skips = " | ".join(skip["reason"] for skip in applied["skipped"])
        hazards = [fault for fault in applied["introduced"] if fault["code"] == "converter-hazard"]
        self.hazards = " | ".join(f"{fault['severity']}: {fault['message']}" for fault in hazards)
        self.node = lambda name: rpc.call("model/node", path=applied["output"], name=name)

    def ops(self):
        return [origin["op"] for origin in self.applied["origins"] if origin["op"] != "Identity"]


@pytest.fixture
def fuse(rpc, tmp_path):
    def fuse_sketch(sketch, passes="fuse-scopes", patterns=None):
        if patterns is not None:
            (tmp_path / "patterns.toml").write_text(patterns)
            passes += ":patterns=patterns.toml"
        return Fused(
            rpc, apply_and_verify(rpc, sketches.save(sketch, tmp_path), passes, tmp_path / "after.pbtxt")
        )

    return fuse_sketch


@pytest.mark.parametrize(
    "passes", ["fuse-scopes", "fuse-scopes:strict", "fuse-scopes,tf-to-ge", "tf-to-ge,fuse-scopes"]
)
def test_a_plain_layer_norm_has_no_hazard(fuse, passes):
    fused = fuse(PLAIN_NORM, passes)
    node = fused.node("norm")
    assert (node["op"], fused.hazards) == ("LayerNorm", "")
    assert [value["name"] for value in node["inputs"]] == ["x", "norm/gamma", "norm/beta"]
    assert [(value["dtype"], value["shape"]) for value in node["outputs"]] == [
        ("float32", [2, 4]),
        ("float32", [2, 1]),
        ("float32", [2, 1]),
    ]
    wanted = {"begin_norm_axis": 1, "begin_params_axis": -1, "epsilon": 1e-7}
    assert {key: node["attributes"][key] for key in wanted} == wanted


def test_tensorflows_own_layer_norm(rpc, shared, tmp_path):
    path = shared / "corpus" / "tensorflow" / "made_layer_norm.pbtxt"
    fused = Fused(rpc, apply_and_verify(rpc, path, "fuse-scopes", tmp_path / "after.pb"))
    attributes = fused.node("encoder/layer_0/output/LayerNorm")["attributes"]
    assert (attributes["begin_norm_axis"], attributes["epsilon"]) == (2, 1e-12)
    for quirk in ("StopGradient", "epsilon 1e-12", "mul_grad/Mul_1"):
        assert quirk in fused.hazards


def test_a_layer_norm_in_a_function(rpc, tf, tmp_path):
    @tf.function
    def normalize(x, gamma, beta):
        with tf.name_scope("norm"):
            with tf.name_scope("moments"):
                mean = tf.reduce_mean(x, [1, 2], keepdims=True, name="mean")
                variance = tf.reduce_mean(tf.squared_difference(x, mean), [1, 2], keepdims=True)
            return tf.nn.batch_normalization(x, mean, variance, beta, gamma, 1e-5)

    def make():
        normalize(*(tf.placeholder(tf.float32, shape) for shape in ([None, 3, 4], [3, 4], [3, 4])))

    path = graph_defs.write(graph_defs.build(tf, make), tmp_path / "before.pb")
    for passes, output in (("fuse-scopes", "after.pb"), ("fuse-scopes,tf-to-ge", "after.air")):
        fused = Fused(rpc, apply_and_verify(rpc, path, passes, tmp_path / output))
        attributes = fused.node("norm")["attributes"]
        assert [attributes[key] for key in ("begin_norm_axis", "begin_params_axis", "epsilon")] == [
            1,
            -2,
            1e-5,
        ]
        assert "spans 2 axes" in fused.hazards


def test_control_edges_go_to_the_fused_node(fuse):
    sketch = PLAIN_NORM.replace(
        "Rsqrt(norm/batchnorm/add)", "Rsqrt(norm/batchnorm/add, ^first, ^norm/moments/mean)"
    )
    fused = fuse(f"first = NoOp()\n{sketch}last = NoOp(^norm/batchnorm/sub, ^norm/moments/mean)")
    assert (fused.node("norm")["controlInputs"], fused.node("last")["controlInputs"]) == (["first"], ["norm"])


def test_a_fused_node_that_nothing_reads_stays(fuse):
    assert fuse(PLAIN_NORM.replace("y = Relu(norm/batchnorm/add_1)\n", "")).node("norm")["op"] == "LayerNorm"


@pytest.mark.parametrize(
    ("sketch", "hazard"),
    [
        (LAYER_NORM, "hold a StopGradient"),
        (PLAIN_NORM.replace("norm/", "while/norm/").replace("batchwhile/", "batch"), "has 'while' in it"),
        (
            PLAIN_NORM.replace("norm/", "resblock/").replace("batchresblock/", "batchnorm/"),
            "'resblock' in its name",
        ),
        (
            PLAIN_NORM.replace("norm/", "LayerNorm/").replace("batchLayerNorm/", "batchnorm/"),
            "mul_grad/Mul_1",
        ),
    ],
    ids=["stop-gradient", "while", "resblock", "inference"],
)
def test_what_ge_would_skip_is_fused_unless_strict(fuse, sketch, hazard):
    lenient = fuse(sketch)
    assert lenient.ops() == ["LayerNorm"]
    assert hazard in lenient.hazards
    strict = fuse(sketch, "fuse-scopes:strict")
    assert strict.applied["steps"] == []
    assert hazard in strict.hazards
    assert "is not made a LayerNorm" in strict.skips


@pytest.mark.parametrize(
    ("old", "new", "reason", "misleads_ge"),
    [
        ("Rsqrt(", "Sqrt(", "holds 0 Rsqrt where the pattern has 1", False),
        ("norm/moments/", "norm/stats/", "it has no scope 'moments' beside it", False),
        ("value=[1]", "value=[0]", "the axes [0], which are not the last ones", True),
        (
            "Sub(norm/beta, norm/batchnorm/mul_2)",
            "Sub(norm/batchnorm/mul_2, norm/beta)",
            "has no output",
            True,
        ),
        ("Mul(x, norm/batchnorm/mul)", "Mul(x, norm/batchnorm/Rsqrt)", "differs from LayerNorm", True),
        ("y = Relu(norm/batchnorm/add_1)", "y = Relu(norm/batchnorm/sub)", "Relu 'y' reads its Sub", True),
        ("add/y: float32[] = Const() value=[1e-7]", "add/y: float32[] = Placeholder()", "no input", True),
        (
            "Mul(x, norm/batchnorm/mul)",
            "Mul(x, norm/batchnorm/mul, ^late)\nlate = Neg(norm/moments/mean)",
            "cycle",
            True,
        ),
    ],
)
def test_a_near_miss_of_layer_norm_says_why(fuse, old, new, reason, misleads_ge):
    assert old in PLAIN_NORM
    fused = fuse(PLAIN_NORM.replace(old, new))
    assert fused.applied["steps"] == []
    assert reason in fused.skips
    assert (reason in fused.hazards) == misleads_ge


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("clip_boxes/", "generate_rpn_proposals/clip_boxes/", "has 'generate_rpn_proposals' in it"),
        ("fastrcnn_all_boxes", "clipped", "ends in 'clip_boxes/fastrcnn_all_boxes'"),
        ("value=[0.0]", "value=[1.0]", "differs from ClipBoxes at 'clip_boxes/zero'"),
    ],
)
def test_a_near_miss_of_clip_boxes_says_why(fuse, old, new, reason):
    fused = fuse(CLIP_BOXES.replace(old, new))
    assert fused.applied["steps"] == []
    assert reason in fused.skips
    assert reason in fused.hazards


def test_the_outermost_scope_names_the_node(fuse):
    assert fuse(CLIP_BOXES.replace("clip_boxes/", "head/clip_boxes/")).node("head")["op"] == "ClipBoxes"


def pattern(scopes='{ name = "block" }', rest=""):
    return f'[[pattern]]\nop = "Block"\nscopes = {scopes}\ninputs = ["neg:0"]\noutputs = ["neg"]\n{rest}\n'


def block(*lines):
    return "\n".join(["x: float32[2] = Placeholder()", *lines, "block/neg = Neg(x)", "y = Abs(block/neg)"])


@pytest.mark.parametrize(
    ("constant", "kind", "index", "value", "hazard"),
    [
        ("int32[2] = Const() value=[7, -8]", "int32", 1, -8, ""),
        ("int32[2] = Const() value=[7, -8], packed=True", "int32", 1, -8, ""),
        ("float32[2] = Const() value=[0.5, 1.5]", "float", 1, 1.5, ""),
        ("float32[2] = Const() value=[0.5, 1.5], packed=True", "float", 0, 0.5, ""),
        ("float16[] = Const() value=[0.25]", "half", 0, 0.25, ""),
        ("float16[2] = Const() value=[0.25, 2.0], packed=True", "half", 1, 2.0, "error: GE cannot read"),
        ("int32[3] = Const() value=[7]", "int32", 2, 7, "error: GE cannot read"),
        ("int64[] = Const() value=[7]", "int32", 0, 7, "error: GE cannot read"),
        ("int64[2] = Const() value=[7, 8], packed=True", "int32", 1, 8, "warning: GE would read p"),
    ],
)
def test_a_parameter_is_read_from_a_constant(fuse, constant, kind, index, value, hazard):
    parameter = f'parameters = [{{ name = "p", from = "c", type = "{kind}", index = {index} }}]'
    fused = fuse(block(f"block/c: {constant}"), patterns=pattern(rest=parameter))
    assert fused.node("block")["attributes"]["p"] == value
    assert fused.hazards.startswith(hazard) if hazard else fused.hazards == ""


def test_a_weight_and_a_fixed_parameter(fuse):
    parameters = (
        'parameters = [{ name = "w", from = "c", type = "weight" }, { name = "mode", value = "fast" }]'
    )
    fused = fuse(block("block/c: float32[3] = Const() value=[1.0, 2.0]"), patterns=pattern(rest=parameters))
    attributes = fused.node("block")["attributes"]
    assert (attributes["w"]["contents"], attributes["mode"]) == ([1.0, 2.0, 2.0], "fast")


LABEL = '[[pattern]]\nlabel = "gate"\nscopes = { name = "gate" }\n'
GATE = "block/gate_1/c: float32[] = Const() value=[1.0]"
CONSTANT = "block/c: float32[] = Const() value=[1.0]"


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("ops = { Const = 2, Abs = 0 }", None),
        ("ops = { Const = { count = 0, step = 2 } }", None),
        ("ops = { Abs = { count = 0, step = 2 } }", "holds 0 Abs where the pattern has 0 modulo 2"),
        ('attributes = [{ op = "Const", name = "_mark", value = 3 }]', None),
        (
            'attributes = [{ op = "Const", name = "_mark", value = 4 }]',
            "holds no Const with the pattern's '_mark'",
        ),
        ("holds = { gate = 1 }", None),
        ("holds = { gate = 2 }", "holds 1 scopes labelled 'gate' where the pattern has 2"),
        ('contains = "at"', None),
        ('contains = "cell"', "holds no scope with 'cell' in its name"),
    ],
)
def test_each_test_of_a_scope(fuse, test, reason):
    fused = fuse(
        block(GATE, f"{CONSTANT}, _mark=3"), patterns=LABEL + pattern(f'{{ name = "block", {test} }}')
    )
    assert fused.ops() == ([] if reason else ["Block"])
    assert fused.skips == (f"the scope 'block' is not made a Block: 'block' {reason}" if reason else "")


def test_a_node_without_the_attribute_ends_the_search_of_ge(fuse):
    scopes = '{ attributes = [{ op = "Const", name = "_mark", value = 3 }] }'
    marked = "block/d: float32[] = Const() value=[1.0], _mark=3"
    assert "ends GE's search" in fuse(block(CONSTANT, marked), patterns=pattern(scopes)).hazards
    assert fuse(block(marked, CONSTANT), patterns=pattern(scopes)).hazards == ""


def test_the_view_follows_a_change_to_the_patterns(rpc, tmp_path):
    path = sketches.save(block(), tmp_path)
    for name, fuses in (("block", True), ("another", False)):
        (tmp_path / "patterns.toml").write_text(pattern(f'{{ name = "{name}" }}'))
        view = rpc.call("model/view", path=path, passes=["fuse-scopes:patterns=patterns.toml"])
        assert any(box["title"] == "Block" for box in view["boxes"]) == fuses


def test_patterns_in_the_configuration(fuse, tmp_path):
    (tmp_path / "graphlens.toml").write_text(
        pattern().replace("[[pattern]]", "[[passes.fuse-scopes.pattern]]")
    )
    assert fuse(block()).ops() == ["Block"]


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        (pattern(rest="input = 1"), "patterns.toml:6"),
        (pattern("{ holds = { gate = 1 } }"), "an earlier pattern's label"),
        (pattern(rest='parameters = [{ name = "p", from = "c", type = "double" }]'), "a type of parameter"),
        ("[[pattern]\n", "patterns.toml:1"),
    ],
)
def test_a_faulty_pattern_is_named(fuse, patterns, message):
    with pytest.raises(RpcError, match=message):
        fuse(block(), patterns=patterns)


def test_a_missing_file_of_patterns_is_named(cli, tmp_path):
    outcome = cli.run("preview", sketches.save(block(), tmp_path), "fuse-scopes:patterns=absent.toml", code=2)
    assert "absent.toml" in outcome.err
