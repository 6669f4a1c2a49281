"""Text models, checked and edited as they are typed."""

import random

import onnx
import pytest
from google.protobuf import text_format
from harness import ROOT, RpcError
from lsp_client import HEADER

BROKEN = (ROOT / "examples" / "broken.onnxtxt").read_text()
CLASSIFIER = (ROOT / "examples" / "classifier.onnxtxt").read_text()
SCOPES = """<ir_version: 8, opset_import: ["": 17, "local": 1]>
net (float[2] x, bool flag, float[2] w = {1, 2}) => (float[2] y) <float[2] a> {
  [first] a = Add(x, w)  # a
  b = If<
    then_branch = yes () => (float[2] t) { t = Neg(a) },
    else_branch = no () => (float[2] t) { t = Abs(w) }>(flag)
  y = local.Scale<by = 2.0>(b)
}
<domain: "local", opset_import: ["": 17]>
Scale<by> (a) => (q) { k = Constant<value_float: float = @by>()  q = Mul(a, k) }
"""


def as_textproto(text):
    return text_format.MessageToString(onnx.parser.parse_model(text))


def parsed(document):
    """By ONNX's own parsers."""
    if document.uri.endswith(".onnxtxt"):
        return onnx.parser.parse_model(document.text)
    return text_format.Parse(document.text, onnx.ModelProto())


@pytest.fixture
def own(editor, tmp_path):
    return lambda text: editor.open_text(tmp_path / "mon modèle.onnxtxt", text)


@pytest.fixture
def textproto(editor, tmp_path):
    return lambda text: editor.open_text(tmp_path / "net.pbtxt", text)


@pytest.fixture(params=["own", "textproto"])
def either(request, own, textproto):
    return own if request.param == "own" else lambda text: textproto(as_textproto(text))


def test_the_buffer_is_checked_and_not_the_file(editor, tmp_path):
    path = tmp_path / "net.onnxtxt"
    path.write_text(CLASSIFIER)
    editor.call("graphlens/openModel", path=path)
    document = editor.open_text(path, CLASSIFIER)
    assert document.faults() == []
    document.replace("scores, bias", "scores, bais")
    assert ("unresolved-input", "bais") in document.faults()
    document.replace("Relu(edges)", "Relu(edges")
    assert "unreadable-model" in [code for code, _ in document.faults()]
    assert "edges: float32[batch, 2, 7, 7]" in document.hover("|edges =")
    document.close()
    assert editor.problems(document.uri, lambda problems: not problems) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_true_positions_with_crlf_a_bom_and_wide_letters(new_editor, tmp_path, encoding, start):
    text = (
        HEADER.strip()
        + ' g (float[2] "𝒳é") => (float[2] y) { t = Add("𝒳é", one)\r\n\t["名"] y = Add(t, two) }\r\n'
    )
    editor = new_editor().initialize(encoding)
    document = editor.open_text(tmp_path / "net.onnxtxt", start + text)
    assert document.faults() == [("unresolved-input", "one"), ("unresolved-input", "two")]
    document.replace("one", '"𝒳é"')
    assert document.faults() == [("unresolved-input", "two")]

    # On disk, the mark is no character to the client.
    path = tmp_path / "saved.onnxtxt"
    path.write_bytes((start + text).encode())
    editor.call("graphlens/openModel", path=path)
    document.text = text
    assert [document.slice(problem["range"]) for problem in editor.published()[path.as_uri()]] == [
        "one",
        "two",
    ]


def test_random_edits_leave_the_server_with_the_clients_text(own):
    chance = random.Random(1)
    document = own(SCOPES)
    pieces = ["", "\n", "(", ")", "<", ">", "{", "}", '"', ",", "é𝒳", "= ", "#", "a", "["]

    def place(offset):
        lines = document.text[:offset].split("\n")
        return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}

    for _ in range(40):
        changes = []
        for _ in range(3):
            start = chance.randrange(len(document.text))
            end, text = min(start + chance.randrange(4), len(document.text)), chance.choice(pieces)
            changes.append({"range": {"start": place(start), "end": place(end)}, "text": text})
            document.text = document.text[:start] + text + document.text[end:]
        document.send_changes(changes)
        edited = document.problems()
        for method in ["hover", "completion", "definition", "documentHighlight"]:
            document.call(method, position=place(chance.randrange(len(document.text))))
        for method in ["documentSymbol", "foldingRange", "inlayHint", "codeAction", "semanticTokens/full"]:
            document.call(method)
        document.send_changes([{"text": document.text}])
        assert document.problems() == edited
        if chance.random() < 0.3:
            document.text = SCOPES
            document.send_changes([{"text": SCOPES}])


