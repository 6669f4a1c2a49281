"""MindSpore Lite's import. Each step's examples are in tests/passes."""

import numpy as np
import onnx
import pytest
from equivalence import apply_and_verify, assert_close, corpus, make_feeds, new_errors, parse, run
from lite_runtime import OWN, TWIN, Imported, Runtime, nodes_within, subgraphs_of
from onnx import helper

VALID = [pytest.param(path, entry, id=path.stem) for path, entry in corpus() if entry["valid"]]
FORETOLD = ("unsupported-op", "converter-hazard")


def foretold(diagnostics):
    return sorted((d["code"], d["nodeId"] or "", d["message"]) for d in diagnostics if d["code"] in FORETOLD)


def errors_in(rpc, path, **params):
    return [
        d for d in rpc.call("model/check", path=path, **params)["diagnostics"] if d["severity"] == "error"
    ]


@pytest.mark.parametrize(("path", "entry"), VALID)
def test_the_corpus_is_imported(rpc, tmp_path, path, entry):
    output = tmp_path / "imported.onnx"
    applied = apply_and_verify(rpc, path, "lite-import", output)
    checked = rpc.call("model/check", path=path, target="mindspore-lite")["diagnostics"]
    assert foretold(applied["introduced"]) == foretold(checked)
    assert not any(skip["refused"] for skip in applied["skipped"])
    assert len(errors_in(rpc, output)) <= len(errors_in(rpc, path))
    assert (
        new_errors(
            rpc.call("pass/preview", path=path, passes=["lite-import:keep-dtype:mindir:ascend"], brief=True)
        )
        == []
    )
    if entry["runs_with"] and "QuantizeLinear" not in str(rpc.call("model/info", path=path)["ops"]):
        Imported(path, make_feeds(path, **entry["runs_with"])).assert_same_meaning(output)


def test_a_subgraphs_statement_of_an_outer_value_is_narrowed(rpc, tmp_path):
    model = parse("""g (bool c) => (int64[1] y) <int64[1] w = {3}> {
      y = If(c) <then_branch = a () => (int64[1] p) <int64[1] w> { p = Neg(w) },
                 else_branch = b () => (int64[1] q) { q = Abs(w) }>
    }""")
    path, output = tmp_path / "stated.onnx", tmp_path / "narrowed.onnx"
    onnx.save(model, path)
    rpc.call("pass/apply", path=path, passes=["lite-inputs"], output=output)
    (stated,) = onnx.load(output).graph.node[-1].attribute[0].g.value_info
    assert stated.type.tensor_type.elem_type == onnx.TensorProto.INT32


def test_the_steps_and_which_are_lossy(rpc):
    passes = {entry["name"]: entry for entry in rpc.call("pass/list")["passes"]}
    steps = passes["lite-import"]["steps"]
    adjusters = "megatron inputs dtypes pad concat nonzero einsum quantize-linear deform-conv custom-op"
    assert steps[1:4] == ["explicit-captures", "loop-to-while", "lite-quant-params"]
    assert steps[4:] == [f"lite-{name}" for name in adjusters.split()] + ["lite-nhwc"]
    lossy = [name for name in ["lite-import", *steps] if passes[name]["lossy"]]
    assert lossy == ["lite-import", "lite-inputs", "lite-dtypes", "lite-quantize-linear"]


# Each trip adds to the sum what an If makes of two captures, and the loop stops once that passes the limit.
NESTED = """
g (float[2] x, int64 trips, bool start, float most) => (float[2] sum, float[?, 2] sums, int64[?] numbers)
<float[2] w = {1, 2}, int64 two = {2}> {
  h = Abs(x)
  limit = Identity(most)
  [outer] sum, sums, numbers = Loop(trips, start, x) <body = step (int64 i, bool c, float[2] v)
      => (bool more, float[2] next, float[2] row, int64 number) {
    parity = Mod(i, two)
    odd = Cast<to = 9>(parity)
    [choose] term = If(odd) <
      then_branch = yes () => (float[2] a) {
        [inner] a = Loop(two, c, h) <body = twice (int64 j, bool d, float[2] u) => (bool e, float[2] grown) {
          e = Identity(d)
          grown = Add(u, w)
        }>
      },
      else_branch = no () => (float[2] b) { b = Mul(h, w) }>
    next = Add(v, term)
    row = Identity(next)
    number = Identity(i)
    top = ReduceMax<keepdims = 0>(next)
    more = Less(top, limit)
  }>
}"""


@pytest.mark.parametrize("passes", ["loop-to-while", "explicit-captures,loop-to-while", "lite-import"])
@pytest.mark.parametrize(
    ("trips", "start", "most", "taken"),
    [(5, True, 1e9, 5), (50, True, 12, 3), (0, True, 1e9, 0), (5, False, 1e9, 0)],
    ids=["all trips", "an early exit", "zero trips", "false from the start"],
)
def test_the_condition_and_the_body_give_the_loops_outputs(
    rpc, save, tmp_path, passes, trips, start, most, taken
):
    path, output = save(parse(NESTED)), tmp_path / "while.onnx"
    feeds = {
        "x": np.float32([1, -2]),
        "trips": np.array(trips),
        "start": np.array(start),
        "most": np.array(most, np.float32),
    }
    original = Imported(path, feeds)
    assert original.outputs["numbers"].tolist() == list(range(taken))
    apply_and_verify(rpc, path, passes, output, original=original)

    ops = rpc.call("model/info", path=output)["ops"]
    assert [op for op in ops if "Loop" in op] == []
    [loop] = [node for node in onnx.load(output).graph.node if node.op_type == "While"]
    assert {node.domain for node in helper.get_node_attr_value(loop, "cond").node} == {""}


