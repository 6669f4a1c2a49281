"""`graphlens fix`: each safe fix, each offered one, and how they work together."""

import json

import numpy as np
import onnx
import pytest
from equivalence import Original, parse, run

X = {"x": np.array([1, -2], np.float32)}


@pytest.fixture
def fix(rpc, save, tmp_path):
    """Fixes a model. Gives the method's result and the written model, whose faults that result must list."""

    def fix_model(model, **params):
        output = tmp_path / "fixed.onnx"
        path = save(parse(model) if isinstance(model, str) else model)
        result = rpc.call("model/fix", path=path, output=output, force=True, **params)
        assert result["remaining"] == rpc.call("model/check", path=output)["diagnostics"]
        return result, onnx.load(output)

    return fix_model


def applied(result):
    return [(done["code"], done["safe"]) for done in result["applied"]]


def remaining(result):
    return [fault["code"] for fault in result["remaining"]]


def assert_computes(model, expected, feeds=X):
    onnx.checker.check_model(model, full_check=True)
    np.testing.assert_array_equal(run(model.SerializeToString(), feeds)["y"], expected)


SAFE = {
    "unsorted nodes": (
        "g (float[2] x) => (float[2] y) { y = Neg(t)  t = Relu(x) }",
        ["unsorted-nodes"],
        "g (float[2] x) => (float[2] y) { t = Relu(x)  y = Neg(t) }",
    ),
    "an identical duplicate initializer": (
        "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}, float[2] w = {1, 2}> { y = Add(x, w) }",
        ["duplicate-initializer"],
        "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { y = Add(x, w) }",
    ),
    "a stale shape": (
        "g (float[2] x) => (float[2] y) <float[3] t, float[2] u> { t = Relu(x)  u = Abs(t)  y = Neg(u) }",
        ["shape-mismatch"],
        "g (float[2] x) => (float[2] y) <float[2] u> { t = Relu(x)  u = Abs(t)  y = Neg(u) }",
    ),
    "stale shapes in a row": (
        "g (float[2] x) => (float[2] y) <float[3] t, float[3] u> { t = Relu(x)  u = Abs(t)  y = Neg(u) }",
        ["shape-mismatch"] * 2,
        "g (float[2] x) => (float[2] y) { t = Relu(x)  u = Abs(t)  y = Neg(u) }",
    ),
    "a stale dtype": (
        "g (float[2] x) => (float[2] y) <int64[2] t> { t = Relu(x)  y = Neg(t) }",
        ["type-mismatch"],
        "g (float[2] x) => (float[2] y) { t = Relu(x)  y = Neg(t) }",
    ),
    "a stale shape of a weight": (
        "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}, float[3] w> { y = Add(x, w) }",
        ["shape-mismatch"],
        "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { y = Add(x, w) }",
    ),
    "duplicate node names": (
        "g (float[2] x) => (float[2] y) { [n] t = Relu(x)  [n] u = Abs(t)  [n_1] y = Neg(u) }",
        ["duplicate-node-name"],
        "g (float[2] x) => (float[2] y) { [n] t = Relu(x)  [n_2] u = Abs(t)  [n_1] y = Neg(u) }",
    ),
    "dead nodes, with the weight that only they read": (
        "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { a = Mul(x, w)  b = Exp(a)  y = Neg(x) }",
        ["dead-node"] * 2,
        "g (float[2] x) => (float[2] y) { y = Neg(x) }",
    ),
    "an unused initializer": (
        "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { y = Neg(x) }",
        ["unused-initializer"],
        "g (float[2] x) => (float[2] y) { y = Neg(x) }",
    ),
}


@pytest.mark.parametrize(("before", "codes", "after"), SAFE.values(), ids=SAFE)
def test_safe_fix(fix, before, codes, after):
    result, model = fix(before)
    assert applied(result) == [(code, True) for code in codes]
    assert model == parse(after)
    assert remaining(result) == []
    onnx.checker.check_model(model, full_check=True)