def test_textproto_faults_stand_at_their_fields(textproto):
    document = textproto(as_textproto(BROKEN))
    assert ("unresolved-input", '"bais"') in document.faults()
    document.replace('op_type: "Relu"', 'optype: "Relu"')
    (problem,) = document.problems()
    assert (problem["code"], document.line(problem["range"])) == ("unreadable-model", 'optype: "Relu"')


def test_a_pbtxt_that_is_no_model_is_left_alone(editor, textproto, own):
    config = textproto('name: "resnet"\nplatform: "onnxruntime_onnx"\ninput { name: "x" }\n')
    assert config.at("completion", "input { |") is None
    assert own("").faults() == [("unreadable-model", "")]
    assert config.uri not in editor.published()


def test_navigation_hints_and_symbols(either):
    document = either(CLASSIFIER)
    is_own = document.uri.endswith(".onnxtxt")
    use = "Relu(|edges" if is_own else 'input: "|edges'
    assert "edges: float32[batch, 2, 7, 7]" in document.hover(use)
    definition = document.at("definition", use)["range"]
    assert definition["start"] == document.position("|edges =" if is_own else 'output: |"edges')
    assert document.at("graphlens/nodeAt", use)["nodeId"] == "main#1"
    assert {"position": definition["end"], "label": ": float32[batch, 2, 7, 7]", "kind": 1} in document.call(
        "inlayHint"
    )
    (graph,) = document.call("documentSymbol")
    (relu,) = [symbol for symbol in graph["children"] if symbol["name"] == "relu"]
    assert "Relu" in document.slice(relu["range"])
    assert ("axis" if is_own else '"axis"', "property") in document.tokens()
    assert document.call("foldingRange")[0]["startLine"] == graph["range"]["start"]["line"]


def test_a_value_of_which_nothing_is_known_has_no_hint(own):
    document = own(HEADER + "g (float[2] x) => (float[2] y) { a = Rellu(x)  b = Abs(a)  y = Neg(x) }")
    assert [hint["label"] for hint in document.call("inlayHint")] == [": float32[2]"]


def complete(document, old, typed):
    """Types in place of `old`, with the cursor at the bar."""
    document.problems()
    document.replace(old, typed.replace("|", ""))
    return {item["label"]: item for item in document.at("completion", typed)["items"]}


@pytest.mark.parametrize(
    ("old", "typed", "offered", "withheld"),
    [
        (
            "= Add(x, w)",
            "= Sof|",
            ["Softmax", "local.Scale", "LayerNormalization"],
            ["Gelu", "Upsample", "x"],
        ),
        ("= Add(x, w)", "= Conv<|", ["kernel_shape", "group"], ["axis"]),
        ("= Add(x, w)", "= Conv<pads = [1, 2], |>(x)", ["group"], ["pads"]),
        ("Scale<by = 2.0>", "Scale<b|>", ["by"], []),
        ("Add(x, w)", "Add(x, |", ["x", "w", "flag"], ["a", "b", "Relu"]),
        ("Neg(a)", "Neg(|)", ["a", "x"], ["t", "b", "y", "k"]),
        ("Mul(a, k)", "Mul(a, |)", ["a", "k"], ["x", "q"]),
    ],
)
def test_completion(own, old, typed, offered, withheld):
    items = complete(own(SCOPES), old, typed)
    assert [label for label in offered + withheld if label in items] == offered


def test_nothing_is_completed_in_a_comment_or_a_number(own):
    document = own(SCOPES.replace("Add(x, w)", "Add(x, # note\n w)"))
    for marked in ["# no|te", "# note|", "2.|0"]:
        assert document.at("completion", marked)["items"] == []


def test_a_completion_replaces_what_was_typed(own):
    document = own(SCOPES.replace("flag", '"the flag"'))
    document.edit([complete(document, "local.Scale<", "local.Sc|<")["local.Scale"]["textEdit"]])
    document.edit([complete(document, '>("the flag")', ">(th|)")["the flag"]["textEdit"]])
    assert document.text == SCOPES.replace("flag", '"the flag"')


@pytest.mark.parametrize(
    ("old", "typed", "label", "result"),
    [
        ('op_type: "Relu"', 'op_type: "Sig|', "Sigmoid", 'op_type: "Sigmoid"\n'),
        ('input: "edges"', 'input: "e|"', "edges", 'input: "edges"\n'),
        ('input: "edges"', "input: [|]", "image", 'input: ["image"]\n'),
        ('name: "axis"', 'name: "a|"', "axis", 'name: "axis"\n'),
        ('op_type: "Relu"', "op_t|", "op_type", " op_type\n"),
        ("type: INTS", "type: FL|", "FLOATS", "type: FLOATS\n"),
    ],
)
def test_completion_in_textproto(textproto, old, typed, label, result):
    document = textproto(as_textproto(CLASSIFIER))
    document.edit([complete(document, old + "\n", typed + "\n")[label]["textEdit"]])
    assert result in document.text


