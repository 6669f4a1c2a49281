"""Each command on TensorFlow's and GE's graphs, in text and in binary form."""

import pytest
from harness import RpcError
from named_graphs import (
    FORMS,
    NET,
    faults,
    format_of,
    message_of,
    names,
    write_graph,
    write_message,
    write_saved_model,
)

# An Identity that someone named may be fetched, so it stays.
UNNAMED = NET.replace("copy", "Identity_1")
TYPO = NET.replace("Add copy", "Add cpy")


@pytest.fixture(params=FORMS)
def write(request, tmp_path):
    return lambda graph=NET, folder="mes modèles": write_graph(tmp_path / folder / request.param, graph)


def beside(path):
    return path.with_stem("result")


def wiring(rpc, path):
    """What each node reads and waits for."""
    nodes = [
        rpc.call("model/node", path=path, name=name)
        for name in names(rpc.call("model/find", path=path)["nodes"])
    ]
    return {
        node["name"]: [name for name in names(node["inputs"]) if name]
        + [f"^{name}" for name in node["controlInputs"]]
        for node in nodes
        if node["op"] != "NetOutput"
    }


def test_check_names_the_format_and_the_fault(cli, write):
    path = write()
    assert (cli.check(path)["format"], faults(cli.check(path))) == (format_of(path), [])
    assert faults(cli.check(write(TYPO))) == [("unresolved-input", "sum")]
    assert "did you mean 'copy'?" in cli.run("check", path, code=1).out
    (result,) = cli.run("check", path, "--format", "sarif").json["runs"][0]["results"]
    assert result["ruleId"] == "unresolved-input"


def test_info(cli, write):
    path = write()
    info = cli.json("info", path)
    assert info["nodes"] == (8 if format_of(path) == "ge" else 7)
    assert [
        (value["name"], value["dtype"], value["shape"]) for value in info["inputs"] + info["outputs"]
    ] == [
        ("x", "float32", [2, 4]),
        ("y", "float32", [2, 4]),
    ]
    assert (info["parameters"], info["weightBytes"], info["ops"]["Relu"]) == (8, 32, 1)
    assert "float32[2, 4]" in cli.run("info", path, code=0).out


def test_node_has_both_kinds_of_edge(cli, write):
    path = write()
    node = cli.json("node", path, "sum:0")
    assert (node["name"], node["op"], node["controlInputs"]) == ("sum", "Add", ["gate"])
    assert [port["producer"] for port in node["inputs"]] == ["copy", "w"]
    assert [port["port"] for port in node["inputs"]] == (
        ["x1", "x2"] if format_of(path) == "ge" else ["x", "y"]
    )
    assert node["outputs"][0]["consumers"] == ["y"]
    assert cli.json("node", path, "y")["outputs"][0]["isGraphOutput"]
    assert cli.run("node", path, "gate", code=0).out.split()[-6:] == [
        "runs",
        "after",
        "act",
        "runs",
        "before",
        "sum",
    ]
    assert "'gate'" in cli.run("node", path, "gaet", code=1).err


def test_find_trace_and_print(cli, write):
    path = write()
    assert names(cli.json("find", path, "--op", "Relu")["nodes"]) == ["act"]
    assert names(cli.json("find", path, "--name", "?", "--dtype", "float32")["nodes"]) == ["x", "w", "y"]
    assert names(cli.json("trace", path, "gate", "--up", 1, "--down", 1)["nodes"]) == ["act", "gate", "sum"]
    assert names(cli.json("trace", path, "gate", "--to", "y")["nodes"]) == ["gate", "sum", "y"]
    text = cli.run("print", path, code=0).out
    assert text.startswith("model ge\n" if format_of(path) == "ge" else "model tensorflow, version 1000\n")
    assert f"  act: float32[2, 4]{' ND' * (format_of(path) == 'ge')} = Relu(x" in text
    assert "  NoOp() after act  # gate\n" in text
    assert ") after gate\n" in text


