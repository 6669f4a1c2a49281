"""Reading GE's files: containers, op descriptions, subgraphs, weights, saves and bad input."""

import json
import random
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
    model,
    om,
    op,
    output,
    values,
    viewer_text,
    write,
)
from google.protobuf import text_format

FORMS = ["g.txt", "g.pbtxt", "g.air", "g.om"]
WEIGHTS = np.arange(600, dtype=np.float32)


def small():
    return model(
        data("x"),
        op("a:b", "Split", "axis x", [desc("INT32", [1]), FLOAT], [desc(shape=[1, 4])] * 2, num_split=2),
        op("axis", "Const", outs=[desc("INT32", [1])]),
        op("y", "Relu", "a:b:1 ^x", [desc(shape=[1, 4])], [desc(shape=[1, 4])]),
        output("y", [desc(shape=[1, 4])]),
    )


def branch(kind):
    return [data("in", _parent_node_index=1), op(kind.lower(), kind, "in"), output(kind.lower())]


def branchy():
    flag = desc("BOOL", [])
    return model(
        data("x"),
        data("p", flag, index=1),
        op("if", "If", "p x", [flag, FLOAT], fields={"subgraph_name": ["yes", "no"]}),
        output("if"),
        inner=branch("Tanh"),
        no=[
            data("in"),
            op("call", "PartitionedCall", "in", fields={"subgraph_name": ["inner"]}),
            output("call"),
        ],
        yes=branch("Relu"),
    )


def only_message(rpc, path, content):
    path.write_bytes(content)
    (diagnostic,) = rpc.call("model/check", path=path)["diagnostics"]
    assert diagnostic["code"] == "unreadable-model"
    return diagnostic["message"]


def part(found, *keys):
    return tuple(found.get(key) for key in keys)


def test_every_file_of_the_corpus_loads_with_no_error(cli, shared):
    folder = shared / "corpus/ge"
    manifest = json.loads((folder / "manifest.json").read_text())
    results = cli.json("check", folder, code=0)["models"]
    assert {result["path"]: cli.json("info", result["path"])["nodes"] for result in results} == {
        str(folder / entry["file"]): entry["nodes"] for entry in manifest
    }
    assert {result["format"] for result in results} == {"ge"}


@pytest.mark.parametrize("stage", ["00001", "00008", "00035"])
def test_both_dumps_of_a_stage_say_the_same(rpc, shared, stage):
    def described(pattern):
        (path,) = (shared / "corpus/ge").glob(pattern)
        names = [node["name"] for node in rpc.call("model/find", path=path, limit=1000)["nodes"]]
        nodes = [rpc.call("model/node", path=path, name=name) for name in names]
        keys = ("name", "dtype", "shape", "layout", "originLayout", "offset")
        return {
            node["name"]: (
                part(node, "op", "controlInputs", "stream", "workspaces"),
                [part(port, *keys) for port in node["inputs"] + node["outputs"] if port["name"]],
            )
            for node in nodes
            # Its output is a float scalar, which a viewer's dump cannot tell from a tensor not yet inferred.
            if node["op"] != "NetOutput"
        }

    assert described(f"ge_onnx_{stage}_*") == described(f"history/ge_proto_{stage}_*")


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_told_by_content_and_has_its_edges(cli, tmp_path, form):
    path = write(small(), tmp_path / form).rename(tmp_path / "mödel 1.PB")
    result = cli.check(path)
    assert (result["format"], result["diagnostics"]) == ("ge", [])
    node = cli.json("node", path, "y")
    assert node["controlInputs"] == ["x"]
    assert part(node["inputs"][0], "name", "producer", "dtype", "shape") == (
        "a:b:1",
        "a:b",
        "float32",
        [1, 4],
    )
    info = cli.json("info", path)
    assert [each["name"] for each in info["inputs"] + info["outputs"]] == ["x", "y"]


@pytest.mark.parametrize("spell", [text_format.MessageToString, viewer_text], ids=["ge_proto", "ge_onnx"])
def test_a_dump_reads_alike_in_any_spelling(rpc, tmp_path, spell):
    text = spell(small())
    spellings = [
        text,
        "\ufeff" + text.replace("\n", "\r\n"),
        "\n# A comment with a {\n" + text.replace('"', "'"),
        text.replace("{", "<").replace("}", ">"),
        text.replace("\n", " "),
        text.replace("  ", "\t"),
    ]
    listings = set()
    for spelling in spellings:
        (tmp_path / "g.TXT").write_bytes(spelling.encode())
        assert faults(rpc.call("model/check", path=tmp_path / "g.TXT")) == []
        listings.add(rpc.call("model/text", path=tmp_path / "g.TXT")["text"])
    assert len(listings) == 1


