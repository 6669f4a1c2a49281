"""`fix --target`: the search, what it says, and the rewrites of the whole model."""

import numpy as np
import onnx
import pytest
from equivalence import Original, parse, run
from limited_targets import fix_for, op_types, rule, target_file

OLD = "onnxruntime@1.15"
SHAPE_RANGE = rule("Shape", "start != 0 or end.given", "shape-range")
SIZE_OF = "g (float[3, n] x) => (int64[1] y) { [size] y = Shape<start = 1>(x) }"


def test_says_what_it_did(cli, save, tmp_path):
    model = save(parse("g (float[n, 3] x) => (float[n, 3] y) { t = Gelu(x)  y = Gelu(t) }"))
    said = cli.run("fix", model, "--target", OLD, "-o", tmp_path / "old.onnx", "--verify", code=0).out
    assert "Convert the model to opset 19" in said
    assert "Set the IR version to 9" in said
    written = onnx.load(tmp_path / "old.onnx")
    assert (written.ir_version, written.opset_import[0].version) == (9, 19)
    Original(model).assert_same_meaning(tmp_path / "old.onnx")


def test_leaves_alone_what_the_target_takes(rpc, save, tmp_path):
    model = save(parse(SIZE_OF))
    result = fix_for(rpc, model, "onnxruntime")
    assert (result["applied"], result["uncured"]) == ([], [])
    assert (tmp_path / "fixed.onnx").read_bytes() == model.read_bytes()


def test_rewrites_only_the_nodes_that_are_refused(rpc, save, tmp_path):
    model = save(
        parse("""g (float[2, 3] x, float[3] v) => (float[2, 3] y) {
          [whole] a = Reciprocal(x)  b = Reciprocal(v)  c = Reciprocal(b)  y = Add(a, c) }""")
    )
    result = fix_for(rpc, model, target_file(tmp_path, rule("Reciprocal", "X.rank == 1")))
    assert [(fix["op"], fix["count"], fix["rule"]) for fix in result["applied"]] == [
        ("Reciprocal", 2, "limit")
    ]
    assert op_types(result["output"]) == ["Reciprocal", "Div", "Div", "Add"]


def test_an_inexact_rewrite_is_refused_with_its_reason(cli, save, tmp_path):
    model = save(parse("g (int64[3] x) => (int64[1] y) { [best] y = ArgMax(x) }"))
    only_floats = target_file(tmp_path, rule("ArgMax", "inputs[0].dtype != 'float32'"))
    arguments = ("fix", model, "--target", only_floats, "-o", tmp_path / "out.onnx")
    said = cli.run(*arguments, code=1).out
    assert "Not cured" in said
    assert "float32 cannot hold every int64 of 'x'" in said
    assert (tmp_path / "out.onnx").read_bytes() == model.read_bytes()


def test_integer_arithmetic_never_runs_in_floats(rpc, save, tmp_path):
    model = save(parse("g (int8[3] x) => (int8[3] y) { y = Mul(x, x) }"))
    result = fix_for(rpc, model, target_file(tmp_path, rule("Mul", "A.dtype != 'float32'")))
    assert result["applied"] == []
    assert any("overflow differently from int8" in reason for reason in result["uncured"][0]["reasons"])


def test_a_refusal_is_not_traded_for_a_wrong_result(rpc, save, tmp_path):
    target = target_file(tmp_path, SHAPE_RANGE, rule("Slice", "True", "slices", effect="changes"))
    result = fix_for(rpc, save(parse(SIZE_OF)), target)
    assert result["applied"] == []
    [uncured] = result["uncured"]
    assert (uncured["rule"], uncured["node"]) == ("shape-range", "size")
    assert "Slice" in uncured["reasons"][0]


def test_a_rewrite_that_harms_another_node_is_undone(rpc, save, tmp_path):
    model = save(
        parse("""g (float[3] x) => (float[3] y, float[3] z) {
          [harmful] a = Neg(x)  y = Exp(a)  b = Neg(x)  z = Sin(b) }""")
    )
    target = target_file(
        tmp_path, rule("Neg", "True"), rule("Exp", "input.producer.op == 'Mul'", "after-mul")
    )
    result = fix_for(rpc, model, target)
    assert op_types(result["output"]) == ["Neg", "Exp", "Mul", "Sin"]
    assert [uncured["node"] for uncured in result["uncured"]] == ["harmful"]


def test_a_wrong_result_that_stays_fails_the_command(cli, save, tmp_path):
    model = save(parse("g (float[3] x) => (float[3] y) { y = Sin(x) }"))
    target = target_file(tmp_path, rule("Sin", "True", effect="changes"))
    result = cli.json("fix", model, "--target", target, "--dry-run", code=1)
    assert (result["errors"], len(result["uncured"]), result["output"]) == (0, 1, None)


def test_one_default_is_stated_and_another_left_out(rpc, save, tmp_path):
    model = save(
        parse("g (float[3] x, float[3] s) => (float[3] y) { y = LayerNormalization<epsilon = 1e-5>(x, s) }")
    )
    limits = (
        rule("LayerNormalization", "not axis.given"),
        rule("LayerNormalization", "epsilon.given", "epsilon"),
    )
    [node] = onnx.load(fix_for(rpc, model, target_file(tmp_path, *limits))["output"]).graph.node
    assert [attribute.name for attribute in node.attribute] == ["axis"]