def test_trace_and_passes_enter_the_subgraphs_of_a_ge_op(cli, tmp_path):
    message = message_of("x = Input\ncall = PartitionedCall x\nout = Output call", "ge")
    (_, _, (_, _, (_, _, call), _)) = message[0]
    call.append(("subgraph_name", 35, "body"))
    message += message_of("a = Input\nsame = Identity a\nb = Relu same\nend = Output b", "ge", name="body")
    path = write_message(tmp_path / "net.air", message)
    assert names(cli.json("trace", path, "x", "--to", "b")["nodes"]) == ["x", "call", "a", "same", "b"]
    assert names(cli.json("trace", path, "b", "--to", "out")["nodes"]) == ["b", "end", "call", "out"]
    cli.run("apply", path, "eliminate-identity", "-o", beside(path), code=0)
    assert cli.json("node", beside(path), "b")["inputs"][0]["producer"] == "a"


@pytest.mark.parametrize("size", [4, 4000])
def test_tensor_reads_a_constant(cli, write, size):
    path = write(f"x = Input\nw = Const [{size}]")
    tensor = cli.json("tensor", path, "w", "--limit", 3)
    assert (tensor["values"], tensor["statistics"]["max"]) == ([0, 1, 2], size - 1)
    assert "'x' is an input" in cli.run("tensor", path, "x", code=1).err


def test_input_shapes_reach_the_outputs(cli, write, tmp_path):
    path = write("x = Input [-1,4]\ny = Relu x [-1,4]\nout = Output y [-1,4]")
    assert cli.json("info", path)["outputs"][0]["shape"] == [None, 4]
    assert cli.json("info", path, "--input-shape", "x=3,4")["outputs"][0]["shape"] == [3, 4]
    cli.run("apply", path, "set-input-shapes:x=5,4", "-o", beside(path), code=0)
    assert cli.json("info", beside(path))["outputs"][0]["shape"] == [5, 4]
    (tmp_path / "graphlens.toml").write_text("[input-shapes]\nx = [7, 4]\n")
    assert cli.json("info", path)["outputs"][0]["shape"] == [7, 4]


def test_diff_sees_nodes_and_control_edges(cli, write):
    old = write(folder="old")
    assert not cli.json("diff", old, write(), code=0)["different"]
    diff = cli.json("diff", old, write(NET.replace(" ^gate", "").replace("gate = NoOp ^act\n", "")), code=1)
    assert [names(diff[change]) for change in ("added", "removed", "changed")] == [[], ["gate"], ["sum"]]
    assert [detail["aspect"] for detail in diff["changed"][0]["details"]] == ["control-inputs"]
    assert (
        "-  NoOp() after act  # gate"
        in cli.run("diff", write(NET.replace("NoOp ^act", "NoOp ^x"), "old"), code=1).out
    )


@pytest.mark.parametrize(("text", "binary"), [FORMS[:2], FORMS[2:]])
def test_text_and_binary_forms_do_not_differ(cli, tmp_path, text, binary):
    cli.run("diff", write_graph(tmp_path / text), write_graph(tmp_path / binary), "--weights", code=0)


def test_fix_reconnects_and_keeps_control_edges(cli, rpc, write):
    path = write(TYPO)
    cli.run("fix", path, "--unsafe", "-o", beside(path), code=0)
    assert wiring(rpc, beside(path)) == wiring(rpc, write(folder="sound"))


def test_fix_inserts_a_cast(cli, tmp_path):
    path = write_graph(tmp_path / "net.pb", NET.replace("w = Const", "w = Const :int32"))
    assert faults(cli.check(path)) == [("type-mismatch", "sum")]
    cli.run("fix", path, "--unsafe", "-o", beside(path), code=0)
    assert faults(cli.check(beside(path))) == []
    assert cli.json("info", beside(path))["ops"]["Cast"] == 1


def test_identities_go_unless_they_carry_a_control_edge(cli, rpc, write):
    path = write(
        UNNAMED.replace(
            "y = Tanh sum",
            "Identity_2 = Identity sum ^act\nIdentity_3 = Identity Identity_2\n"
            "y = Tanh Identity_3 ^Identity_3",
        )
    )
    preview = cli.json("preview", path, "eliminate-identity")
    assert (names(preview["removed"]), preview["introduced"]) == (["Identity_1"], [])
    assert [skip["node"] for skip in preview["skipped"] if "control edge" in skip["reason"]] == [
        "Identity_2",
        "Identity_3",
    ]
    places = {entry["name"]: entry["places"] for entry in cli.json("passes", path)["passes"]}
    assert places["eliminate-identity"] == 1
    assert "fuse-gelu" not in places
    cli.run("apply", path, "eliminate-identity", "-o", beside(path), code=0)
    assert wiring(rpc, beside(path))["sum"] == ["act", "w", "^gate"]


