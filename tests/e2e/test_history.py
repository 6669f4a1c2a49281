"""`graphlens diff` of a folder of GE's numbered dumps."""

from itertools import pairwise

import pytest
from named_graphs import NET, faults, names, write_graph

LEAN = NET.replace("copy = Identity act\n", "").replace("Add copy", "Add act")
FAULTY = LEAN.replace("w = Const", "w = Const :int32")
FUSED = FAULTY.replace("y = Tanh sum", "extra = Relu sum\ny = Sigmoid extra")


@pytest.fixture
def dumps(tmp_path):
    # 9 comes before 10, whatever their digits.
    stages = {
        "1_Parsed": NET,
        "00002_Idle": NET,
        "9_Remove_Identity": LEAN,
        "10_Fold": FAULTY,
        "11_Fuse": FUSED,
    }
    for stage, graph in stages.items():
        write_graph(tmp_path / f"ge_proto_{stage}.txt", graph)
    (tmp_path / "log_1.txt").write_text("no dump\n")
    return tmp_path


def changes(stage):
    return [names(stage[change]) for change in ("added", "removed", "changed")]


def test_each_stage_says_what_it_changed_and_broke(cli, dumps):
    result = cli.json("diff", dumps, code=1)
    stages = {stage["stage"]: stage for stage in result["stages"]}
    assert list(stages) == ["Parsed", "Idle", "Remove_Identity", "Fold", "Fuse"]
    assert [stage["different"] for stage in stages.values()] == [False, False, True, True, True]
    assert changes(stages["Remove_Identity"]) == [[], ["copy"], ["sum"]]
    assert changes(stages["Fuse"]) == [["extra"], [], ["y"]]
    assert stages["Fuse"]["changed"][0]["details"][0] == {
        "aspect": "op",
        "key": None,
        "old": "Tanh",
        "new": "Sigmoid",
    }
    broken = {name: faults(stage, "introduced") for name, stage in stages.items() if stage["introduced"]}
    assert broken == {"Fold": [("type-mismatch", "sum")]}
    assert changes(result)[:2] == [["extra"], ["copy"]]

    text = cli.run("diff", dumps, code=1).out
    assert "ge_proto_00002_Idle.txt: no change\n" in text
    assert "  - 1 Identity  copy\n" in text
    assert "  ~ 1 Add  sum\n    in input (1)\n" in text
    assert text.index("10_Fold") < text.index("brings in warning[type-mismatch]") < text.index("11_Fuse")


def test_a_node_that_comes_back(cli, dumps):
    write_graph(dumps / "ge_proto_12_Undo.txt", NET)
    assert cli.run("diff", dumps, "--node", "copy").out.endswith("no stage removes 'copy' for good\n")


def test_a_stage_cures_a_fault(cli, dumps):
    write_graph(dumps / "ge_proto_12_Cast.txt", FUSED.replace(":int32", ""))
    assert faults(cli.json("diff", dumps)["stages"][-1], "resolved") == [("type-mismatch", "sum")]


def test_a_node_is_followed_to_the_stage_that_removes_it(cli, dumps):
    def events(name):
        node = cli.json("diff", dumps, "--node", name)["node"]
        return [(event["number"], event["event"]) for event in node["events"]], node["removedBy"] and node[
            "removedBy"
        ]["stage"]

    assert events("copy") == ([(1, "present"), (9, "removed")], "Remove_Identity")
    assert events("extra") == ([(11, "added")], None)
    assert events("y") == ([(1, "present"), (11, "changed")], None)
    assert cli.run("diff", dumps, "--node", "copy").out.endswith("stage 9 (Remove_Identity) removes 'copy'\n")
    assert "'copy'" in cli.run("diff", dumps, "--node", "cpy", code=1).err


def test_the_dumps_of_other_graphs_are_kept_apart(cli, tmp_path):
    other = "a = Input\nb = Relu a\nend = Output b"
    write_graph(tmp_path / "ge_proto_1_graph_0_Start.txt")
    write_graph(tmp_path / "ge_proto_2_graph_1_Start.txt", other)
    write_graph(tmp_path / "ge_proto_3_graph_0_Part.txt", NET.replace("out = Output y", ""), name="part0")
    write_graph(tmp_path / "ge_proto_4_graph_0_Merged.txt", LEAN, name="renamed")
    stages = cli.json("diff", tmp_path)["stages"]
    assert [stage["previous"] for stage in stages] == [None, None, None, stages[0]["path"]]
    assert changes(stages[3]) == [[], ["copy"], ["sum"]]


def test_a_dump_that_is_cut_off_is_named_and_passed_over(cli, dumps):
    cut = dumps / "ge_proto_00002_Idle.txt"
    cut.write_text(cut.read_text()[:300])
    first, second, third, *_ = cli.json("diff", dumps)["stages"]
    assert (second["nodes"], faults(second, "introduced")) == (None, [("unreadable-model", None)])
    assert third["previous"] == first["path"]
    assert "Idle.txt: unreadable" in cli.run("diff", dumps, code=1).out


def test_a_history_takes_two_dumps(cli, tmp_path):
    assert "no numbered dumps" in cli.run("diff", tmp_path, code=2).err
    one = write_graph(tmp_path / "ge_proto_1_Start.txt")
    assert "only one" in cli.run("diff", tmp_path, code=2).err
    assert "needs a folder" in cli.run("diff", one, one, "--node", "x", code=2).err
    write_graph(tmp_path / "ge_proto_2_Same.txt")
    cli.run("diff", tmp_path, code=0)
    assert "no numbered ge_onnx dumps" in cli.run("diff", tmp_path, "--kind", "ge_onnx", code=2).err


def test_the_stages_of_a_real_compilation_add_up(cli, shared):
    stages = cli.json("diff", shared / "corpus/ge/history")["stages"]
    assert [stage["number"] for stage in stages] == [1, 8, 23, 35]
    for before, after in pairwise(stages):
        assert after["previous"] == before["path"]
        assert after["nodes"] == before["nodes"] + len(after["added"]) - len(after["removed"])
    fate = cli.run("diff", shared / "corpus/ge/history", "--node", "relu1_1").out
    assert "it is now part of 'conv1_1" in fate
