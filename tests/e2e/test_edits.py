"""The everyday edits, beyond their examples in tests/passes."""

import numpy as np
import onnx
import pytest
from equivalence import Original, apply_and_verify, assert_close, open_session, parse, run
from harness import RpcError
from onnx import numpy_helper
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument

PORTS = """g (float[n, 2] "in:0", float[m, 2] "a/b.c") => (float["n + m", 2] "out:0") {
  "0" = Neg("in:0")
  "out:0" = Concat<axis = 0>("0", "a/b.c")
}"""


def interface(path):
    graph = onnx.load(path).graph
    return [
        (port.name, port.type.tensor_type.shape.dim[0].dim_param) for port in (*graph.input, *graph.output)
    ]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("in:0=x:a/b.c=y:1", [("x", "n"), ("y:1", "m"), ("out:0", "n + m")]),
        ("in:0=a/b.c:a/b.c=in:0", [("a/b.c", "n"), ("in:0", "m"), ("out:0", "n + m")]),
        ("n=m:m=n", [("in:0", "m"), ("a/b.c", "n"), ("out:0", "m + n")]),
        ("n + m=total", [("in:0", "n"), ("a/b.c", "m"), ("out:0", "total")]),
        (r"n=rows:out\:0=é\, \=", [("in:0", "rows"), ("a/b.c", "m"), ("é, =", "rows + m")]),
    ],
)
def test_rename(cli, save, tmp_path, names, expected):
    path, output = save(parse(PORTS)), tmp_path / "out.onnx"
    cli.run("apply", path, f"rename:{names},sort", "-o", output, code=0)
    assert interface(output) == expected
    a, b = np.ones((1, 2), "f"), np.zeros((2, 2), "f")
    assert_close(
        run(output, {expected[0][0]: a, expected[1][0]: b}), {expected[2][0]: np.concatenate([-a, b])}, ""
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("rename:a/b.d=x", "did you mean 'a/b.c'"),
        ("rename:n", "OLD=NEW"),
        ("rename:n=", "OLD=NEW"),
        ("rename:n=a=b", "OLD=NEW"),
        ("rename:n=a:n=b", "two different names"),
        ("rename:n=rows:out:0=y", "may end in the name 'out:0' or '0'"),
        ("add-outputs:nothing", "no value or node is named 'nothing'"),
        ("narrow-inputs:x", "no input 'x'"),
    ],
)
def test_bad_names(rpc, save, call, message):
    with pytest.raises(RpcError, match=message):
        rpc.call("pass/preview", path=save(parse(PORTS)), passes=[call])


def test_an_input_with_a_configured_shape_is_renamed(cli, save, tmp_path):
    path = save(parse("g (int64[n] x) => (int64[n] y) { y = Neg(x) }"))
    (tmp_path / "graphlens.toml").write_text("[input-shapes]\nx = [5]\n")
    cli.run("apply", path, "rename:x=ids,narrow-inputs", "--verify", "-o", tmp_path / "out.onnx", code=0)
    assert interface(tmp_path / "out.onnx") == [("ids", "n"), ("y", "n")]


TIED = """g (int64[2] ids) => (float[2, ?] y, float[2, ?] z, float[2, ?] w) {
  h = Gather(table, ids)
  y = MatMul(h, head)
  z = MatMul(h, near_head)
  g = Gather(copy, ids)
  n = Gather(near_copy, ids)
  w = Add(g, n)
}"""


@pytest.mark.parametrize("shape", [(700, 400), (40, 40)])
@pytest.mark.parametrize("storage", ["always", "never"])
def test_merge_weights_compares_every_element(rpc, tmp_path, shape, storage):
    table = np.random.default_rng(0).normal(size=shape).astype("f")
    near = table.copy()
    near[-1, -2] += 1
    other = near.copy()
    other[-2, -1] += 1
    model = parse(TIED)
    weights = {"head": table.T, "table": table, "copy": table, "near_head": near.T, "near_copy": other}
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items())
    path, output = tmp_path / "tied.onnx", tmp_path / "out.onnx"
    onnx.save(model, path, save_as_external_data=storage == "never", location="tied.data")
    result = rpc.call("pass/apply", path=path, passes=["merge-weights"], output=output, externalData=storage)
    assert [each.name for each in onnx.load(output).graph.initializer] == ["table", "near_head", "near_copy"]
    assert len(result["files"]) == (2 if storage == "always" else 1)
    assert sum(file["bytes"] for file in result["files"]) < 3.5 * table.nbytes + 8192
    Original(path, {"ids": np.array([-1, -2])}).assert_same_meaning(output)


def test_merge_weights_joins_the_copies_in_two_branches(rpc, save, tmp_path):
    model = parse("""g (bool c, float[300] x) => (float[300] y) {
      y = If(c) <then_branch = t () => (float[300] a) { a = Add(x, w) },
                 else_branch = e () => (float[300] b) { b = Mul(x, w) }> }""")
    for branch in model.graph.node[0].attribute:
        branch.g.initializer.append(numpy_helper.from_array(np.arange(300, dtype="f"), "w"))
    path = save(model)
    result = apply_and_verify(rpc, path, "merge-weights", tmp_path / "out.onnx", original=Original(path))
    assert (result["before"]["weightBytes"], result["after"]["weightBytes"]) == (2400, 1200)


def test_a_model_that_runs_at_no_size_gets_no_shapes(cli, save, tmp_path):
    """onnxruntime loads it only while n is open."""
    path = save(
        parse("""g (float[n, 1] x) => (float[?, 2] y) <int64[4] row = {0, 0, 1, 0}> {
          longer = Pad(x, row)  y = Concat<axis = 1>(x, longer) }""")
    )
    shown = cli.run("apply", path, "set-input-shapes:x=2,1", "-o", tmp_path / "out.onnx", code=1).out
    assert "Nothing was written" in shown
    assert not (tmp_path / "out.onnx").exists()


@pytest.mark.parametrize("failing", ["then_branch", "else_branch"])
def test_a_branch_that_cannot_run_still_fails(rpc, save, tmp_path, failing):
    other = "else_branch" if failing == "then_branch" else "then_branch"
    path = save(
        parse(f"""g (bool[1] c, float[n] x) => (float[?] y) <float[2] w = {{1, 2}}> {{
          y = If(c) <{other} = any () => (float[n] a) {{ a = Neg(x) }},
                     {failing} = pair () => (float[2] b) {{ b = Add(x, w) }}> }}""")
    )
    feeds = {"c": np.array([other == "then_branch"]), "x": np.ones(3, "f")}
    apply_and_verify(rpc, path, "set-input-shapes:x=3", tmp_path / "out.onnx", original=Original(path, feeds))
    with pytest.raises(InvalidArgument, match=f"{failing}_cannot_run"):
        open_session(tmp_path / "out.onnx").run(None, feeds | {"c": ~feeds["c"]})
