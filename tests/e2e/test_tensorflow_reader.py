"""Reading TensorFlow's files: containers, wiring, functions, tensors, saves and bad input."""

import json
import random

import numpy as np
import pytest
from google.protobuf.internal.encoder import _VarintBytes
from graph_defs import build, errors, run, write
from harness import memory_bound

FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'
SMALL = f"""node {{ name: "x" op: "Placeholder" attr {{ key: "dtype" value {{ type: DT_FLOAT }} }} }}
node {{ name: "y" op: "Relu" input: "x:0" {FLOAT} }}
node {{ name: "z" op: "Neg" input: "y" input: "^x" device: "/cpu:0" {FLOAT} }}
versions {{ producer: 1000 }}
"""


def text_file(tmp_path, text, name="graph.pbtxt"):
    (tmp_path / name).write_bytes(text.encode())
    return tmp_path / name


def only_message(cli, path):
    (diagnostic,) = cli.check(path)["diagnostics"]
    assert diagnostic["code"] == "unreadable-model"
    return diagnostic["message"]


def test_every_file_of_the_corpus_loads(cli, shared):
    folder = shared / "corpus/tensorflow"
    manifest = json.loads((folder / "manifest.json").read_text())
    found = {entry["file"]: cli.json("info", folder / entry["file"]) for entry in manifest}
    assert {name: (info["format"], info["nodes"]) for name, info in found.items()} == {
        entry["file"]: ("tensorflow", entry["nodes"]) for entry in manifest
    }


def test_a_search_finds_each_model_of_the_corpus_once(cli, shared):
    folder = shared / "corpus/tensorflow"
    results = cli.json("check", folder)["models"]
    assert len(results) == len(json.loads((folder / "manifest.json").read_text()))


@pytest.mark.parametrize(
    "text",
    [
        SMALL,
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        "\n# A comment\n" + SMALL.replace('"', "'"),
        SMALL.replace("{", "<").replace("}", ">").replace("node <", "node: <"),
        "versions { producer: 1000 }\n" + SMALL.rsplit("versions", 1)[0],
        f"graph_def {{ {SMALL} }}",
        f"meta_graphs {{ graph_def {{ {SMALL} }} }}",
    ],
    ids=["plain", "windows", "quotes", "angles", "versions first", "MetaGraph", "SavedModel"],
)
def test_ports_and_control_inputs_in_any_spelling(cli, tmp_path, text):
    path = text_file(tmp_path, text, "mödel 1.TXT")
    result = cli.check(path)
    assert (result["format"], result["diagnostics"]) == ("tensorflow", [])
    assert cli.json("node", path, "y")["inputs"][0]["producer"] == "x"
    assert cli.json("node", path, "z")["controlInputs"] == ["x"]


def test_a_check_says_that_it_leaves_further_meta_graphs_out(cli, tmp_path):
    [found] = cli.check(text_file(tmp_path, f"meta_graphs {{ graph_def {{ {SMALL} }} }}" * 3))["diagnostics"]
    assert (found["code"], found["severity"]) == ("unchecked-graphs", "warning")
    assert "3 graphs" in found["message"]


def test_binary_containers_are_told_by_content(cli, tf, tmp_path):
    graph = build(tf, lambda: tf.negative(tf.placeholder(tf.float32, [2])))
    with_ops = tf.train.export_meta_graph(graph=tf.Graph(), graph_def=graph)
    bare = tf.MetaGraphDef(graph_def=graph).SerializeToString()
    for content in (
        graph.SerializeToString(),
        with_ops.SerializeToString(),
        bare,
        b"\x08\x01" + field(2, bare),
        # The saved objects first, and so long that nothing else is near the start.
        b"\x08\x01" + field(2, field(7, field(1, field(13, b"n" * 9000))) + bare),
    ):
        (tmp_path / "model.onnx").write_bytes(content)
        info = cli.json("info", tmp_path / "model.onnx")
        assert (info["format"], info["nodes"]) == ("tensorflow", 2)


def test_the_other_formats_are_not_taken_for_it(cli, save, shared, tmp_path):
    model = '<ir_version: 8, opset_import: ["" : 17]> g (float[2] x) => (float[2] y) { y = Neg(x) }'
    assert cli.check(save(model, "saved_model.pb"))["format"] == "onnx"
    for folder in ("tensorflow", "ge"):
        results = cli.json("check", shared / "corpus" / folder)["models"]
        assert {result["format"] for result in results} == {folder}


