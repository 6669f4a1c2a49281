"""The language server on TensorFlow's and GE's graphs, and the whole description of a GE op."""

import pytest
from harness import RpcError
from named_graphs import BINARY_FORMS, NET, TEXT_FORMS, faults, format_of, write_graph, write_saved_model

TYPO = NET.replace("Add copy", "Add cpy")

DESCRIBED = """graph {
  name: "net"
  op { name: "image" type: "Data" input: ""
    output_desc { dtype: DT_FLOAT16 shape { dim: [-1, 1, 8, 8, 16] } layout: "NC1HWC0" } }
  op { name: "fused" type: "AcmeFused" input: "image:0" input: "" input: "image:0" input: "image:-1"
    attr { key: "_input_name_key" value { list { s: ["bias", "rest0", "x"] val_type: VT_LIST_STRING } } }
    attr { key: "_input_name_value" value { list { i: [1, 2, 0] val_type: VT_LIST_INT } } }
    attr { key: "_ir_inputs_key" value { list { s: ["x", "bias", "rest"] val_type: VT_LIST_STRING } } }
    attr { key: "_ir_inputs_value" value { list { i: [0, 1, 2] val_type: VT_LIST_INT } } }
    attr { key: "_output_name_key" value { list { s: "y" val_type: VT_LIST_STRING } } }
    attr { key: "_output_name_value" value { list { i: 0 val_type: VT_LIST_INT } } }
    attr { key: "_attached_stream_id" value { i: 5 } }
    attr { key: "alpha" value { f: 0.1 } }
    id: 7 stream_id: 2 input_i: [512, 1024] output_i: 2048 workspace: 4096 workspace_bytes: 96
    input_desc { dtype: DT_FLOAT16 shape { dim: [-1, 1, 8, 8, 16] } layout: "NC1HWC0" }
    input_desc { layout: "FORMAT_RESERVED" }
    input_desc { dtype: DT_FLOAT16 shape { dim: [-1, 1, 8, 8, 16] } layout: "NC1HWC0" }
    output_desc { dtype: DT_FLOAT16 shape { dim: [-1, 1, 8, 8, 16] } layout: "NC1HWC0"
      attr { key: "origin_format" value { s: "NCHW" } }
      attr { key: "origin_shape" value { list { i: [-1, 3, 8, 8] val_type: VT_LIST_INT } } }
      attr { key: "shape_range" value { list_list_int { list_list_i { list_i: [1, 32] } } } } }
    subgraph_name: "inner" }
}
graph { name: "inner" op { name: "idle" type: "NoOp" } }
"""

FUNCTION = """node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "call" op: "PartitionedCall" input: "x"
  attr { key: "Tin" value { list { type: DT_FLOAT } } } attr { key: "Tout" value { list { type: DT_FLOAT } } }
  attr { key: "f" value { func { name: "twice" } } } }
library { function {
  signature { name: "twice" input_arg { name: "p" type: DT_FLOAT } output_arg { name: "q" type: DT_FLOAT } }
  node_def { name: "sum" op: "Add" input: "p" input: "p" attr { key: "T" value { type: DT_FLOAT } } }
  node_def { name: "last" op: "Neg" input: "sum:z:0" attr { key: "T" value { type: DT_FLOAT } } }
  ret { key: "q" value: "last:y:0" }
} }
"""


@pytest.fixture(params=TEXT_FORMS)
def open_text(request, editor, tmp_path):
    def open_graph(graph=NET, change=lambda text: text):
        path = write_graph(tmp_path / request.param, graph)
        document = editor.open_text(path, change(path.read_text()))
        document.is_ge = format_of(path) == "ge"
        document.read = lambda name: f'"{name}:0"' if document.is_ge else f'"{name}"'
        document.wait = lambda name: f'"{name}:-1"' if document.is_ge else f'"^{name}"'
        return document

    return open_graph


def at_start(quoted):
    return f'input: "|{quoted[1:]}'


@pytest.mark.parametrize("change", [str, lambda text: "# 𝒳é\n" + text.replace("\n", "\r\n")])
def test_a_fault_is_underlined_and_its_fix_mends_the_text(open_text, change):
    text = open_text(TYPO, change)
    assert text.faults() == [("unresolved-input", text.read("cpy"))]
    (action,) = text.actions(at_start(text.read("cpy")))
    text.apply(action["edit"])
    assert text.faults() == []
    assert text.read("copy") in text.text
    text.replace(text.wait("gate"), text.wait("lost"))
    assert ("unresolved-input", text.wait("lost")) in text.faults()


def test_a_syntax_error_has_its_place(open_text):
    text = open_text()
    text.replace('name: "sum"', 'nmae: "sum"')
    (problem,) = text.problems()
    assert (problem["code"], text.line(problem["range"])) == ("unreadable-model", 'nmae: "sum"')


def test_places_stay_true_when_lines_are_inserted_above(open_text):
    text = open_text(TYPO)
    text.problems()
    text.replace('name: "act"', '# one\n# two\nname: "act"')
    assert text.faults() == [("unresolved-input", text.read("cpy"))]


def test_definitions_and_references_follow_both_kinds_of_edge(open_text):
    text = open_text()
    assert text.line(text.at("definition", at_start(text.read("copy")))["range"]) == 'name: "copy"'
    assert text.line(text.at("definition", at_start(text.wait("gate")))["range"]) == 'name: "gate"'

    def references(marked):
        return [
            text.slice(found["range"])
            for found in text.at("references", marked, context={"includeDeclaration": True})
        ]

    assert references('name: "|act"') == ['"act"', text.read("act"), text.wait("act")]
    assert (
        references('name: "|gate"')
        == references(at_start(text.wait("gate")))
        == ['"gate"', text.wait("gate")]
    )