@pytest.mark.parametrize("form", ["g.txt", "g.air", "g.om"])
def test_node_gives_the_whole_description(cli, tmp_path, form):
    tiled = desc(
        "FLOAT16",
        [-1, 1, 8, 8, 16],
        "NC1HWC0",
        origin_format="NHWC",
        origin_shape=[-1, 8, 8, 3],
        origin_data_type="DT_FLOAT",
        shape_range=[[1, 32], [1, 1], [8, 8], [8, 8], [16, 16]],
        origin_shape_range=[[1, -1], [8, 8], [8, 8], [3, 3]],
        note=7,
    )
    streams = [{"attr": values({"_attached_resource_id": number})} for number in (5, -1, 6)]
    custom = op(
        "n",
        "Custom",
        "x - x x",
        [tiled, UNSET, tiled, tiled],
        [tiled, desc(shape=[-2], layout="NCHW", format_for_int=29 | 32 << 8)],
        {"id": 4, "stream_id": 2, "input_i": [512, 1024, 2048], "output_i": [4096, 0]}
        | {"workspace": [8192], "workspace_bytes": [64]},
        _input_name_key=["bias", "image", "more0", "more1"],
        _input_name_value=[1, 0, 2, 3],
        _ir_inputs_key=["image", "bias", "more"],
        _ir_inputs_value=[0, 1, 2],
        _output_name_key=["y", "z0"],
        _output_name_value=[0, 1],
        _ir_outputs_key=["y", "z"],
        _ir_outputs_value=[0, 1],
        _attached_stream_id=9,
        _attached_stream_info_list=Value(list={"na": streams, "val_type": "VT_LIST_NAMED_ATTRS"}),
        alpha=0.5,
        flag=True,
        mode="SAME",
        rows=[[1], [2, 3]],
        to=Value(dt=1),
        none=[],
    )
    node = cli.json("node", write(model(data("x", tiled), custom), tmp_path / form), "n")

    assert [part(port, "port", "portKind", "offset") for port in node["inputs"] + node["outputs"]] == [
        ("image", "required", 512),
        ("bias", "optional", None),
        ("more0", "dynamic", 1024),
        ("more1", "dynamic", 2048),
        ("y", "required", 4096),
        ("z0", "dynamic", 0),
    ]
    for port in (node["inputs"][0], node["outputs"][0]):
        assert part(port, "dtype", "shape", "layout") == ("float16", [None, 1, 8, 8, 16], "NC1HWC0")
        assert part(port, "originDtype", "originShape", "originLayout") == (
            "float32",
            [None, 8, 8, 3],
            "NHWC",
        )
        assert (port["shapeRange"][0], port["originShapeRange"][0]) == ([1, 32], [1, -1])
        assert port["attributes"] == {"note": 7}
    assert part(node["outputs"][1], "shape", "layout") == (None, "FRACTAL_NZ")
    assert part(node, "opId", "stream", "attachedStreams") == (4, 2, [5, 6])
    assert node["workspaces"] == [{"offset": 8192, "bytes": 64}]
    public = {name: held for name, held in node["attributes"].items() if not name.startswith("_attached")}
    assert public == {
        "alpha": 0.5,
        "flag": True,
        "mode": "SAME",
        "rows": [[1], [2, 3]],
        "to": "float16",
        "none": [],
    }


def test_the_catalogue_names_the_ports_that_a_file_does_not(cli, tmp_path):
    axis = desc("INT32", [])
    graph = model(
        data("x"),
        data("axis", axis),
        op("cat", "ConcatV2", "x x axis", [FLOAT, FLOAT, axis]),
        op("mul", "MatMul", "x cat", [FLOAT, FLOAT, UNSET], _attached_stream_id=3),
    )
    path = write(graph, tmp_path / "g.air")
    cat, mul = cli.json("node", path, "cat"), cli.json("node", path, "mul")
    assert [part(port, "port", "portKind") for port in cat["inputs"] + mul["inputs"]] == [
        ("x0", "dynamic"),
        ("x1", "dynamic"),
        ("concat_dim", "required"),
        ("x1", "required"),
        ("x2", "required"),
        ("bias", "optional"),
    ]
    assert mul["attachedStreams"] == [3]