def test_a_syntax_error_has_its_place(cli, tmp_path):
    path = text_file(tmp_path, SMALL.replace('op: "Relu"', 'opp: "Relu"'))
    assert 'no field named "opp"' in only_message(cli, path)
    assert "graph.pbtxt:2:" in cli.run("check", path, code=1).out


def test_an_editor_finds_its_way_in_the_text(editor, tmp_path):
    text = SMALL.replace('input: "y"', 'input: "yy"')
    document = editor.open_text(tmp_path / "graph.pbtxt", text)
    (problem,) = [each for each in document.problems() if each["code"] == "unresolved-input"]
    assert document.slice(problem["range"]) == '"yy"'


def test_a_cut_off_file_says_where(cli, tf, tmp_path):
    whole = build(tf, lambda: tf.negative(tf.constant(np.arange(4000.0)))).SerializeToString()
    for length in (12, 40, 5000, len(whole) - 1):
        (tmp_path / "graph.pb").write_bytes(whole[:length])
        assert f"cut off at byte {length}" in only_message(cli, tmp_path / "graph.pb")


def head(number, size):
    """The start of a field that holds bytes."""
    return bytes([number << 3 | 2]) + _VarintBytes(size)


def field(number, content):
    return head(number, len(content)) + content


NO_OP = field(1, field(1, b"a") + field(2, b"NoOp"))
CONST = field(1, b"c") + field(2, b"Const")


def nested_functions(depth):
    entry = b""
    for _ in range(depth):
        entry = field(1, b"f") + field(2, field(10, field(2, entry)))
    return NO_OP + field(1, CONST + field(5, entry))


BAD_FILES = {
    "a node of a terabyte": (NO_OP + head(1, 2**40) + CONST, "is cut off at byte"),
    "a length past 63 bits": (NO_OP + head(1, 2**64 - 1) + CONST, "longer than the message"),
    "a long attribute": (NO_OP + field(1, CONST + head(5, 2**31)) + NO_OP, "longer than the message"),
    "a long function": (NO_OP + field(2, head(1, 2**31)) + NO_OP, "longer than the message"),
    "a long graph": (b"\x08\x01" + field(2, head(2, 2**31) + NO_OP) + b"\x08\x01", "longer than the message"),
    "deep functions": (nested_functions(3000), "deeper than the limit of 256"),
    "deep text": (
        b'node { name: "a" op: "NoOp" ' + b'attr { key: "f" value { func { ' * 50_000,
        "deeper than the limit of",
    ),
    "half a text": (SMALL.encode()[:130], "ends in the middle of a message"),
    "half a string": (SMALL.encode()[:25], "ends in the middle of a message"),
    "no graph": (b"saved_model_schema_version: 1", "the SavedModel holds no graph"),
}


def test_bad_files_are_refused_in_little_memory(new_daemon, tmp_path):
    daemon = new_daemon()
    for name, (content, cause) in BAD_FILES.items():
        (tmp_path / name).write_bytes(content)
        assert cause in only_message(daemon, tmp_path / name), name
    # A hole in a file takes no room on the disk.
    with (tmp_path / "huge.pb").open("wb") as file:
        file.truncate(file.write(NO_OP + head(15, 2**32)) + 2**32)
    assert "limit of 2 GB" in only_message(daemon, tmp_path / "huge.pb")
    assert daemon.json("daemon", "status")["memory"]["peak"] < memory_bound(200)


@pytest.mark.parametrize("place", [[1], [2, 1, 3]], ids=["graph", "function"])
def test_a_check_does_not_read_a_large_constant(new_daemon, tmp_path, place):
    size = 2**30
    start = head(4, size)
    before = [
        (8, b"\x08\x04" + field(2, field(2, b"\x08" + _VarintBytes(size)))),
        (2, b""),
        (5, field(1, b"value")),
        (place[-1], CONST + field(5, field(1, b"dtype") + field(2, b"\x30\x04"))),
        *([(1, field(1, field(1, b"f"))), (2, b"")] if len(place) > 1 else []),
    ]
    for number, fields in before:
        start = head(number, len(fields + start) + size) + fields + start
    with (tmp_path / "graph.pb").open("wb") as file:
        file.truncate(file.write(NO_OP + start) + size)
    daemon = new_daemon()
    assert errors(daemon.check(tmp_path / "graph.pb")) == []
    assert daemon.json("node", tmp_path / "graph.pb", "c")["outputs"][0]["shape"] == [size]
    assert daemon.json("daemon", "status")["memory"]["peak"] < memory_bound(200)