def test_no_subgraph_is_left_with_a_capture(rpc, save, tmp_path):
    output = tmp_path / "closed.onnx"
    apply_and_verify(rpc, save(parse(NESTED)), "explicit-captures", output)
    graphs = [graph for node in nodes_within(onnx.load(output).graph) for graph in subgraphs_of(node)]
    assert len(graphs) == 4
    for graph in graphs:
        own = {value.name for value in (*graph.input, *graph.initializer)}
        own |= {name for node in graph.node for name in node.output}
        assert {name for node in graph.node for name in node.input} <= own


def test_the_result_is_checked_queried_and_drawn(cli, rpc, save, tmp_path):
    output = tmp_path / "imported.onnx"
    rpc.call("pass/apply", path=save(parse(NESTED)), passes=["lite-import"], output=output)
    found = rpc.call("model/check", path=output, target="mindspore-lite")["diagnostics"]
    assert [fault["rule"] for fault in found] == ["mod-sign"]
    stacked = rpc.call("model/node", path=output, name="numbers")
    assert (stacked["domain"], stacked["op"]) == (OWN, "TensorListStack")
    assert (stacked["outputs"][0]["dtype"], len(stacked["outputs"][0]["shape"])) == ("int32", 1)
    cli.run("view", output, "-o", tmp_path / "graph.svg")
    assert "While" in (tmp_path / "graph.svg").read_text()


@pytest.mark.parametrize(
    ("code", "nodes"),
    [
        ("shape-mismatch", f"y = {OWN}.MatMulFusion<transpose_b = 1>(x, w)"),
        ("shape-mismatch", f'y = {TWIN}.Conv<format = "NHWC">(x, w)'),
        ("type-mismatch", f"y = {TWIN}.Reshape(x, w)"),
        ("arity", f"y = {OWN}.StridedSlice(x)"),
        ("invalid-attribute", f'y = {TWIN}.Relu<format = "HWCN">(x)'),
        (
            "subgraph-signature",
            f"""y = {OWN}.While(x) <cond = c () => (bool t) {{ t = Constant<value = bool {{1}}>() }},
                body = b (float[2, 3] v) => (float[2, 3] u) {{ u = Neg(v) }}>""",
        ),
    ],
)
def test_our_ops_are_held_to_their_schemas(rpc, save, code, nodes):
    header = f'<ir_version: 10, opset_import: ["" : 21, "{OWN}" : 1, "{TWIN}" : 21]>'
    path = save(f"{header} g (float[2, 3] x, float[3, 4] w) => (float[?, ?] y) {{ {nodes} }}")
    assert [fault["code"] for fault in errors_in(rpc, path)] == [code]


def test_an_annotation_wins_over_a_named_tensor(rpc, save, tmp_path):
    model = parse(
        "g (float[2] x) => (float[2] y) <float scale_x = {9}, float s = {0.5}, int64 z = {3}> { y = Abs(x) }"
    )
    annotation = model.graph.quantization_annotation.add(tensor_name="x")
    annotation.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="s")
    annotation.quant_parameter_tensor_names.add(key="ZERO_POINT_TENSOR", value="z")
    path, output = save(model), tmp_path / "gathered.onnx"
    apply_and_verify(rpc, path, "lite-quant-params", output, original=Imported(path))
    attributes = rpc.call("model/node", path=output, name="y")["attributes"]
    assert attributes == {"__input0_scale": [0.5], "__input0_zero_point": [3]}


def soft(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


@pytest.mark.parametrize(
    ("graph", "meaning"),
    [
        (
            """(float[2, 3] x) => (float[2, 3] y) <bool[3] m = {0, 1, 0}> {
                y = v.ScaledMaskedSoftmax<scale = 0.5>(x, m) }""",
            lambda x: soft(np.where([0, 1, 0], np.float32(-10000), x / 2)),
        ),
        (
            """(float[2, 3] x) => (float[2, 2] y) {
                y = v.LinearWithGradAccumulationAndAsyncCommunication(x, x) }""",
            lambda x: x @ x.T,
        ),
        (
            "(float[2, 3] x) => (float[3, 2] y) <int64[2] p = {1, 0}> { y = v.rot90<axis = [1]>(x, p) }",
            np.rot90,
        ),
    ],
    ids=["softmax", "linear", "rot90"],
)
def test_vendors_ops_keep_their_meaning(rpc, save, tmp_path, graph, meaning):
    path, output = (
        save(f'<ir_version: 10, opset_import: ["" : 21, "v" : 1]> g {graph}'),
        tmp_path / "imported.onnx",
    )
    apply_and_verify(rpc, path, "lite-import", output)
    feeds = make_feeds(path)
    assert_close(Runtime(output).run(feeds)["y"], meaning(feeds["x"]), "y")


def test_a_deformable_convolution_keeps_its_meaning(rpc, save, tmp_path):
    text = """<ir_version: 10, opset_import: ["" : 21, "mmcv" : 1]>
        g (float[2, 2, 4, 4] x, float[2, 4, 4, 3] offset, float[2, 2, 4, 3] mask) => (float[2, 1, 4, 3] y)
        <float[1, 2, 1, 2] w = {1, 2, 3, 4}, float[1] b = {5}> { y = %s }"""
    attributes = "stride = [1, 1], padding = [0, 0], dilation = [1, 1], groups = 1, deform_groups = 1"
    path = save(text % f"mmcv.MMCVModulatedDeformConv2d<{attributes}>(x, offset, mask, w, b)")
    standard, output = (
        save(text % "DeformConv(x, w, offset, b, mask)", "standard.onnx"),
        tmp_path / "imported.onnx",
    )
    apply_and_verify(rpc, path, "lite-import", output)
    assert_close(Imported(standard).results_of(output), run(standard, make_feeds(standard)), "output")