def test_rename_follows_scopes_and_stated_types(either):
    document = either(SCOPES)
    is_own = document.uri.endswith(".onnxtxt")
    document.apply(document.at("rename", "Neg(|a" if is_own else 'output: "|a"', newName='the "sum"'))
    document.apply(document.at("rename", "Abs(|w" if is_own else 'input: "|w"', newName="v"))
    document.apply(document.at("rename", "|first", newName="one"))
    assert document.faults() == []
    expected = SCOPES.replace("[first] a", r'[one] "the \"sum\""').replace("] a>", r'] "the \"sum\"">')
    expected = expected.replace("Neg(a)", r'Neg("the \"sum\"")').replace("w", "v")
    assert parsed(document) == onnx.parser.parse_model(expected)


def test_rename_reaches_sparse_weights_and_quantization_annotations(textproto):
    document = textproto("""ir_version: 8 opset_import { version: 17 } graph { name: "g"
      sparse_initializer { dims: 1 values { name: "s" dims: 1 data_type: 1 float_data: 1 }
                           indices { dims: 1 data_type: 7 int64_data: 0 } }
      node { input: "s" output: "y" op_type: "Neg" } output { name: "y" }
      quantization_annotation { tensor_name: "s"
        quant_parameter_tensor_names { key: "SCALE_TENSOR" value: "s" } } }""")
    expected = document.text.replace('"s"', '"scale"')
    document.apply(document.at("rename", 'input: "|s"', newName="scale"))
    assert document.text == expected


@pytest.mark.parametrize(
    ("marked", "name", "reason"),
    [
        ("Neg(|a", "t", "is taken"),
        ("{ |t = Neg", "x", "is taken"),
        ("Neg(|a", "", "empty"),
        ("|Neg", "b", "only a value"),
    ],
)
def test_a_rename_that_would_break_the_model_is_refused(own, marked, name, reason):
    with pytest.raises(RpcError, match=reason):
        own(SCOPES).at("rename", marked, newName=name)


def test_rename_waits_for_the_syntax_to_be_sound(own):
    with pytest.raises(RpcError, match="syntax errors"):
        own(SCOPES.replace("Abs(w)", "Abs<(w)")).at("prepareRename", "Add(x, |w")


def fix(document, code):
    (problem, *_) = [problem for problem in document.problems() if problem["code"] == code]
    actions = document.call("codeAction", range=problem["range"], context={})
    (action,) = [action for action in actions if action["diagnostics"] == [problem]]
    document.apply(action["edit"])


@pytest.mark.parametrize(
    ("code", "graph"),
    [
        ("unresolved-input", "g (float[2] input) => (float[2] y) { y = Neg(inptu) }"),
        ("unsorted-nodes", "g (float[2] x) => (float[2] y) { y = Neg(b)  b = Abs(a)  a = Relu(x) }"),
        ("dead-node", "g (float[2] x) => (float[2] y) <float[2] d> { d = Abs(x)  y = Neg(x) }"),
        (
            "unused-initializer",
            "g (float[2] x) => (float[2] y) <float w = {1}, float v = {1}> { y = Add(x, w) }",
        ),
        (
            "unused-initializer",
            "g (float[2] x) => (float[2] y) <float v = {1}, float w = {1}> { y = Add(x, w) }",
        ),
        (
            "unused-initializer",
            "g (float[2] x) => (float[2] y) <float w = {1}, float v = {1}, float v> { y = Add(x, w) }",
        ),
        ("unused-initializer", "g (float[2] x) => (float[2] y) <float v = {1}> { y = Neg(x) }"),
        (
            "duplicate-initializer",
            "g (float[2] x) => (float[2] y) <float w = {1}, float w = {1}> { y = Add(x, w) }",
        ),
        ("duplicate-node-name", "g (float[2] x) => (float[2] y) { [n] a = Abs(x)  [n] y = Neg(a) }"),
        ("type-mismatch", "g (float[2] x, int64[2] i) => (float[2] y) { y = Add(x, i) }"),
        ("shape-mismatch", "g (float[2] x) => (float[2] y) <float[3] a> { a = Abs(x)  y = Neg(a) }"),
        ("shape-mismatch", "g (float[n, 2] x) => (float[n, 3] y) { y = Neg(x) }"),
        (
            "fixed-size",
            "g (float[n, 4] x) => (float[2, 2, 2] y)\n<int64[3] to = {2, 2, 2}> {\n  y = Reshape(x, to)\n}\n",
        ),
        ("missing-opset", "g (float[2] x) => (float[2] y) { y = ai.onnx.ml.Binarizer(x) }"),
    ],
)
def test_each_fix_is_an_edit_that_leaves_a_valid_model(either, code, graph):
    document = either(HEADER + graph)
    fix(document, code)
    assert document.faults() == []
    onnx.checker.check_model(parsed(document), full_check=True)


