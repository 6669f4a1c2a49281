"""`passes`, `preview` and `apply`: naming passes, and what the results tell."""

import numpy as np
import onnx
import pytest
from equivalence import parse
from onnx import numpy_helper
from samples import chain

NET = """g (float[batch, 2] x) => (float[batch, 2] y) <float[2, 2] w = {1, 2, 3, 4}, float[2] b = {5, 6}> {
  [copy] t = Identity(x)
  [unread] u = Exp(t)
  [product] p = MatMul(t, w)
  [sum] y = Add(p, b)
}"""
CYCLE = "g (float[2] x) => (float[2] y) { c = Identity(x)  [a] t = Add(c, y)  [b] y = Relu(t) }"


@pytest.fixture
def net(save):
    return save(parse(NET))


def names(nodes):
    return [node["name"] for node in nodes]


def test_the_list_has_the_promised_passes(cli):
    listed = {entry["name"]: entry for entry in cli.json("passes")["passes"]}
    promised = """sort eliminate-dead eliminate-identity eliminate-common set-input-shapes fold-constants
        fuse-conv-batchnorm fuse-matmul-add fuse-layernorm fuse-gelu cancel-transposes inline-functions
        convert-opset nhwc simplify"""
    assert set(promised.split()) <= set(listed)
    assert set(listed["simplify"]["steps"]) < set(listed)
    assert ":max-result-bytes=1048576" in cli.run("passes", code=0).out


def test_the_list_counts_places(cli, net):
    listed = {entry["name"]: entry for entry in cli.json("passes", net)["passes"]}
    assert {name: entry["places"] for name, entry in listed.items() if entry["places"] != 0} == {
        "eliminate-dead": 1,
        "eliminate-identity": 1,
        "fuse-matmul-add": 1,
        "simplify": 3,
        "convert-opset": None,
        "set-ir-version": None,
        "to-float16": None,
    }
    assert "'to' is needed" in listed["convert-opset"]["reason"]


def test_each_step_has_its_own_change_and_each_new_node_its_origin(cli, net, tmp_path):
    result = cli.json("preview", net, "eliminate-dead,sort,eliminate-identity,fuse-matmul-add", code=0)
    assert [(step["pass"], names(step["removed"])) for step in result["steps"]] == [
        ("eliminate-dead", ["unread"]),
        ("eliminate-identity", ["copy"]),
        ("fuse-matmul-add", ["product", "sum"]),
    ]
    assert names(result["removed"]) == ["copy", "unread", "product", "sum"]
    assert [(node["op"], names(node["from"])) for node in result["origins"]] == [("Gemm", ["sum", "product"])]
    assert [(fault["code"], fault["node"]) for fault in result["resolved"]] == [("dead-node", "unread")]
    assert list(tmp_path.iterdir()) == [net]


def test_the_preview_as_text(cli, net):
    out = cli.run("preview", net, "simplify", code=0).out
    assert "fuse-matmul-add: 1 place, leaving 1 node" in out
    assert "Gemm 'sum' from Add 'sum', MatMul 'product'" in out
    assert any(line.startswith("+") and "Gemm(x, w, b)" in line for line in out.splitlines())
    assert cli.run("preview", net, "sort", code=0).out == "No change.\n"


def test_each_step_as_text(cli, net):
    first, second = cli.run("preview", net, "simplify", "--steps", code=0).out.split("fuse-matmul-add:")
    assert "Identity(x)" in first
    assert "Gemm" not in first
    assert "Identity(x)" not in second
    assert "Gemm(x, w, b)" in second


def test_a_brief_result_counts_what_it_leaves_out(cli, rpc, save):
    model = chain(40)
    for node in model.graph.node:
        node.op_type = "Identity"
        model.graph.output.add().CopyFrom(model.graph.output[0])
        model.graph.output[-1].name = node.output[0]
    del model.graph.output[0]
    request = {"path": save(model), "passes": ["eliminate-identity", "convert-opset:to=7"]}
    full, brief = (rpc.call("pass/preview", brief=brief, **request) for brief in (False, True))
    assert (len(full["skipped"]), brief["totals"]["skipped"]) == (40, 40)
    assert (brief["skipped"], brief["text"]) == (full["skipped"][:30], full["text"])
    assert "40 nodes were left" in cli.run("preview", request["path"], "eliminate-identity", code=0).out


def test_a_huge_preview_is_cut_short_and_still_counts_all(cli, rpc, save):
    model = chain(24_000)
    for node in model.graph.node[1:-1:2]:
        node.op_type = "Identity"
    path = save(model)
    full = rpc.call("pass/preview", path=path, passes=["eliminate-identity"])
    assert [len(full[kind]) for kind in ("added", "removed", "changed")] == [0, 11_999, 11_999]
    brief, whole = (
        cli.run("preview", path, "eliminate-identity", *flag, code=0).out for flag in ([], ["--all"])
    )
    assert all("11,999 nodes removed, 11,999 nodes changed" in out for out in (brief, whole))
    assert brief.splitlines()[2:10_002] == whole.splitlines()[2:10_002]
    left_out = len(full["text"].splitlines()) - 3 - 10_000
    assert f"... and {left_out:,} lines more; --all shows them" in brief


def test_a_fault_that_a_pass_brings_in(cli, save):
    path = save(parse("g (float[n] x) => (float[n] y) <float[2] w = {1, 2}> { [sum] y = Add(x, w) }"))
    result = cli.json("preview", path, "set-input-shapes", "--input-shape", "x=3", code=1)
    assert [(fault["code"], fault["node"]) for fault in result["introduced"]] == [("shape-mismatch", "sum")]