OFFERED = {
    "the suggested name": (
        "g (float[2] x) => (float[2] y) <float[2] bias = {1, 2}> { y = Add(x, bais) }",
        "unresolved-input",
        [2, 0],
    ),
    "the suggested name of a node's output": (
        "g (float[2] x) => (float[2] y) { hidden = Relu(x)  y = Add(x, hiden) }",
        "unresolved-input",
        [2, -2],
    ),
    "a Cast": (
        "g (float[2] x) => (float[2] y) <int64[2] w = {1, 2}> { y = Add(x, w) }",
        "type-mismatch",
        [2, 0],
    ),
    "a missing import": (
        '<ir_version: 10, opset_import: ["" : 21]> g (float[2] x) => (float[2] y)'
        " { y = ai.onnx.ml.Binarizer(x) }",
        "missing-opset",
        [1, 0],
    ),
    "a function's missing import": (
        '<ir_version: 10, opset_import: ["" : 21, "local" : 1]> g (float[2] x) => (float[2] y)'
        " { y = local.f(x) }"
        '<domain: "local", opset_import: ["" : 21]> f (a) => (b) { b = ai.onnx.ml.Binarizer(a) }',
        "missing-opset",
        [1, 0],
    ),
    "a duplicate initializer with other data": (
        "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}, float[2] w = {3, 4}> { y = Add(x, w) }",
        "duplicate-initializer",
        [2, 0],
    ),
    "an output's wrong shape": ("g (float[2] x) => (float[3] y) { y = Neg(x) }", "shape-mismatch", [-1, 2]),
}


@pytest.mark.parametrize(("text", "code", "expected"), OFFERED.values(), ids=OFFERED)
def test_offered_fix_is_applied_only_when_asked(fix, text, code, expected):
    result, model = fix(text)
    assert (result["applied"], result["errors"]) == ([], 1)
    assert model == parse(text)

    result, model = fix(text, unsafe=True)
    assert applied(result) == [(code, False)]
    assert result["errors"] == 0
    assert_computes(model, expected)


def test_all_safe_fixes_at_once_and_in_a_branch(fix):
    result, model = fix("""g (bool c, float[2] x) => (float[2] y)
        <float[2] w = {1, 2}, float[2] w = {1, 2}, float[1] spare = {0}, float[7] t> {
      [n] y = If(c) <
        then_branch = yes () => (float[2] b) { b = Neg(a)  a = Add(t, w)  unread = Exp(only_for_dead) },
        else_branch = no () => (float[2] d) { d = Abs(x) }>
      [n] t = Relu(x)
      only_for_dead = Tanh(x)
    }""")
    assert remaining(result) == []
    assert [node.op_type for node in model.graph.node] == ["Relu", "If"]
    assert_computes(model, [-2, -2], X | {"c": np.array(True)})


def test_a_guess_does_not_cut_off_what_the_name_meant(fix):
    """As after a conversion to float16 that renamed the outputs of a merged decoder's If."""
    text = """g (bool c, float[2] x) => (float[2] y) {
      graph_input_cast_0 = Cast<to = 10>(x)
      logits = If(c) <
        then_branch = yes () => (float16[2] a) { a = Neg(graph_input_cast_0) },
        else_branch = no () => (float16[2] b) { b = Abs(graph_input_cast_0) }>
      y = Cast<to = 1>(graph_output_cast_0)
    }"""
    result, model = fix(text, unsafe=True)
    assert (applied(result), model) == ([], parse(text))
    assert result["remaining"][-1]["fixes"][0]["title"] == "Read 'graph_input_cast_0'"


def test_a_fix_that_adds_errors_is_undone_and_the_others_stay(fix):
    result, model = fix(
        """g (float[2] x) => (float[2] y, float[2] z) <int64[3] scale = {1, 2, 3}, float[2] bias = {1, 2}> {
          t = Neg(scael)  a = Add(x, t)  b = Mul(x, t)  y = Max(a, b)
          z = Add(x, bais)
        }""",
        unsafe=True,
    )
    assert [done["title"] for done in result["applied"]] == ["Read 'bias'"]
    assert (result["errors"], model.graph.node[0].input) == (1, ["scael"])