def test_what_is_only_waited_for_is_not_dead(cli, write):
    path = write(NET.replace("gate = NoOp ^act", "early = Tanh x\nstray = Const\ngate = NoOp ^early"))
    assert faults(cli.check(path)) == [("dead-node", "stray")]
    assert names(cli.json("preview", path, "eliminate-dead")["removed"]) == ["stray"]


def test_twins_are_merged_unless_they_wait_for_different_nodes(cli, write):
    twins = "a = Relu sum\nb = Relu sum\nc = Relu sum ^x\nd = Add a b\ny = Add d c"
    preview = cli.json("preview", write(NET.replace("y = Tanh sum", twins)), "eliminate-common")
    assert (names(preview["removed"]), names(preview["changed"])) == (["b"], ["d"])


def test_sort_follows_control_edges(cli, rpc, write):
    path = write("y = Relu x ^gate\ngate = NoOp ^late\nx = Input\nlate = Tanh x\nout = Output y")
    assert faults(cli.check(path)) == []
    cli.run("apply", path, "sort", "-o", beside(path), code=0)
    assert list(wiring(rpc, beside(path))) == ["x", "late", "gate", "y"]


def test_extract_keeps_what_the_part_waits_for(cli, rpc, write):
    path = write()
    result = cli.json("extract", path, "--inputs", "act", "--outputs", "sum:0", "-o", beside(path), code=0)
    assert (names(result["inputs"]), names(result["outputs"])) == (["act"], ["sum"])
    assert wiring(rpc, beside(path)) == {
        "w": [],
        "act": [],
        "copy": ["act"],
        "gate": ["^act"],
        "sum": ["copy", "w", "^gate"],
    }
    assert faults(cli.check(beside(path))) == []
    assert names(cli.json("info", beside(path))["inputs"]) == ["act"]


def test_the_view_draws_control_edges_dashed(cli, rpc, write, tmp_path):
    path = write(UNNAMED)
    view = rpc.call("model/view", path=path)
    name_of = {box["id"]: box.get("name") for box in view["boxes"]}
    edges = {(name_of[edge["from"]], name_of[edge["to"]]): edge.get("value") for edge in view["edges"]}
    assert [edge for edge, value in edges.items() if value is None] == [("act", "gate"), ("gate", "sum")]
    assert edges["Identity_1", "sum"] == "Identity_1"
    assert rpc.call("model/viewNode", path=path, name="sum")["controlInputs"] == ["gate"]
    assert names(rpc.call("model/viewSearch", path=path, text="gat")["matches"]) == ["gate"]
    marks = {
        box.get("name"): box.get("mark")
        for box in rpc.call("model/view", path=path, passes=["eliminate-identity"])["boxes"]
    }
    assert (marks["Identity_1"], marks["sum"], marks["gate"]) == ("removed", "changed", None)
    for extension, dashes in ((".dot", "style=dashed"), (".svg", "stroke-dasharray")):
        cli.run("view", path, "-o", tmp_path / f"picture{extension}", code=0)
        assert (tmp_path / f"picture{extension}").read_text().count(dashes) == 2


def test_the_configuration_ignores_and_declares(cli, write, tmp_path):
    path = write(NET.replace("Tanh", "Acme"))
    assert faults(cli.check(path)) == [("unknown-op", "y")]
    (tmp_path / "graphlens.toml").write_text('[[ignore]]\nop = "Acme"\n')
    assert faults(cli.check(path)) == []
    attributes = 'attributes = [{ name = "T", type = "dtype" }]' * (format_of(path) == "tensorflow")
    (tmp_path / "graphlens.toml").write_text(f"""
        [[op]]
        format = "{format_of(path)}"
        name = "Acme"
        inputs = [{{ name = "a" }}, {{ name = "b" }}]
        outputs = [{{ name = "c" }}]
        {attributes}""")
    assert faults(cli.check(path)) == [("arity", "y")]