def test_a_small_file_cannot_ask_for_endless_outputs(cli, tmp_path):
    node = 'node {{ name: "n{}" op: "Unpack" attr {{ key: "num" value {{ i: 60000 }} }} }}\n'
    path = text_file(tmp_path, "".join(map(node.format, range(2000))))
    assert "more outputs" in only_message(cli, path)


def branchy(tf):
    x = tf.placeholder(tf.float32, [4, 300], name="x")

    def halves():
        return tf.math.top_k(tf.split(x * np.ones(300, np.float32), 2)[1], 3).values

    tf.identity(tf.cond(tf.reduce_sum(x) > 0, halves, lambda: x[:2, :3]), name="y")


def test_a_function_names_outputs_by_their_ports(cli, tf, tmp_path):
    graph = build(tf, lambda: branchy(tf))
    assert cli.json("node", write(graph, tmp_path / "good.pb"), "y")["outputs"][0]["shape"] == [2, 3]
    (reader,) = (n for f in graph.library.function for n in f.node_def if n.op == "TopKV2")
    for wrong in (":output:2", ":outputs:1", ":1", ""):
        reader.input[0] = reader.input[0].split(":")[0] + wrong
        assert errors(cli.check(write(graph, tmp_path / "bad.pb"))) == [("unresolved-input", reader.name)]


def test_damage_never_harms_the_daemon(rpc, tf, tmp_path):
    whole = build(tf, lambda: branchy(tf), add_shapes=True).SerializeToString()
    chance = random.Random(1)
    unreadable = 0
    for round_ in range(300):
        damaged = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        path = tmp_path / f"graph{round_ % 2}.pb"
        path.write_bytes(damaged)
        unreadable += ("unreadable-model", None) in errors(rpc.call("model/check", path=path))
    assert 0 < unreadable < 300


def constant(tf, dtype, size, **data):
    graph = tf.GraphDef()
    node = graph.node.add(name="c", op="Const")
    node.attr["dtype"].type = tf.as_dtype(dtype).as_datatype_enum
    tensor = node.attr["value"].tensor
    tensor.CopyFrom(
        type(tensor)(dtype=node.attr["dtype"].type, tensor_shape={"dim": [{"size": size}]}, **data)
    )
    return graph


LISTS = [
    ("float32", "float_val", [1.5, -2, 3]),
    ("float64", "double_val", [1.5, -2, 3]),
    ("float16", "half_val", [0x3C00, 0xC000, 0x4200]),
    ("bfloat16", "half_val", [0x3F80, 0xC000, 0x4040]),
    ("int8", "int_val", [1, -2, 3]),
    ("uint16", "int_val", [1, 60000, 3]),
    ("int32", "int_val", [1, -2, 3]),
    ("int64", "int64_val", [1, -(2**40), 3]),
    ("uint32", "uint32_val", [1, 2**31, 3]),
    ("uint64", "uint64_val", [1, 2**40, 3]),
    ("bool", "bool_val", [False, False, True]),
]


@pytest.mark.parametrize(("dtype", "listing", "values"), LISTS, ids=[each[0] for each in LISTS])
def test_lists_of_values_read_as_tensorflow_reads_them(rpc, tf, tmp_path, dtype, listing, values):
    # Full, short, empty and too long; kept in memory, and skipped.
    for size, times in [
        (3, 1),
        (7, 1),
        (5, 0),
        (2, 1),
        (3000, 1),
        (3000, 0),
        (3000, 1000),
        (3000, 700),
        (9, 700),
    ]:
        graph = constant(tf, dtype, size, **{listing: values * times})
        path = write(graph, tmp_path / f"{size}-{times}.pb")
        assert errors(rpc.call("model/check", path=path)) == []
        found = rpc.call("model/tensor", path=path, name="c", limit=size)["values"]
        assert found == run(tf, graph, "c:0").tolist(), (size, times)