@pytest.mark.parametrize("header", ["<ir_version: 8>\n", "<ir_version: 8, opset_import: []>\n"])
def test_an_opset_is_imported_where_there_was_none(own, header):
    document = own(header + "g (float[2] x) => (float[2] y) { y = Neg(x) }")
    fix(document, "missing-opset")
    onnx.checker.check_model(parsed(document))


def test_an_opset_is_imported_into_a_function(either):
    document = either(SCOPES.replace('"local", opset_import: ["": 17]', '"local"'))
    fix(document, "missing-opset")
    assert document.faults() == []


def test_fixes_keep_comments_and_line_breaks(own):
    def text(*nodes):
        return "\r\n".join([HEADER.strip(), "g (float[2] x, int64[2] i) => (float[2] y) {", *nodes, "}", ""])

    last, first = ["  # Last.", "  y = Add(a, i)"], ["  a = Abs(x)  # first"]
    document = own(text(*last, "  d = Neg(x)", *first))
    fix(document, "dead-node")
    fix(document, "unsorted-nodes")
    assert document.text == text(*first, *last)
    fix(document, "type-mismatch")
    assert document.text == text(
        *first, "  # Last.", "  i_float32 = Cast<to = 1>(i)", "  y = Add(a, i_float32)"
    )


def test_fixes_in_a_textproto_list(textproto):
    port = 'name: "{}" type {{ tensor_type {{ elem_type: {} shape {{}} }} }}'.format
    document = textproto(f"""ir_version: 8 opset_import {{ version: 17 }} graph {{ name: "g"
      input {{ {port("x", 1)} }} input {{ {port("i", 7)} }} output {{ {port("y", 1)} }}
      node: [{{ input: ["x", "i"] output: "y" op_type: "Add" }},  # the sum
             {{ input: "x" output: "d" op_type: "Neg" }}] }}""")
    fix(document, "type-mismatch")
    fix(document, "dead-node")
    assert [node.op_type for node in parsed(document).graph.node] == ["Cast", "Add"]


FAULTY_TEXTS = {
    "net.onnxtxt": HEADER + "g (float[2] x) => (float[2] y) {\n  a = Neg(x)\n\ty = Add(a, bais)\n}\n",
    "net.pbtxt": 'node {\n  name: "x"\n  op: "NoOp"\n}\n'
    'node {\n\tname: "y"\n  op: "NoOp"\n\tinput: "^bais"\n}\n',
}


@pytest.mark.parametrize("name", FAULTY_TEXTS)
@pytest.mark.parametrize("breaks", [["\r"], ["\r\n"], ["\r", "\n", "\r\n"]])
def test_any_line_break_gives_the_same_places(editor, cli, tmp_path, name, breaks):
    lines = FAULTY_TEXTS[name].splitlines()
    text = "".join(line + breaks[at % len(breaks)] for at, line in enumerate(lines))
    document = editor.open_text(tmp_path / name, text)
    (problem,) = [each for each in editor.problems(document.uri) if each["severity"] == 1]
    assert problem["range"]["start"]["line"] == len(lines) - 2
    assert "bais" in document.slice(problem["range"])

    mended = document.slice(problem["range"]).replace("bais", "x")
    change = {"range": problem["range"], "text": mended}
    editor.notify(
        "textDocument/didChange", textDocument={"uri": document.uri, "version": 2}, contentChanges=[change]
    )
    editor.problems(document.uri, lambda found: all(each["severity"] != 1 for each in found))

    (tmp_path / name).write_bytes(text.encode())
    assert f"{name}:{len(lines) - 1}:" in cli.run("check", tmp_path / name, code=1).out


def test_a_client_that_cannot_nest_symbols_gets_a_flat_list(new_editor, tmp_path):
    editor = new_editor().initialize(textDocument={})
    document = editor.open_text(tmp_path / "net.onnxtxt", FAULTY_TEXTS["net.onnxtxt"])
    symbols = document.call("documentSymbol")
    assert [(each["name"], each.get("containerName")) for each in symbols] == [
        ("g", None),
        *((name, "g") for name in "xayy"),
    ]
    assert symbols[2]["location"]["uri"] == document.uri
    assert document.slice(symbols[2]["location"]["range"]) == "a = Neg(x)"