def test_a_save_is_announced_and_costs_what_it_changed(rpc, write):
    chain = "\n".join(
        ["n0 = Input", *(f"n{at} = Relu n{at - 1}" for at in range(1, 200)), "out = Output n199"]
    )
    path = write(chain)
    first = rpc.call("model/subscribe", path=path)["reparse"]
    assert first["parsed"] == first["checked"] == first["nodes"]

    write(chain.replace("n100 = Relu", "n100 = Tanh"))
    second = rpc.next_notification()
    # TensorFlow's text is parsed whole, and says so.
    assert second["reparse"] == first | {"parsed": 200 if path.suffix == ".pbtxt" else 1, "checked": 1}
    assert names(rpc.call("model/diff", path=path)["added"]) == ["n100"]

    write(chain.replace("Relu n149", "Relu n149 ^lost"))
    assert faults(rpc.next_notification()) == [("unresolved-input", "n150")]


@pytest.mark.parametrize("name", ["saved_model.pb", "saved_model.pbtxt"])
def test_a_saved_models_folder_stands_for_it_in_every_command(cli, tmp_path, name):
    folder = write_saved_model(tmp_path / "export", name=name)
    (signature,) = cli.json("info", folder)["signatures"]
    assert [(entry["key"], entry["name"]) for entry in signature["inputs"] + signature["outputs"]] == [
        ("features", "x"),
        ("scores", "y"),
    ]
    assert "signature serving_default" in cli.run("info", f"{folder}/", code=0).out
    for command, *rest in (
        ["check"],
        ["node", "sum"],
        ["find"],
        ["trace", "y"],
        ["tensor", "w"],
        ["print"],
        ["passes"],
        ["preview", "sort"],
        ["diff", folder],
        ["view", "-o", tmp_path / "v.svg"],
        ["fix", "-o", tmp_path / "fixed"],
        ["extract", "--outputs", "act", "-o", tmp_path / "part.pb"],
    ):
        cli.run(command, folder, *rest, code=0)
    cli.run("apply", folder, "eliminate-identity", "-o", tmp_path / "lean", code=0)
    assert names(cli.json("diff", folder, tmp_path / "lean")["removed"]) == ["copy"]


def test_a_saved_models_folder_is_watched(rpc, tmp_path):
    folder = write_saved_model(tmp_path / "export")
    assert rpc.call("model/subscribe", path=folder)["path"] == str(folder / "saved_model.pb")
    write_saved_model(folder, TYPO)
    result = rpc.next_notification()
    assert (faults(result), result["reparse"]["parsed"]) == ([("unresolved-input", "sum")], 1)
    assert names(rpc.call("model/diff", path=folder)["changed"]) == ["sum"]
    assert rpc.call("model/unsubscribe", path=folder)["wasSubscribed"]


def test_a_folder_is_searched_for_every_format(cli, save, tmp_path):
    paths = [write_graph(tmp_path / name) for name in FORMS]
    paths.append(write_saved_model(tmp_path / "export") / "saved_model.pb")
    paths.append(
        save(
            '<ir_version: 8, opset_import: ["": 17]> g (float[2] x) => (float[2] y) { y = Neg(x) }', "onnx.pb"
        )
    )
    (tmp_path / "export" / "fingerprint.pb").write_bytes(b"\x08\x96\x01\x10\x02")
    (tmp_path / "labels.pbtxt").write_text('item { id: 1 name: "cat" }\n')
    (tmp_path / "notes.txt").write_text("node and graph\n")
    found = {model["path"]: model["format"] for model in cli.json("check", tmp_path, code=0)["models"]}
    assert found == {str(path): "onnx" if path.stem == "onnx" else format_of(path) for path in paths}


def test_a_folder_that_is_no_model_is_refused(rpc, tmp_path):
    with pytest.raises(RpcError, match=r"folder|directory"):
        rpc.call("model/info", path=tmp_path)


@pytest.mark.parametrize(("name", "converts"), [("tf-to-ge", True), ("infer-layouts", True), ("sort", False)])
def test_a_preview_says_whether_its_result_is_of_another_format(cli, tmp_path, name, converts):
    assert cli.json("preview", write_graph(tmp_path / "net.pb"), name)["converted"] is converts