def test_what_is_ignored_is_not_rewritten(rpc, save, tmp_path):
    (tmp_path / "graphlens.toml").write_text('format-version = 1\n[[ignore]]\nnode = "size"\n')
    result = fix_for(rpc, save(parse(SIZE_OF)), target_file(tmp_path, SHAPE_RANGE))
    assert (result["applied"], result["uncured"]) == ([], [])


def test_several_targets_must_all_take_it(rpc, save, tmp_path):
    model = save(parse("g (float[n, 3] x) => (float[n, 3] y) { y = HardSwish(x) }"))
    no_swish = target_file(tmp_path, rule("HardSwish", "True"), name="first")
    no_sigmoid = target_file(tmp_path, rule("HardSigmoid", "True"), name="second")
    result = fix_for(rpc, model, [no_swish, no_sigmoid, OLD])
    assert result["uncured"] == []
    assert not {"HardSwish", "HardSigmoid"} & set(op_types(result["output"]))
    assert onnx.load(result["output"]).opset_import[0].version == 19
    Original(model).assert_same_meaning(result["output"])


def test_within_subgraphs_and_functions(rpc, save, tmp_path):
    model = save(
        parse("""<ir_version: 10, opset_import: ["": 21, "local": 1]>
        g (bool c, float[n, 3] x) => (int64[1] y) {
          y = If(c) <then_branch = yes () => (int64[1] a) { a = local.f(x) },
                     else_branch = no () => (int64[1] b) { b = Shape<end = 1>(x) }> }
        <domain: "local", opset_import: ["": 21]> f (p) => (q) { q = Shape<start = -1>(p) }""")
    )
    result = fix_for(rpc, model, target_file(tmp_path, SHAPE_RANGE))
    assert [fix["count"] for fix in result["applied"]] == [2]
    assert len(onnx.load(result["output"]).functions) == 1
    for condition in (True, False):
        feeds = {"c": np.array(condition), "x": np.ones((5, 3), np.float32)}
        Original(model, feeds).assert_same_meaning(result["output"])


def test_a_function_is_inlined_where_its_calls_decide(rpc, save):
    model = save(
        parse("""<ir_version: 10, opset_import: ["": 21, "local": 1]>
        g (float[3] x) => (float[3] y) { y = local.f<how = "tanh">(x) }
        <domain: "local", opset_import: ["": 21]> f <how> (p) => (q) {
          q = Gelu<approximate: string = @how>(p) }""")
    )
    result = fix_for(rpc, model, OLD)
    assert result["applied"][0]["title"] == "Inline the model's functions"
    assert result["uncured"] == []
    Original(model).assert_same_meaning(result["output"])


def test_a_node_is_rewritten_so_that_the_opset_can_be_lowered(rpc, save):
    model = save(parse("g (bool[n, 2] x) => (bool[1, 2] y) <int64[1] a = {0}> { y = ReduceMax(x, a) }"))
    result = fix_for(rpc, model, OLD)
    assert result["uncured"] == []
    for rows, expected in (([[True, False], [False, False]], [[True, False]]), ([], [[False, False]])):
        assert run(result["output"], {"x": np.array(rows, bool).reshape(-1, 2)})["y"].tolist() == expected


def test_names_each_op_that_holds_the_opset_up(rpc, save):
    model = save(
        parse("""g (string[2] x) => (bool[2] y) {
          [join] t = StringConcat(x, x)  [match] y = RegexFullMatch<pattern = "a">(t) }""")
    )
    result = fix_for(rpc, model, OLD)
    [reasons] = [uncured["reasons"] for uncured in result["uncured"] if uncured["rule"] == "opset-version"]
    assert [reason.split(" cannot")[0] for reason in reasons] == [
        "StringConcat 'join'",
        "RegexFullMatch 'match'",
    ]
    assert onnx.load(result["output"]).opset_import[0].version == 21


def test_lowers_the_import_of_another_domain(rpc, save):
    model = save("""<ir_version: 8, opset_import: ["": 17, "ai.onnx.ml": 5]>
      g (float[3] x) => (float[3] y) { y = ai.onnx.ml.Binarizer(x) }""")
    result = fix_for(rpc, model, OLD)
    assert result["uncured"] == []
    assert [entry.version for entry in onnx.load(result["output"]).opset_import] == [17, 3]


def test_needs_an_output_unless_it_is_a_dry_run(cli, save):
    assert "--dry-run" in cli.run("fix", save(parse(SIZE_OF)), code=2).err


@pytest.mark.parametrize("name", ["bert", "lstm"])
def test_dynamo_exports(rpc, shared, tmp_path, name):
    model = shared / "corpus" / "exports" / f"{name}-dynamo.onnx"
    result = rpc.call("model/fix", path=model, target=[OLD, "mindspore-lite"], output=tmp_path / "fixed.onnx")
    assert (result["uncured"], result["errors"]) == ([], 0)
    Original(model).assert_same_meaning(result["output"])