@pytest.mark.parametrize(
    "data",
    [{"string_val": [b"a", b"bc", b"bc"]}, {"string_val": [b"a", b"bc"]}, {"tensor_content": b"\1\2\2abcbc"}],
)
def test_strings(cli, tf, tmp_path, data):
    graph = constant(tf, "string", 3, **data)
    assert run(tf, graph, "c:0").tolist() == [b"a", b"bc", b"bc"]
    assert cli.json("tensor", write(graph, tmp_path / "c.pb"), "c")["values"] == ["a", "bc", "bc"]


@pytest.mark.parametrize("size", [3, 3001])
def test_narrow_integers_take_a_byte_each(cli, tf, tmp_path, size):
    values = [(i % 16) - 8 for i in range(size)]
    graph = constant(tf, "int8", size, tensor_content=bytes(value & 15 for value in values))
    graph.node[0].attr["dtype"].type = graph.node[0].attr["value"].tensor.dtype = 29
    assert cli.json("tensor", write(graph, tmp_path / "c.pb"), "c", "--limit", size)["values"] == values


def test_one_value_may_fill_a_huge_shape(cli, tf, tmp_path):
    path = write(constant(tf, "float32", 10**12, float_val=[1]), tmp_path / "c.pb")
    assert errors(cli.check(path)) == []
    assert cli.json("node", path, "c")["outputs"][0]["shape"] == [10**12]


def test_a_save_parses_only_what_changed_and_finds_moved_weights(cli, tf, tmp_path):
    def make():
        value = tf.constant(np.arange(1000, dtype=np.float32), name="w")
        for _ in range(20):
            value = tf.nn.relu(value)

    graph, path = build(tf, make), tmp_path / "graph.pb"
    assert cli.check(write(graph, path))["reparse"]["parsed"] == 21
    graph.node[0].attr["value"].tensor.tensor_content = np.full(1000, 7, np.float32).tobytes()
    graph.node.insert(0, tf.NodeDef(name="first", op="NoOp"))
    assert cli.check(write(graph, path))["reparse"]["parsed"] == 1
    assert cli.json("tensor", path, "w", "--limit", 2)["values"] == [7, 7]


def test_a_save_reads_as_a_fresh_file_does(rpc, tf, tmp_path):
    """A node's outputs depend on its readers, and a function's body on the functions that it calls."""
    graph = build(tf, lambda: branchy(tf), add_shapes=True)
    chance = random.Random(2)
    watched = tmp_path / "watched.pb"
    for step in range(120):
        edited = tf.GraphDef.FromString(graph.SerializeToString())
        functions = edited.library.function
        nodes = chance.choice([edited.node, *(function.node_def for function in functions)])
        node, other = chance.choice(nodes), chance.choice(nodes)
        match chance.randrange(5):
            case 0:
                node.op = chance.choice(["Unheard", "Relu", *(each.signature.name for each in functions)])
            case 1:
                node.input.append(other.name + chance.choice(["", ":1", ":3", ":output:0", ":identity:0"]))
            case 2:
                chance.choice(functions).signature.output_arg.add(name=f"more{step}", type=1)
            case 3:
                del node.input[-1:]
            case _:
                node.attr["_note"].i = step
        graph = edited
        fresh = write(graph, tmp_path / f"{step}.pb")
        write(graph, watched)
        for method, part in (("model/check", "diagnostics"), ("model/text", "text")):
            assert rpc.call(method, path=watched)[part] == rpc.call(method, path=fresh)[part], step


def test_a_given_shape_follows_its_signature_key_to_another_node(rpc, tf, tmp_path):
    with tf.Graph().as_default() as graph:
        x, y = (tf.compat.v1.placeholder(tf.float32, [None, None], name) for name in "xy")
        tf.add(tf.negative(x, name="from_x"), y, name="z")
    meta_graph = tf.compat.v1.MetaGraphDef(graph_def=graph.as_graph_def())
    signature = meta_graph.signature_def["serving_default"]
    signature.outputs["out"].name = "z:0"
    path = tmp_path / "saved_model.pb"
    for tensor, shape in (("y:0", "[?, ?]"), ("x:0", "[3, 5]")):
        signature.inputs["fed"].name = tensor
        path.write_bytes(b"\x08\x01" + field(2, meta_graph.SerializeToString()))
        text = rpc.call("model/text", path=path, inputShapes=["fed=3,5"])["text"]
        assert f"from_x: float32{shape}" in text
