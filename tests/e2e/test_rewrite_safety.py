"""A rewrite keeps the result, or writes nothing."""

import json
import re

import numpy as np
import onnx
import pytest
from equivalence import SHARED, Original, make_feeds, parse, run
from onnx import helper

CASES = SHARED / "cases" / "rewrites"
SUM = "g (float[n] x) => (float[n] y) <float[2] w = {1, 2}> { [sum] y = Add(x, w) }"
# Each gives the difference of two sizes that bear one name.
NAMED_ALIKE = {
    "in a sequence": (
        """g (seq(float[n]) s) => (int64[1] y) <int64 i = {0}, int64 j = {1}> {
          a = SequenceAt(s, i)  b = SequenceAt(s, j)  p = Shape(a)  q = Shape(b)  y = Sub(q, p) }""",
        {"s": ["float32[2]", "float32[5]"]},
    ),
    "in an optional": (
        """g (float[n] a, optional(float[n]) o) => (int64[1] y) {
          b = OptionalGetElement(o)  p = Shape(a)  q = Shape(b)  y = Sub(q, p) }""",
        {"a": "float32[2]", "o": "float32[5]"},
    ),
    "with a default": (
        """g (float[n] a, float[n] b) => (int64[1] y) <float[2] b = {1, 2}> {
          p = Shape(a)  q = Shape(b)  y = Sub(q, p) }""",
        {"a": "float32[2]", "b": "float32[5]"},
    ),
    "like a made-up name": (
        """g (float["b[0]"] a, float[?] b) => (int64[1] y) { p = Shape(a)  q = Shape(b)  y = Sub(q, p) }""",
        {"a": "float32[2]", "b": "float32[5]"},
    ),
}


def array_of(text):
    if isinstance(text, list):
        return [array_of(item) for item in text]
    dtype, sizes = re.fullmatch(r"(\w+)\[(.*)\]", text).groups()
    shape = [int(size) for size in sizes.split(",") if size]
    return np.asarray(np.random.default_rng(0).uniform(1, 2, shape), dtype)


def assert_keeps_the_result(rpc, path, passes, feeds, output):
    """Returns whether anything was written."""
    result = rpc.call("pass/apply", path=path, passes=[passes], output=output)
    if result["output"] is None:
        assert not output.exists()
        return False
    Original(path, {name: array_of(text) for name, text in feeds.items()}).assert_same_meaning(output)
    return True


def test_the_cases(rpc, shared, tmp_path, subtests):
    cases = json.loads((CASES / "cases.json").read_text())
    assert cases
    for case in cases:
        with subtests.test(case["file"]):
            path, output = CASES / case["file"], tmp_path / case["file"]
            is_written = assert_keeps_the_result(rpc, path, case["passes"], case["feeds"], output)
            assert is_written or case["passes"].startswith("convert-opset")


@pytest.mark.parametrize("where", NAMED_ALIKE)
def test_sizes_of_one_name_may_differ(rpc, save, tmp_path, where):
    text, feeds = NAMED_ALIKE[where]
    assert assert_keeps_the_result(rpc, save(parse(text)), "simplify", feeds, tmp_path / "out.onnx")


def test_fixed_shapes_leave_a_model_that_loads(rpc, shared, tmp_path):
    path = shared / "corpus" / "onnx" / "silero_vad.onnx"
    passes = ["set-input-shapes:input=1,576:state=2,1,128"]
    rpc.call("pass/apply", path=path, passes=passes, output=tmp_path / "out.onnx")
    feeds = make_feeds(path, {"input": [1, 576], "state": [2, 1, 128]}) | {"sr": np.array(16000)}
    Original(path, feeds).assert_same_meaning(tmp_path / "out.onnx")


def test_a_result_with_a_new_error_is_not_written(cli, save, tmp_path):
    output = tmp_path / "out.onnx"
    out = cli.run("apply", save(parse(SUM)), "set-input-shapes:x=3", "-o", output, code=1).out
    assert "Nothing was written, as the result has a new error: Add 'sum'" in out
    assert not output.exists()