def test_a_target_sees_the_result(cli, save):
    path = save(parse("g (float[2] x) => (float[2] y) { t = Identity(x)  y = Bernoulli(t) }"))
    result = cli.json("preview", path, "eliminate-identity", "--target", "tensorrt", code=1)
    assert (result["errors"], result["introduced"], result["resolved"]) == (1, [], [])


def test_sizes_that_are_only_tried_are_not_folded(cli, save):
    path = save(parse("g (float[n] x) => (int64[1] y) { y = Shape(x) }"))
    assert cli.json("preview", path, "fold-constants", "--input-shape", "x=3")["steps"] == []
    result = cli.json("preview", path, "set-input-shapes,fold-constants", "--input-shape", "x=3")
    assert [node["op"] for node in result["added"]] == ["Constant"]


def test_shapes_with_commas_and_names_with_colons(cli, save):
    model = chain(1)
    model.graph.input[0].name = model.graph.node[0].input[0] = "x:0"
    result = cli.json("preview", save(model), "set-input-shapes:x:0=rows,7, sort", code=0)
    assert "float32[rows, 7]" in result["text"]


def test_a_refusal_changes_nothing_and_other_passes_still_run(cli, save, tmp_path):
    path = save(
        parse("g (float[2, 2] x) => (float[2, 2] y) { c = Identity(x)  t = HardSwish(c)  y = DFT(t) }")
    )
    outcome = cli.run(
        "apply", path, "convert-opset:to=13,eliminate-identity", "-o", tmp_path / "o.onnx", code=1
    )
    assert "convert-opset did not run" in outcome.out
    assert onnx.load(tmp_path / "o.onnx") == parse(
        "g (float[2, 2] x) => (float[2, 2] y) { t = HardSwish(x)  y = DFT(t) }"
    )


def test_no_pass_runs_on_a_cycle(rpc, save):
    path = save(parse(CYCLE))
    for entry in rpc.call("pass/list", path=path)["passes"]:
        assert entry["places"] is None
        assert entry["reason"].startswith("the model has a cycle")


@pytest.mark.parametrize(
    ("passes", "message"),
    [
        ("simplfy", "did you mean 'simplify'?"),
        ("sort,quantize", "'graphlens passes' lists them"),
        (",", "no pass is named"),
        ("sort:fast", "sort takes no options, but is given 'fast'"),
        ("eliminate-common:max-byte=4", "did you mean 'max-bytes'?"),
        ("eliminate-common:max-bytes=-1", "must be a whole number, not '-1'"),
        ("convert-opset:to=99999999999999999999", "must be a whole number"),
        ("convert-opset", "the option 'to' is needed"),
        ("convert-opset:to=6", "converts to opsets 7 to"),
        ("set-input-shapes:z=1,2", "'z'"),
        ("set-input-shapes:x", "NAME="),
        ("set-input-shapes:x=1,2:x=2,2", "two different shapes"),
        ("convert-opset:to=13:to=20", "two different values"),
    ],
)
def test_bad_passes_and_options(cli, net, tmp_path, passes, message):
    assert message in cli.run("apply", net, passes, "-o", tmp_path / "out.onnx", code=2).err
    assert list(tmp_path.iterdir()) == [net]


def test_a_pass_does_not_drop_a_shape_of_the_request(cli, save):
    path = save(parse("g (float[n] x) => (float[n] y) { y = Neg(x) }"))
    arguments = ["preview", path, "set-input-shapes:x=1", "--input-shape"]
    assert "two different shapes" in cli.run(*arguments, "x=2", code=2).err
    cli.run(*arguments, "x=1", code=0)


@pytest.mark.parametrize(
    ("table", "message"), [("simplfy", "did you mean 'simplify'?"), ("fold-constants", "reads no settings")]
)
def test_settings_that_no_pass_reads(cli, net, table, message):
    net.with_name("graphlens.toml").write_text(f"[passes.{table}]\nmax-result-bytes = 1\n")
    assert message in cli.run("preview", net, "simplify", code=2).err
    cli.run("check", net, code=0)


def test_only_weights_that_are_folded_are_read(rpc, tmp_path):
    model = parse("g (float[512] x) => (float[512] y) { n = Neg(v)  t = Identity(x)  y = Sum(t, n, w) }")
    for name in "vw":
        model.graph.initializer.append(numpy_helper.from_array(np.ones(512, "f"), name))
    path = tmp_path / "net.onnx"
    onnx.save(model, path, save_as_external_data=True, all_tensors_to_one_file=False, size_threshold=0)
    (tmp_path / "w").unlink()
    result = rpc.call("pass/preview", path=path, passes=["simplify"])
    assert (sorted(node["op"] for node in result["removed"]), result["skipped"]) == (["Identity", "Neg"], [])
    (tmp_path / "v").unlink()
    (skip,) = rpc.call("pass/preview", path=path, passes=["simplify"])["skipped"]
    assert skip["reason"].startswith("a constant cannot be read")


@pytest.mark.parametrize("op", ["Identity", "Transpose", "Flatten"])
def test_a_long_chain_goes_at_once(rpc, save, op):
    model = chain(20_000)
    for node in model.graph.node[1:-1]:
        node.op_type = op
    result = rpc.call("pass/preview", path=save(model), passes=["simplify"])
    assert (len(result["removed"]), result["skipped"]) == (19_998, [])