def test_a_safe_fix_that_adds_errors_is_undone(fix):
    text = """g (float[2] x) => (float[2] y) <float[3] w = {1, 2, 3}, float[3] t> {
      t = Relu(x)  a = Add(t, w)  b = Mul(t, w)  y = Max(a, b) }"""
    result, model = fix(text)
    assert (applied(result), model) == ([], parse(text))
    assert result["remaining"][0]["fixes"][0]["safe"]


def test_a_fault_that_is_ignored_is_not_fixed(fix, tmp_path):
    (tmp_path / "graphlens.toml").write_text('[[ignore]]\ncode = "dead-node"\nnode = "probe"\n')
    _, model = fix(
        "g (float[2] x) => (float[2] y) { a = Exp(x)  [probe] b = Abs(a)  c = Tanh(x)  y = Neg(x) }"
    )
    assert [node.op_type for node in model.graph.node] == ["Exp", "Abs", "Neg"]


def test_sizes_that_are_only_tried_make_no_stated_shape_stale(fix):
    text = "g (float[2] x) => (float[2] y) <float[2] t> { t = Relu(x)  y = Neg(t) }"
    assert fix(text, inputShapes={"x": [3]})[1] == parse(text)


def test_what_has_no_fix_remains(cli, save, tmp_path):
    path = save(parse("g (float[2] x) => (float[2] y) { [n] t = Add(x, y)  [n] y = Relu(t) }"))
    outcome = cli.run("fix", path, "-o", tmp_path / "out.onnx", code=1)
    fixed, _, rest = outcome.out.partition("Remaining")
    assert "Give the node a name of its own" in fixed
    assert "cycle" in rest
    assert [node.name for node in onnx.load(tmp_path / "out.onnx").graph.node] == ["n", "n_1"]


def test_the_command_points_to_the_offered_fixes(cli, save, tmp_path):
    path = save(parse(OFFERED["a Cast"][0]))
    assert "--unsafe would apply" in cli.run("fix", path, "-o", tmp_path / "out.onnx", code=1).out
    assert (
        "Cast 'w' to float32 (unsafe)" in cli.run("fix", path, "--unsafe", "-o", path, "--force", code=0).out
    )
    cli.run("check", path, code=0)


def test_the_offered_cast_keeps_fractions(rpc, save):
    model = parse("g (int64[2] k, float[2] x) => (float[2] y) { y = Add(k, x) }")
    (fault,) = rpc.call("model/check", path=save(model))["diagnostics"]
    assert [fix["title"] for fix in fault["fixes"]] == ["Cast 'k' to float32"]


def test_fixing_the_cases_brings_in_no_error_and_leaves_no_safe_fix(rpc, shared, tmp_path, subtests):
    folder = shared / "cases" / "onnx"
    fixed = 0
    for case in json.loads((folder / "cases.json").read_text()):
        path, output = folder / case["file"], tmp_path / case["case"] / "fixed.onnx"
        before = rpc.call("model/check", path=path)["diagnostics"]
        if not any(fault["fixes"] for fault in before):
            continue
        fixed += 1
        with subtests.test(case["case"]):
            result = rpc.call("model/fix", path=path, output=output)
            assert result["errors"] <= sum(fault["severity"] == "error" for fault in before)
            assert not any(offer["safe"] for fault in result["remaining"] for offer in fault["fixes"])
            assert rpc.call("model/fix", path=path, output=output, force=True, unsafe=True)["applied"]
    assert fixed >= 5


def test_a_fix_keeps_the_meaning_of_an_unsorted_model(rpc, save, tmp_path):
    path = save(parse("g (float[2] x) => (float[2] y) { y = Sub(t, u)  u = Exp(t)  t = Relu(x) }"))
    rpc.call("model/fix", path=path, output=tmp_path / "out.onnx")
    Original(path).assert_same_meaning(tmp_path / "out.onnx")
