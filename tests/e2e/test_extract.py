"""`graphlens extract`."""

import numpy as np
import onnx
import pytest
from equivalence import assert_close, corpus, make_feeds, parse, run
from harness import RpcError

NET = """g (float[batch, 2] x, float[batch, 2] skip) => (float[batch, 2] y)
    <float[2] v = {1, 2}, float[2] w = {3, 4}, float[batch, 2] a> {
  [scale] a = Mul(x, v)
  [act] b = Relu(a)
  [shift] c = Add(b, w)
  [join] y = Add(c, skip)
}"""
ROW = np.array([[1, -1]], np.float32)


@pytest.fixture
def extract(rpc, save, tmp_path):
    """Gives the method's result and the written model, which must pass ONNX's checker."""

    def extract_part(text, **params):
        output = tmp_path / "part.onnx"
        result = rpc.call("model/extract", path=save(parse(text)), output=output, **params)
        onnx.checker.check_model(output, full_check=True)
        return result, onnx.load(output)

    return extract_part


def names(items):
    return [item.name for item in items]


def test_the_middle(extract):
    result, part = extract(NET, inputs=["a"], outputs=["c"])
    assert part == parse("""g (float[batch, 2] a) => (float[batch, 2] c) <float[2] w = {3, 4}> {
      [act] b = Relu(a)
      [shift] c = Add(b, w)
    }""")
    assert result["inputs"] == [{"name": "a", "dtype": "float32", "shape": ["batch", 2]}]
    assert (result["nodes"], result["addedInputs"], result["remaining"]) == (2, [], [])


def test_the_models_inputs_and_outputs_fill_in(extract):
    result, part = extract(NET, inputs=["c"])
    assert (names(part.graph.input), names(part.graph.output)) == (["c", "skip"], ["y"])
    assert result["addedInputs"] == ["skip"]


def test_a_weight_becomes_an_input(extract):
    _, part = extract(NET, inputs=["v"], outputs=["a"])
    assert (names(part.graph.input), names(part.graph.initializer)) == (["v", "x"], [])


def test_given_sizes_are_written(extract):
    result, _ = extract(NET, outputs=["b"], inputShapes={"x": [5, 2]})
    assert [port["shape"] for port in result["inputs"] + result["outputs"]] == [[5, 2], [5, 2]]


def test_a_cut_through_one_output_of_a_node(extract):
    text = (
        "g (float[1, 4] x) => (float[1, 2] y) { a, b = Split<axis = 1, num_outputs = 2>(x)  y = Sub(a, b) }"
    )
    _, part = extract(text, inputs=["a"])
    feeds = {"a": ROW, "x": np.array([[9, 9, 1, 1]], np.float32)}
    assert run(part.SerializeToString(), feeds)["y"].tolist() == [[0, -2]]


def test_what_branches_read_and_call_comes_along(extract):
    text = """<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
    g (bool c, float[1, 2] x) => (float[1, 2] z) {
      t = Relu(x)
      y = If(c) <
        then_branch = yes () => (float[1, 2] a) { a = local.used(t) },
        else_branch = no () => (float[1, 2] b) { b = Abs(t) }>
      z = local.unused(y)
    }
    <domain: "local", opset_import: ["" : 21]> used (a) => (b) { b = Neg(a) }
    <domain: "local", opset_import: ["" : 21]> unused (a) => (b) { b = Exp(a) }"""
    _, part = extract(text, outputs=["y"])
    assert names(part.functions) == ["used"]
    assert run(part.SerializeToString(), {"c": np.array(True), "x": ROW})["y"].tolist() == [[-1, 0]]


def test_an_old_models_weights_stay_listed(extract):
    text = """<ir_version: 3, opset_import: ["" : 8]>
    g (float[2] x, float[2] v = {1, 2}, float[2] w = {3, 4}) => (float[2] y)
      { a = Mul(x, v)  y = Add(a, w) }"""
    result, part = extract(text, inputs=["a"])
    assert (names(part.graph.input), names(part.graph.initializer)) == (["a", "w"], ["w"])
    assert result["addedInputs"] == []


@pytest.mark.parametrize(
    ("args", "code", "message"),
    [
        (["--outputs", "shift"], 1, "did you mean 'c'"),
        (["--inputs", "skp"], 1, "did you mean 'skip'"),
        ([], 2, "must name a value"),
    ],
)
def test_bad_names(cli, save, tmp_path, args, code, message):
    outcome = cli.run("extract", save(parse(NET)), *args, "-o", tmp_path / "part.onnx", code=code)
    assert message in outcome.err
    assert not (tmp_path / "part.onnx").exists()


def test_values_that_cannot_be_ports(extract):
    text = """<ir_version: 10, opset_import: ["" : 21, "vendor" : 1]>
    g (bool c, float[2] x) => (float[2] y) {
      t = vendor.Magic(x)
      y = If(c) <then_branch = yes () => (float[2] a) { a = Neg(t) }, else_branch = no ()
        => (float[2] b) { b = Abs(t) }>
    }"""
    with pytest.raises(RpcError, match="the type of 't' is not known"):
        extract(text, outputs=["t"])
    with pytest.raises(RpcError, match="only the main graph can be cut"):
        extract(text, outputs=["a"])


def test_the_command(cli, save, tmp_path):
    args = ["--inputs", "a,skip", "--outputs", "b,y", "-o", tmp_path / "part.onnx"]
    assert "Extracted 3 nodes." in cli.run("extract", save(parse(NET)), *args, code=0).out
    assert names(onnx.load(tmp_path / "part.onnx").graph.output) == ["b", "y"]


EXPORTS = [
    pytest.param(path, entry, id=path.stem) for path, entry in corpus() if path.parent.name == "exports"
]


@pytest.mark.parametrize(("path", "entry"), EXPORTS)
def test_two_halves_compute_what_the_whole_does(rpc, tmp_path, path, entry):
    nodes = onnx.load(path, load_external_data=False).graph.node
    ranked = (
        node.output[0]
        for node in nodes[len(nodes) // 2 :]
        if rpc.call("model/node", path=path, name=node.output[0])["outputs"][0]["shape"] is not None
    )
    cut = next(ranked)
    head, tail = tmp_path / "head.onnx", tmp_path / "tail.onnx"
    rpc.call("model/extract", path=path, outputs=[cut], output=head)
    rpc.call("model/extract", path=path, inputs=[cut], output=tail)

    feeds = make_feeds(path, **entry["runs_with"])
    expected = run(path, feeds)
    for part in (head, tail):
        onnx.checker.check_model(part, full_check=True)
        feeds |= run(part, {name: feeds[name] for name in names(onnx.load(part).graph.input)})
    assert_close({name: feeds[name] for name in expected}, expected, "output")