def test_a_descriptor_from_before_inference_is_no_scalar(cli, tmp_path):
    blank, scalar = (
        desc(shape=[], layout="NCHW"),
        desc(shape=[], origin_shape=[], origin_data_type="DT_FLOAT"),
    )
    blank.device_type = scalar.device_type = "NPU"
    half = desc("FLOAT16")
    path = write(
        model(data("x", half), op("y", "Relu", "x", [blank], [blank]), data("s", scalar)), tmp_path / "g.txt"
    )
    assert faults(cli.check(path)) == [("warning", "unused-input", "s")]
    assert part(cli.json("node", path, "y")["outputs"][0], "dtype", "shape") == ("float16", [2, 4])
    assert part(cli.json("node", path, "s")["outputs"][0], "dtype", "shape") == ("float32", [])


def test_a_viewer_dump_may_have_descriptors_as_json_or_none(cli, tmp_path):
    path = tmp_path / "g.pbtxt"
    for options, shape in (({"as_json": True}, [1, 4]), ({"bare": True}, None)):
        path.write_text(viewer_text(small(), **options))
        assert faults(cli.check(path)) == []
        assert [each["shape"] for each in cli.json("node", path, "a:b")["outputs"]] == [shape] * 2


@pytest.mark.parametrize("form", ["g.txt", "g.air", "g.om"])
def test_subgraphs_hang_on_their_nodes(cli, tmp_path, form):
    path = write(branchy(), tmp_path / form)
    assert faults(cli.check(path)) == []
    assert cli.json("info", path)["nodes"] == 13
    node = cli.json("node", path, "if")
    assert node["subgraphNames"] == ["yes", "no"]
    assert [each["attribute"] for each in node["subgraphs"]] == ["then_branch", "else_branch"]
    assert cli.json("node", path, "tanh")["graph"] == "main/if.else_branch/call.f"


def test_subgraphs_that_no_node_names_are_counted_and_checked(cli, tmp_path):
    graph = branchy()
    graph.graph[1].op[1].input[0] = "lost:0"
    path = write(graph, tmp_path / "g.pbtxt")
    assert cli.json("info", path)["nodes"] == 13
    assert faults(cli.check(path)) == [("error", "unresolved-input", "tanh")]


def with_weights(**place):
    node = const("w", desc(shape=[600]), b"")
    node.attr["value"].t.desc.MergeFrom(type(FLOAT)(**place))
    return model(node, output("w", [desc(shape=[600])]))


@pytest.mark.parametrize("wide", [False, True])
def test_an_om_file_has_its_weights_in_a_partition(cli, tmp_path, wide):
    path = tmp_path / "g.om"
    graph = with_weights(data_offset=32, weight_size=2400).SerializeToString()
    for weights in (WEIGHTS, -WEIGHTS):
        kernel = b"kernel" * int(2 + weights[1])
        path.write_bytes(om([(3, kernel), (1, bytes(32) + weights.tobytes()), (0, graph)], wide))
        assert cli.json("tensor", path, "w", "--limit", 600)["values"] == weights.tolist()
    path.write_bytes(om([(0, graph), (1, WEIGHTS.tobytes())], wide))
    assert faults(cli.check(path)) == [("error", "tensor-size", "w")]


def compressed(strings, **attributes):
    """As recent compilers write it. The names come late in their table, so their numbers have two digits."""
    names = ["unused"] * 127 + ["value", "mode", "tags", "note"]
    keys = {name: f"\0{chr(position + 1)}\2" for position, name in enumerate(names[127:])}
    tensor = desc(shape=[600], **{keys["mode"]: 0})
    attributes["value"] = Value(t={"desc": desc(shape=[600]), "data": WEIGHTS.tobytes()})
    graph = model(
        op("w", "Const", "-", outs=[tensor], **{keys[name]: held for name, held in attributes.items()}),
        output("w", [tensor]),
    )
    tables = {"attr_name_enum": names, "attr_value_enum": strings, "om_compress_version": 1}
    tables["attrs_use_string_value"] = [name in ("mode", "tags") for name in names]
    graph.MergeFrom(Model(attr=values(tables)))
    return graph


def test_an_om_file_may_have_compressed_attributes(cli, rpc, tmp_path):
    for strings in (["a", "b"], ["c", "d"]):
        path = write(compressed(strings, mode=1, tags=[1, 0], note=1), tmp_path / "g.om")
        node = cli.json("node", path, "w")
        assert part(node["attributes"], "mode", "tags", "note") == (strings[1], strings[::-1], 1)
        assert node["outputs"][0]["attributes"] == {"mode": strings[0]}
    assert faults(cli.check(path)) == []
    cli.run("apply", path, "sort", "-o", tmp_path / "g.air", code=0)
    assert cli.json("tensor", tmp_path / "g.air", "w", "--limit", 3)["values"] == [0, 1, 2]
    assert cli.json("node", write(compressed(["a"], mode=9), path), "w")["attributes"]["mode"] == 9
    endless = write(compressed(["a" * 10000], tags=[0] * 10000), path).read_bytes()
    assert "limit of 64 times" in only_message(rpc, path, endless)