def test_a_later_imitation_of_a_converter_excuses_no_error(rpc, save, tmp_path):
    passes = ["set-input-shapes:x=3,lite-import"]
    result = rpc.call("pass/apply", path=save(parse(SUM)), passes=passes, output=tmp_path / "out.onnx")
    assert (result["output"], result["files"]) == (None, [])


def test_a_refusal_alone_writes_no_copy(cli, save, tmp_path):
    path = save(parse("g (float[2, 2] x) => (float[2, 2] y) { y = DFT(x) }"))
    out = cli.run("apply", path, "convert-opset:to=13", "-o", tmp_path / "out.onnx", code=1).out
    assert "Nothing was written, as convert-opset did not run" in out
    assert not (tmp_path / "out.onnx").exists()


def test_apply_writes_the_shapes_that_it_is_given(cli, save, tmp_path):
    path = save(parse("g (float[n] x, float[n] z) => (int64[1] y, float[n] w) { y = Shape(x)  w = Neg(z) }"))
    (tmp_path / "graphlens.toml").write_text("[input-shapes]\nz = [5]\n")
    result = cli.json("apply", path, "simplify", "--input-shape", "x=3", "-o", tmp_path / "out.onnx", code=0)
    assert [step["pass"] for step in result["steps"]] == ["set-input-shapes", "fold-constants"]
    inputs = onnx.load(tmp_path / "out.onnx").graph.input
    assert [helper.printable_type(value.type) for value in inputs] == ["FLOAT, 3", "FLOAT, n"]


@pytest.fixture
def trained():
    """Training reads `rate`, `alias` and `loss`, which no output needs, and updates `w`."""
    model = parse("""g (float[2] x) => (float[2] y)
      <float[2] w = {1, 1}, float[2] same = {1, 1}, float rate = {0.1}> {
      alias = Identity(x)  minus = Neg(w)  scaled = Mul(alias, minus)  y = Sub(scaled, same)
      square = Mul(y, y)  loss = Abs(square)  waste = Exp(x)
    }""")
    info = model.training_info.add()
    step = "step () => (float[2] next) { a = Mul(loss, rate)  b = Mul(a, alias)  next = Sub(w, b) }"
    info.algorithm.CopyFrom(onnx.parser.parse_graph(step))
    info.update_binding.add(key="w", value="next")
    return model


@pytest.mark.parametrize("command", [["fix"], ["apply", "simplify"]], ids=" ".join)
def test_what_training_uses_stays(cli, save, tmp_path, trained, command):
    cli.run(command[0], save(trained), *command[1:], "-o", tmp_path / "out.onnx", code=0)
    del trained.graph.node[-1]
    assert onnx.load(tmp_path / "out.onnx") == trained


def test_training_graphs_are_not_left_in_another_opset(rpc, save, trained):
    result = rpc.call("pass/preview", path=save(trained), passes=["convert-opset:to=13"])
    assert [skip["refused"] for skip in result["skipped"]] == [True]


def test_a_part_has_no_training_graphs(cli, save, tmp_path, trained):
    cli.run("extract", save(trained), "--outputs", "scaled", "-o", tmp_path / "out.onnx", code=0)
    assert not onnx.load(tmp_path / "out.onnx").training_info
    assert list(run(tmp_path / "out.onnx", {"x": np.ones(2, np.float32)})["scaled"]) == [-1, -1]


@pytest.mark.parametrize(
    ("op", "zero", "goes"),
    [("Add", 0.0, False), ("Add", -0.0, True), ("Sub", 0.0, True), ("Sub", -0.0, False)],
)
def test_the_sign_of_zero_is_kept(rpc, save, op, zero, goes):
    text = f"g (float[2] x) => (float[2] y) <float z = {{{zero}}}> {{ t = {op}(x, z)  y = Reciprocal(t) }}"
    assert bool(rpc.call("pass/preview", path=save(parse(text)), passes=["simplify"])["removed"]) == goes


def test_a_shape_on_which_runtimes_differ_is_not_folded(rpc, save, tmp_path):
    text = """g (float[4, 2] x) => (int64[?] y) <int64 first = {0}, int64 one = {1}> {
      rows = SplitToSequence<keepdims = 0>(x, one)  row = SequenceAt(rows, first)  y = Shape(row) }"""
    assert rpc.call("pass/preview", path=save(parse(text)), passes=["simplify"])["removed"] == []
