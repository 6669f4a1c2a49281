"""What graphlens writes of a GE graph, read back with the tests' own schema."""

import json
import struct

import numpy as np
import pytest
from ge_graphs import (
    FLOAT,
    UNSET,
    Model,
    Value,
    const,
    data,
    desc,
    faults,
    load,
    model,
    om,
    op,
    output,
    values,
    write,
)

WEIGHTS = np.arange(600, dtype=np.float32)
# With no shape given, it changes nothing.
NOTHING = "set-input-shapes"


def intricate():
    """Every field, every kind of attribute, and lists in another order than graphlens would choose."""
    tensor = desc(
        "FLOAT16", [-1, 3], "NCHW", origin_shape=[-1, 3], shape_range=[[1, 4], [3, 3]], format_for_int=0
    )
    tensor.MergeFrom(type(tensor)(name="t", size=64, device_type="NPU", real_dim_cnt=2, cmps_tab="tab"))
    fields = {"id": 3, "stream_id": -1, "has_out_attr": True, "input_name": ["x"], "src_name": ["x"]}
    fields |= {"src_index": [0], "dst_name": ["output"], "dst_index": [0], "input_i": [0, 8, 16, 24]}
    fields |= {"output_i": [32], "workspace": [1], "workspace_bytes": [2, 3], "is_input_const": [False]}
    custom = op(
        "n",
        "Custom",
        "x ^w -",
        [tensor, UNSET, UNSET],
        [tensor, desc(shape=[-3])],
        fields | {"subgraph_name": ["b", "", "a"]},
        _input_name_idx_key=Value(list={"s": [b"x"]}),
        _input_name_idx_value=Value(list={"i": [0]}),
        blob=Value(bt=b"\0\xff"),
        group=Value(func={"name": "g", "attr": values({"k": 1.5})}),
        described=Value(td=tensor),
        tensors=Value(
            list={"t": [{"desc": desc(shape=[600]), "data": WEIGHTS.tobytes()}] * 2, "val_type": 7}
        ),
        graph=Value(g={"name": "held"}),
        rows=Value(list_list_float={"list_list_f": [{"list_f": [1]}, {}]}),
        to=Value(dt=77),
        unset=Value(),
        zero=0,
        none=[],
    )
    graph = model(
        data("x", tensor),
        const("w", desc(shape=[600]), WEIGHTS),
        const("s", desc("STRING", [1]), struct.pack("<2Q", 16, 1) + b"a\0"),
        op("blank", "Const"),
        custom,
        op("output", "NetOutput", "n n:1", [tensor, FLOAT], [tensor, FLOAT]),
        unnamed=[data("in")],
        a=[data("in"), output("in")],
        b=[data("in"), output("in")],
    )
    graph.MergeFrom(Model(name="m", version=2, custom_version="v", attr=values({"stream_num": 1})))
    graph.graph[0].input.append("x:0")
    graph.graph[0].output.extend(["output:1", "n:1", "output:0"])
    graph.graph[0].attr["id"].s = b"0_1"
    return graph


@pytest.mark.parametrize("source", ["in.txt", "in.air", "in.om"])
@pytest.mark.parametrize("target", ["out.txt", "out.air"])
def test_an_unchanged_model_is_written_field_for_field(cli, tmp_path, source, target):
    cli.run("apply", write(intricate(), tmp_path / source), NOTHING, "-o", tmp_path / target, code=0)
    assert load(tmp_path / target) == intricate()


@pytest.mark.parametrize("target", ["out.om", "out.onnx", "saved_model.pb", "saved_model.pbtxt"])
def test_a_name_that_promises_another_format_is_refused(cli, tmp_path, target):
    source = write(intricate(), tmp_path / "in.air")
    assert "written as .air" in cli.run("apply", source, NOTHING, "-o", tmp_path / target, code=2).err
    assert not (tmp_path / target).exists()


def test_the_corpus_is_written_as_it_was_read(cli, shared, tmp_path):
    folder = shared / "corpus/ge"
    for number, entry in enumerate(json.loads((folder / "manifest.json").read_text())):
        source, target = folder / entry["file"], tmp_path / f"{number}.air"
        cli.run("apply", source, NOTHING, "-o", target, code=0)
        assert cli.json("diff", source, target, code=0)["changed"] == []
        if entry["kind"] == "ge_proto":
            assert load(target) == load(source), entry["file"]


def test_the_weights_of_an_om_file_go_into_their_constants(cli, tmp_path):
    node = const("w", desc(shape=[600]), b"")
    node.attr["value"].t.desc.weight_size = 2400
    (tmp_path / "in.om").write_bytes(om([(0, model(node).SerializeToString()), (1, WEIGHTS.tobytes())]))
    cli.run("apply", tmp_path / "in.om", NOTHING, "-o", tmp_path / "out.air", code=0)
    assert load(tmp_path / "out.air").graph[0].op[0].attr["value"].t.data == WEIGHTS.tobytes()