def test_an_air_file_may_have_its_weights_beside_it_but_not_outside(cli, tmp_path):
    def stored_at(location):
        graph = with_weights()
        graph.graph[0].op[0].attr["location"].s = location
        graph.graph[0].op[0].attr["length"].i = 2400
        return write(graph, tmp_path / "model/g.air")

    (tmp_path / "model/air_weight").mkdir(parents=True)
    for path in ("model/air_weight/w", "w"):
        (tmp_path / path).write_bytes(WEIGHTS.tobytes())
    assert cli.json("tensor", stored_at(b"air_weight/w"), "w", "--limit", 3)["values"] == [0, 1, 2]
    for location in (b"air_weight/gone", b"../w", bytes(tmp_path / "w")):
        assert faults(cli.check(stored_at(location))) == [("error", "external-data", "w")]
        assert cli.run("tensor", tmp_path / "model/g.air", "w").code != 0


def test_a_dump_without_weights_says_so(cli, tmp_path):
    path = write(with_weights(), tmp_path / "g.txt")
    assert faults(cli.check(path)) == []
    assert cli.json("info", path)["parameters"] == 600
    assert "without" in cli.run("tensor", path, "w").err


def test_strings(cli, tmp_path):
    content = struct.pack("<4Q", 32, 1, 34, 2) + b"a\0bc\0"
    path = write(model(const("s", desc("STRING", [2]), content)), tmp_path / "g.air")
    assert cli.json("tensor", path, "s")["values"] == ["a", "bc"]


@pytest.mark.parametrize("form", FORMS)
def test_a_cut_off_file_says_so(rpc, tmp_path, form):
    whole = write(small(), tmp_path / form).read_bytes()
    for length in range(len(whole) // 4, len(whole) - 2, len(whole) // 40):
        assert "cut off" in only_message(rpc, tmp_path / form, whole[:length]), length


@pytest.mark.parametrize(
    ("offset", "patch", "cause"),
    [
        (76, struct.pack("<I", 2**32 - 1), "cut off"),
        (184, struct.pack("<Q", 2**64 - 1), "cut off"),
        (80, b"\1", "encrypted"),
        (256, struct.pack("<I", 0), "0 partitions"),
        (256, struct.pack("<I", 2**31), "2147483648 partitions"),
        (260, struct.pack("<I", 3), "holds no graph"),
        (268, struct.pack("<I", 2**32 - 1), "cut off"),
        (268, struct.pack("<I", 20), "damaged"),
        (0, b"PICO", "PICO"),
    ],
)
def test_an_om_file_that_lies(rpc, tmp_path, offset, patch, cause):
    whole = om([(0, small().SerializeToString())])
    assert cause in only_message(
        rpc, tmp_path / "g.om", whole[:offset] + patch + whole[offset + len(patch) :]
    )


def test_other_files_are_named_for_what_they_are(rpc, tmp_path):
    assert "empty" in only_message(rpc, tmp_path / "g.air", b"")
    assert "LFS" in only_message(rpc, tmp_path / "g.om", b"version https://git-lfs.github.com/spec/v1\n")
    assert "cut off" in only_message(rpc, tmp_path / "g.air", b"\x3a" + b"\xff" * 8 + b"\x7f\x32\x00")


def test_a_syntax_error_has_its_place(cli, tmp_path):
    (tmp_path / "g.txt").write_text('graph {\n  op {\n    nam: "x"\n  }\n}\n')
    printed = cli.run("check", tmp_path / "g.txt", code=1).out
    assert "g.txt:3:" in printed
    assert 'no field named "nam"' in printed


@pytest.mark.parametrize("form", ["g.txt", "g.pbtxt"])
def test_faults_have_their_places_far_into_a_dump(editor, tmp_path, form):
    chain = [op(f"n{n + 1}", "Relu", f"n{n}") for n in range(1000)]
    text = write(model(data("n0"), *chain), tmp_path / form).read_text()
    document = editor.open_text(tmp_path / form, text.replace('"n900:0"', '"gone:0"'))
    (problem,) = document.problems()
    assert document.slice(problem["range"]) == '"gone:0"'
    document.replace('input: "n500:0"', 'inptu: "n500:0"')
    (problem,) = document.problems()
    assert "inptu" in document.line(problem["range"])


def test_deep_nesting_is_refused(rpc, tmp_path):
    def calls(depth):
        graphs = {
            f"g{n}": [op("c", "PartitionedCall", fields={"subgraph_name": [f"g{n + 1}"]})]
            for n in range(depth)
        }
        return model(
            op("c", "PartitionedCall", fields={"subgraph_name": ["g0"]}), **graphs, **{f"g{depth}": []}
        )

    assert rpc.call("model/info", path=write(calls(200), tmp_path / "g.air"))["nodes"] == 201
    assert "256" in only_message(rpc, tmp_path / "g.air", calls(5000).SerializeToString())

    def field(tag, content):
        return (
            bytes([tag, len(content) & 127 | 128, len(content) >> 7 & 127 | 128, len(content) >> 14])
            + content
        )

    held = b""
    for _ in range(2000):
        held = field(0x52, field(0x12, field(0x12, held)))
    graph = field(0x3A, field(0x32, field(0x52, field(0x12, held))))
    assert "256" in only_message(rpc, tmp_path / "g.air", graph)
    text = b"graph { op { " + b"attr { value { func { " * 5000
    assert "deep" in only_message(rpc, tmp_path / "g.txt", text + b"}}}" * 5000 + b"}}")


@pytest.mark.parametrize("form", FORMS)
def test_damage_never_harms_the_daemon(rpc, tmp_path, form):
    graph = branchy()
    graph.graph[0].op.append(const("w", desc(shape=[300]), WEIGHTS[:300]))
    whole = write(graph, tmp_path / form).read_bytes()
    chance = random.Random(1)
    unreadable = 0
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(damaged))] = chance.choice([chance.randrange(256), *b'0-"{} '])
        (tmp_path / form).write_bytes(damaged)
        unreadable += ("error", "unreadable-model", None) in faults(
            rpc.call("model/check", path=tmp_path / form)
        )
    assert 0 < unreadable < 150