def test_hovers_and_symbols(open_text):
    text = open_text()
    assert "copy: float32[2, 4]" in text.hover(at_start(text.read("copy")))
    assert "NoOp" in text.hover(at_start(text.wait("gate")))
    assert ("Add(x1, x2) -> y" if text.is_ge else "Add(x, y) -> z") in text.hover('"|Add"')
    assert "sum" in str(text.call("documentSymbol"))
    assert text.at("graphlens/nodeAt", 'name: "|sum"')["nodeId"] == "main#5"


def test_completion_offers_ops_and_nodes(open_text):
    text = open_text()

    def offers(marked):
        return {item["label"] for item in text.at("completion", marked)["items"]}

    assert {"Tanh", "Sigmoid"} <= offers('"|Tanh"')
    assert {"act", "w"} <= offers(at_start(text.read("copy")))


def test_renaming_a_node_renames_every_edge_to_it(open_text):
    text = open_text()
    before = text.text
    with pytest.raises(RpcError, match="taken"):
        text.at("rename", 'name: "|act"', newName="gate")
    text.apply(text.at("rename", at_start(text.wait("act")), newName="layer/relu"))
    assert text.text == before.replace("act", "layer/relu")
    assert text.faults() == []


def test_a_function_is_reached_from_its_call_and_renamed_within(editor, tmp_path):
    text = editor.open_text(tmp_path / "net.pbtxt", FUNCTION)
    assert text.faults() == []
    assert text.line(text.at("definition", 'key: "|f"')["range"]).startswith('signature { name: "twice"')
    assert text.slice(text.at("definition", '"|sum:z:0"')["range"]) == '"sum"'
    text.apply(text.at("rename", 'name: "|last"', newName="end"))
    assert text.text == FUNCTION.replace("last", "end")


@pytest.mark.parametrize("name", BINARY_FORMS)
def test_a_binary_graph_is_served_as_a_listing(editor, cli, tmp_path, name):
    path = write_graph(tmp_path / name, TYPO)
    listing = editor.open_listing(path)
    (problem,) = editor.problems(listing.uri, bool)
    assert listing.slice(problem["range"]) == "cpy"
    assert listing.line(listing.at("definition", "after |gate")["range"]).endswith("# gate")
    assert "act: float32[2, 4]" in listing.hover("Identity(|act")
    assert len(listing.at("references", "Identity(|act", context={"includeDeclaration": False})) == 2
    assert "gate" in [token[0] for token in listing.tokens()]

    (action,) = listing.actions("|cpy")
    written = editor.call("workspace/executeCommand", **action["command"])["output"]
    assert (written, faults(cli.check(written))) == (str(path.with_stem("net.fixed")), [])

    write_graph(path)
    assert editor.wait_for("workspace/textDocumentContent/refresh") == {"uri": listing.uri}
    assert "Add(copy, w" in editor.content(listing.uri)


def test_the_fixed_copy_of_a_saved_model_is_one_too(editor, cli, tmp_path):
    folder = write_saved_model(tmp_path / "export", TYPO)
    assert editor.call("graphlens/openModel", path=folder)["counts"]["error"] == 1
    (action,) = editor.open_listing(folder / "saved_model.pb").actions("|cpy")
    editor.call("workspace/executeCommand", **action["command"])
    assert faults(cli.check(tmp_path / "export.fixed")) == []
    assert len(cli.json("info", tmp_path / "export.fixed")["signatures"]) == 1


def test_node_gives_the_whole_description_of_an_op(cli, tmp_path):
    path = tmp_path / "ge_proto_1_Build.txt"
    path.write_text(DESCRIBED)
    node = cli.json("node", path, "fused")
    assert [(port["port"], port["portKind"], port["offset"]) for port in node["inputs"]] == [
        ("x", "required", 512),
        ("bias", "optional", None),
        ("rest0", "dynamic", 1024),
    ]
    output = {
        "port": "y",
        "dtype": "float16",
        "shape": [None, 1, 8, 8, 16],
        "layout": "NC1HWC0",
        "shapeRange": [[1, 32]],
        "originShape": [None, 3, 8, 8],
        "originLayout": "NCHW",
        "offset": 2048,
    }
    assert output.items() <= node["outputs"][0].items()
    placement = {
        "opId": 7,
        "stream": 2,
        "attachedStreams": [5],
        "subgraphNames": ["inner"],
        "workspaces": [{"offset": 4096, "bytes": 96}],
        "controlInputs": ["image"],
    }
    assert placement.items() <= node.items()
    assert node["attributes"]["alpha"] == 0.1

    text = cli.run("node", path, "fused", code=0).out
    for piece in (
        "bias (optional)",
        "rest0 (dynamic)",
        "range [[1, 32]]",
        "origin float16[?, 3, 8, 8] NCHW",
        "offset 2048",
        "attached streams",
        "96 bytes at offset 4096",
        "inner",
    ):
        assert piece in text


def test_hover_gives_it_too(editor, tmp_path):
    hover = editor.open_text(tmp_path / "ge_proto_1_Build.txt", DESCRIBED).hover('name: "|fused"')
    for piece in (
        "input 1 bias (optional): not set",
        "input 2 rest0 (dynamic)",
        "NC1HWC0",
        "NCHW",
        "32",
        "at offset 2048",
        "stream 2, attached 5",
        "workspace of 96 bytes at offset 4096",
        "subgraph inner",
        "alpha=0.1",
    ):
        assert piece in hover
    assert {"subgraph inner", "alpha=0.1"} <= set(hover.splitlines())