def test_unknown_fields_are_kept_or_else_nothing_is_written(cli, tmp_path):
    graph = intricate()
    node = graph.graph[0].op[1]
    for message in (graph, graph.graph[0], node, node.output_desc[0], node.attr["value"].t):
        message.MergeFromString(b"\xfa\x06\x03new")
    source = write(graph, tmp_path / "in.air")
    cli.run("apply", source, NOTHING, "-o", tmp_path / "out.air", code=0)
    assert load(tmp_path / "out.air") == graph
    for refused in ("out.txt", "out.om", "out.onnx"):
        assert ".air" in cli.run("apply", source, NOTHING, "-o", tmp_path / refused, code=2).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.air", "out.air"]


def wasteful():
    return model(
        output("call"),
        data("x", index=0),
        op("copy", "Identity", "x"),
        op("a", "Tanh", "copy"),
        op("b", "Tanh", "copy"),
        op("sum", "Add", "a b"),
        op("first", "Neg", "x"),
        op("gate", "Identity", "sum ^first"),
        op("unread", "Relu", "x"),
        op("k1", "Const"),
        op("k2", "Const"),
        op("all", "AddN", "gate k1 k2", N=3),
        op("call", "PartitionedCall", "all", fields={"subgraph_name": ["body"]}),
        body=[data("in"), op("inner", "Identity", "in"), op("relu", "Relu", "inner"), output("relu")],
    )


def edges(graph):
    return {node.name: list(node.input) for each in reversed(graph.graph) for node in each.op}


@pytest.mark.parametrize("target", ["out.txt", "out.air"])
@pytest.mark.parametrize(
    ("passes", "removed"),
    [
        ("sort", []),
        ("eliminate-dead", ["unread"]),
        ("eliminate-identity", ["copy", "inner"]),
        ("eliminate-common", ["b"]),
        ("eliminate-identity,eliminate-common,eliminate-dead,sort", ["b", "copy", "inner", "unread"]),
        ("set-input-shapes:x=8,4", []),
    ],
)
def test_a_result_reads_back_as_it_was_previewed(cli, tmp_path, passes, removed, target):
    source, result = write(wasteful(), tmp_path / "in.air"), tmp_path / target
    preview = cli.json("preview", source, passes)
    assert sorted(node["name"] for node in preview["removed"]) == removed
    cli.run("apply", source, passes, "-o", result, code=0)
    difference = cli.json("diff", source, result)
    for field in ("added", "removed", "changed"):
        assert difference[field] == preview[field]
    assert [fault for fault in faults(cli.check(result)) if fault[1] != "dead-node"] == []
    assert edges(load(result))["gate"] == ["sum:0", "first:-1"]


def test_sort_puts_a_node_after_those_that_it_waits_for(cli, tmp_path):
    graph = model(op("last", "NoOp", "^y", outs=[]), op("y", "Relu", "x"), data("x"))
    cli.run("apply", write(graph, tmp_path / "in.txt"), "sort", "-o", tmp_path / "out.txt", code=0)
    assert list(edges(load(tmp_path / "out.txt"))) == ["x", "y", "last"]


def test_new_input_shapes_reach_both_ends_of_each_edge(cli, tmp_path):
    tensor = desc(shape=[-1, 4], origin_shape=[-1, 4], shape_range=[[1, 9], [4, 4]])
    graph = model(data("x", tensor), op("y", "Relu", "x", [tensor], [tensor]), output("y", [tensor]))
    source, result = write(graph, tmp_path / "in.txt"), tmp_path / "out.txt"
    cli.run("apply", source, "set-input-shapes", "--input-shape", "x=8,4", "-o", result, code=0)
    tensors = [each for node in load(result).graph[0].op for each in (*node.input_desc, *node.output_desc)]
    assert [(each.shape.dim, each.attr["origin_shape"].list.i) for each in tensors] == [([8, 4], [8, 4])] * 5


def test_new_input_shapes_leave_none_stale_in_a_subgraph(cli, tmp_path):
    source, result = write(wasteful(), tmp_path / "in.txt"), tmp_path / "out.txt"
    cli.run("apply", source, "set-input-shapes", "--input-shape", "x=8,4", "-o", result, code=0)
    before, after = (cli.json("node", path, "relu")["outputs"][0]["shape"] for path in (source, result))
    assert (before is not None, after) == (True, None)


def test_an_extracted_part_has_its_own_data_and_output(cli, tmp_path):
    source, result = write(wasteful(), tmp_path / "in.txt"), tmp_path / "part.air"
    cli.run("extract", source, "--inputs", "a,b", "--outputs", "sum", "-o", result, code=0)
    (graph,) = load(result).graph
    assert [(node.type, node.input) for node in graph.op] == [
        ("Data", [""]),
        ("Data", [""]),
        ("Add", ["a:0", "b:0"]),
        ("NetOutput", ["sum:0"]),
    ]
    assert [node.attr["index"].i for node in graph.op[:2]] == [0, 1]
    assert all(node.input_desc[0].shape.dim == [2, 4] for node in graph.op)
    assert faults(cli.check(result)) == []


def test_fix_removes_what_is_dead(cli, tmp_path):
    cli.run("fix", write(wasteful(), tmp_path / "in.txt"), "-o", tmp_path / "out.txt", code=0)
    assert edges(wasteful()).keys() - edges(load(tmp_path / "out.txt")).keys() == {"unread"}