@pytest.mark.parametrize("form", ["g.txt", "g.air"])
def test_a_save_parses_only_what_changed_and_finds_moved_weights(cli, tmp_path, form):
    wide = desc(shape=[600])
    chain = [op(f"n{n + 1}", "Relu", f"n{n}", [wide], [wide]) for n in range(20)]
    path = write(model(const("n0", wide, WEIGHTS), *chain), tmp_path / form)
    assert cli.check(path)["reparse"]["parsed"] == 21
    write(model(op("first", "NoOp", outs=[]), const("n0", wide, WEIGHTS), *chain), path)
    assert part(cli.check(path)["reparse"], "parsed", "checked") == (1, 1)
    assert cli.json("tensor", path, "n0", "--limit", 3)["values"] == [0, 1, 2]


def edit_at_random(graph, chance):
    ops = chance.choice(graph.graph).op
    node, other = chance.choice(ops), chance.choice(ops)
    match chance.randrange(9):
        case 0:
            node.type = chance.choice(["Unheard", "Relu", "Add", "Const", "While", "Case"])
        case 1:
            node.input.append(other.name + chance.choice(["", ":0", ":1", ":-1"]))
        case 2:
            del node.input[-1:]
        case 3:
            node.subgraph_name[:] = chance.sample(
                ["yes", "no", "inner", "root", "gone", ""], chance.randrange(3)
            )
        case 4:
            ops.insert(chance.randrange(len(ops)), op(f"n{chance.randrange(30)}", "Neg", f"{other.name}:0"))
        case 5 if len(ops) > 1:
            ops.remove(node)
        case 6:
            chance.choice([node.input_desc, node.output_desc]).append(desc("INT8", [chance.randint(-4, 4)]))
        case 7:
            chance.choice(graph.graph).output[:] = [f"{node.name}:0"]
        case _:
            node.attr[chance.choice(["note", "fusion_scope"])].i = chance.randrange(3)


@pytest.mark.parametrize("form", ["g.txt", "g.pbtxt", "g.air"])
def test_a_save_reads_as_a_fresh_file_does(rpc, tmp_path, form):
    chance = random.Random(2)
    graph = Model()
    for step in range(120):
        if step % 30 == 0:
            graph = branchy()
        edit_at_random(graph, chance)
        watched, fresh = write(graph, tmp_path / form), write(graph, tmp_path / f"{step}{form}")
        for method, field in (("model/check", "diagnostics"), ("model/text", "text")):
            assert rpc.call(method, path=watched)[field] == rpc.call(method, path=fresh)[field], step
