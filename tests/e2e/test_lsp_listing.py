"""Binary models, served as listings."""

import numpy as np
import onnx
import pytest
from harness import RpcError
from lsp_client import HEADER, Document, listing_uri
from onnx import helper, numpy_helper
from samples import BROKEN, GOOD, adder, chain, errors, model_of, with_external_weights

NESTED = """<ir_version: 8, opset_import: ["": 17, "local": 1]>
net (float[2] x, bool flag) => (float[2] y) <float[2] w = {1, 2}, int64[1] size = {2}> {
  [first] a = Add(x, w)
  [branch] b = If<
    then_branch = yes () => (float[2] t) { [inner] t = Neg(a) },
    else_branch = no () => (float[2] e) { e = Softmax<axis = 0>(a) }>(flag)
  [shape] c = Reshape(b, size)
  [call] y = local.Twice(c)
}
<domain: "local", opset_import: ["": 17]>
Twice (p) => (q) { q = Add(p, p) }
"""


@pytest.fixture
def nested(editor, save):
    return editor.open_listing(save(NESTED))


def test_a_listing_is_the_text_view(editor, cli, save):
    path = save(NESTED, "mes modèles/net 100%.graph.ONNX")
    assert editor.content(listing_uri(path)) == cli.run("print", path).out


def test_problems_of_a_named_model_stand_on_its_listing_with_a_summary_on_the_file(editor, save):
    path = save(adder("bais"), "café au lait/net.onnx")
    status = editor.call("graphlens/openModel", path=path)
    uri = listing_uri(path)
    counts = {"error": 1, "warning": 0, "info": 0}
    assert status == {"path": str(path), "uri": uri, "revision": 1, "counts": counts, "pages": 1} | {
        "noModel": None,
        "targets": [],
        "ignoredSettings": {},
    }
    (problem,), (summary,) = editor.published()[uri], editor.published()[path.as_uri()]
    assert (problem["code"], problem["severity"], problem["data"]["nodeId"]) == (
        "unresolved-input",
        1,
        "main#1",
    )
    assert (summary["code"], summary["severity"], summary["message"]) == (
        "summary",
        3,
        "the model has 1 error",
    )
    assert summary["relatedInformation"][0]["location"] == {"uri": uri, "range": problem["range"]}

    editor.call("graphlens/closeModel", path=path)
    assert editor.published() == {uri: [], path.as_uri(): []}
    assert editor.open_listing(path).slice(problem["range"]) == "bais"


def test_a_save_refreshes_the_listing_and_its_problems(editor, save):
    path = save(adder("bais"))
    listing = editor.open_listing(path)
    editor.problems(listing.uri, bool)
    path.write_bytes(GOOD)
    assert editor.wait_for("workspace/textDocumentContent/refresh") == {"uri": listing.uri}
    editor.wait_for("graphlens/didCheck", lambda status: status["revision"] == 2)
    assert editor.published() == {listing.uri: [], path.as_uri(): []}
    assert "Add(bias, bias)" in editor.content(listing.uri)


def test_a_save_that_leaves_the_text_as_it_was_brings_no_refresh(editor, save):
    model = adder()
    listing = editor.open_listing(path := save(model))
    editor.wait_for("graphlens/didCheck")
    model.doc_string = "other"
    save(model)
    editor.wait_for("graphlens/didCheck", lambda status: status["revision"] == 2)
    assert not [message for message in editor.notifications if "refresh" in message["method"]]
    listing.send_changes([{"text": "an echo is no edit"}])
    assert "float32[batch, 4]" in listing.hover("Neg(|x")
    assert path.read_bytes() == model.SerializeToString()


def test_a_listing_that_was_fetched_before_a_save_is_refreshed_when_it_opens(editor, save):
    uri = listing_uri(path := save(adder()))
    stale = editor.content(uri)
    path.write_bytes(BROKEN)
    Document(editor, uri, stale)
    assert editor.wait_for("workspace/textDocumentContent/refresh") == {"uri": uri}


def test_the_clients_spelling_of_a_uri_is_echoed(editor, save):
    path = save(adder("bais"), "é.onnx")
    uri = f"graphlens://{path}.graph"
    listing = Document(editor, uri, editor.content(uri))
    assert editor.problems(uri, bool)
    assert listing.at("definition", "Add(|bias")["uri"] == uri


def test_a_model_that_is_missing_unreadable_and_then_sound(editor, tmp_path):
    path = tmp_path / "late.onnx"
    assert editor.call("graphlens/openModel", path=path)["revision"] is None
    listing = editor.open_listing(path)
    assert listing.text.startswith("# ")
    path.write_bytes(GOOD[:-9])
    editor.wait_for("graphlens/didCheck", lambda status: status["revision"] is not None)
    assert [problem["code"] for problem in editor.published()[listing.uri]] == ["unreadable-model"]
    path.write_bytes(GOOD)
    editor.wait_for("graphlens/didCheck", lambda status: status["counts"]["error"] == 0)
    path.unlink()
    status = editor.wait_for("graphlens/didCheck", lambda status: status["revision"] is None)
    assert (status["noModel"], status["counts"]["error"], editor.published()[listing.uri]) == (
        "missing",
        0,
        [],
    )


def test_a_file_that_only_has_a_models_extension_has_no_problem(editor, tmp_path):
    for name, lack, count in (("fingerprint.pb", "foreign", 0), ("net.onnx", None, 1)):
        (tmp_path / name).write_bytes(b"\x08\x96\x01\x10\x02")
        status = editor.call("graphlens/openModel", path=tmp_path / name, ifModel=True)
        assert (status["noModel"], status["counts"]["error"]) == (lack, count)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_positions_count_as_the_client_asked(new_editor, save, encoding):
    nodes = [helper.make_node("Neg", ["x"], ["é𝒳名"]), helper.make_node("Add", ["é𝒳名", "é𝒳各"], ["y"], "和")]
    editor = new_editor().initialize(encoding)
    listing = editor.open_listing(save(model_of(nodes)))
    assert editor.encoding == encoding
    (problem,) = [problem for problem in editor.problems(listing.uri) if problem["severity"] == 1]
    assert listing.slice(problem["range"]) == "é𝒳各"
    assert listing.at("graphlens/nodeAt", ", é𝒳|各")["value"] == "é𝒳各"
    assert listing.slice(listing.at("hover", "# |和")["range"]) == "和"
    assert ("é𝒳名", "variable", "declaration") in listing.tokens()


def test_notes_and_the_python_line_are_related_rows(editor, save, tmp_path):
    model = model_of(
        [helper.make_node("Neg", ["x"], ["y"], "one"), helper.make_node("Abs", ["x"], ["y"], "two")]
    )
    trace = 'File "src/my net.py", line 31, in forward\n    y = x.abs()'
    model.graph.node[1].metadata_props.add(key="pkg.torch.onnx.stack_trace", value=trace)
    listing = editor.open_listing(save(model))
    (problem,) = [
        problem for problem in editor.problems(listing.uri) if problem["code"] == "duplicate-output"
    ]
    note, source = problem["relatedInformation"]
    assert listing.line(note["location"]["range"]).endswith("# one")
    assert source["message"] == "exported from my net.py:31: y = x.abs()"
    assert source["location"]["uri"] == (tmp_path / "src/my net.py").as_uri()
    assert source["location"]["range"]["start"]["line"] == 30
    assert "`src/my net.py:31`" in listing.hover("|Abs")


def test_a_flood_of_one_fault_is_capped(editor, save):
    path = save(chain(260, dangling=range(250)))
    assert editor.call("graphlens/openModel", path=path)["counts"]["error"] == 250
    problems = editor.published()[listing_uri(path)]
    assert len(problems) == 101
    assert problems[-1]["message"].startswith("150 more of this kind")


def test_hover(nested):
    assert nested.hover("Neg(|a") == (
        "```graphlens\na: float32[2]\n```\n\n"
        "Produced by `Add` `first`. Read by `Neg` `inner`, `Softmax` `graph2#0`. Here it is the input `X`."
    )
    reshape = nested.hover("|Reshape")
    assert "Reshape(data, shape) -> reshaped" in reshape
    assert "As of opset 14" in reshape
    assert "\nReshape the input tensor similar to numpy.reshape." in reshape
    assert "An optional attribute of `Softmax`: an integer." in nested.hover("|axis")
    assert "Twice(p) -> q" in nested.hover("= |local::Twice")
    assert "Node `main#0` of `main`" in nested.hover("# |first")
    assert nested.at("hover", "model |onnx") is None


def test_hover_reads_a_weights_statistics(editor, save):
    values = np.arange(4000, dtype=np.float32).reshape(1000, 4)
    values[1, 0] = np.nan
    model = model_of(
        [helper.make_node("Add", ["x", "w"], ["y"])], initializers=[numpy_helper.from_array(values, "w")]
    )
    text = editor.open_listing(save(model)).hover("Add(x, |w")
    assert "4,000 elements, 16,000 bytes" in text
    assert (
        f"min 0, max 3999, mean {np.nanmean(values):.6g}, std {np.nanstd(values):.6g}, 1 zero, **1 NaN**"
        in text
    )
    lost = editor.open_listing(save(with_external_weights(), "lost.onnx"))
    assert "cannot be read" in lost.hover("Add(x, |w")


def test_a_models_text_stays_text_in_a_hover(editor, save):
    name = "``` [a](command:b)\n<img src=x> `"
    model = model_of([helper.make_node("Neg", ["x"], [name], name), helper.make_node("Abs", [name], ["y"])])
    block, sentence = editor.open_listing(save(model)).hover('Abs(|"').split("\n\n")
    assert block.splitlines() == [
        "````graphlens",
        r'"``` [a](command:b)\n<img src=x> `": float32[batch, 4]',
        "````",
    ]
    assert sentence.startswith(r"Produced by `Neg` ```` ``` [a](command:b)\x0a<img src=x> ` ````.")


def test_definition_references_and_highlights_cross_into_subgraphs(nested):
    assert nested.line(nested.at("definition", "Neg(|a")["range"]).endswith("# first")
    assert nested.line(nested.at("definition", "Add(x, |w")["range"]).startswith("weight w")
    readers = nested.at("references", "|a: float", context={"includeDeclaration": False})
    assert [nested.line(place["range"])[0] for place in readers] == ["t", "e"]
    assert [mark["kind"] for mark in nested.at("documentHighlight", "Neg(a|)")] == [3, 2, 2]
    places = nested.at("references", "output |y", context={"includeDeclaration": True})
    assert [nested.slice(place["range"]) for place in places] == ["y", "y"]
    assert nested.line(nested.at("definition", "= |local::Twice")["range"]).startswith(
        "function local::Twice"
    )


def test_locate_and_node_at_are_inverse(editor, save):
    listing = editor.open_listing(path := save(NESTED))
    for node in editor.call("model/find", path=path)["nodes"]:
        span = editor.call("graphlens/locate", path=path, name=node["nodeId"])["range"]
        assert listing.call("graphlens/nodeAt", position=span["start"])["nodeId"] == node["nodeId"]
    assert (
        listing.line(editor.call("graphlens/locate", path=path, name="flag")["range"]) == "input flag: bool[]"
    )
    assert listing.at("graphlens/nodeAt", "input |flag") == {
        "path": str(path),
        "nodeId": None,
        "value": "flag",
    }
    with pytest.raises(RpcError, match="did you mean 'first'"):
        editor.call("graphlens/locate", path=path, name="frist")


def test_symbols_folds_hints_and_tokens(nested):
    main, function = nested.call("documentSymbol")
    names = [symbol["name"] for symbol in main["children"]]
    assert names == ["x", "flag", "w", "size", "first", "branch", "shape", "call", "y"]
    assert [graph["name"] for graph in main["children"][5]["children"]] == ["then_branch", "else_branch"]
    assert function["name"] == "Twice"

    folds = [(fold["startLine"], fold["endLine"]) for fold in nested.call("foldingRange")]
    assert (nested.position("# branch")["line"], nested.position("output e")["line"]) in folds
    (hint,) = nested.call("inlayHint")
    assert (hint["label"], hint["position"]) == ("shape:", nested.position("Reshape(b, |size"))
    assert {
        ("weight", "keyword"),
        ("w", "variable", "declaration", "readonly"),
        ("x", "parameter"),
        ("float32", "type"),
        ("2", "number"),
        ("Softmax", "function"),
        ("axis", "property"),
        ("first", "comment"),
    } <= set(nested.tokens())


def test_a_hundred_thousand_nodes_come_in_pages(editor, cli, save):
    path = save(chain(100_000, dangling={54_321}))
    assert editor.call("graphlens/openModel", path=path)["pages"] == 11
    pages = [editor.content(listing_uri(path, page)).splitlines() for page in range(1, 12)]
    lines = [line for page in pages for line in page if not line.startswith("#")]
    assert lines == cli.run("print", path).out.splitlines()

    sixth = editor.open_listing(path, 6)
    (problem,) = editor.published()[sixth.uri]
    assert sixth.slice(problem["range"]) == "missing54321"
    producer = sixth.at("definition", "Relu(|v49996)")
    assert producer["uri"] == listing_uri(path, 5)
    assert pages[4][producer["range"]["start"]["line"]].endswith("# n49996")
    assert sixth.at("definition", "continued |in")["uri"] == listing_uri(path, 7)
    assert [link["target"] for link in sixth.call("documentLink")] == [
        listing_uri(path, 5),
        listing_uri(path, 7),
    ]
    assert len(sixth.call("documentSymbol")[0]["children"]) == 10_000
    token_types = sixth.call("semanticTokens/full")["data"][3::5]
    assert token_types.count(editor.legend["tokenTypes"].index("function")) == 10_000

    texts = editor.call("graphlens/compare", path=path, newPath=save(chain(100_000), "mended.onnx"))
    assert texts["abridged"]
    assert ("missing54321" in texts["before"], "missing54321" in texts["after"]) == (True, False)


def test_compare_gives_the_texts_of_a_preview_and_of_a_diff(editor, cli, save, tmp_path):
    path = save(HEADER + "g (float[2] x) => (float[2] y) { t = Identity(x)  y = Neg(t) }")
    before = cli.run("print", path).out
    cli.run("apply", path, "eliminate-identity", "-o", tmp_path / "out.onnx", code=0)
    expected = {"before": before, "after": cli.run("print", tmp_path / "out.onnx").out, "abridged": False}
    assert editor.call("graphlens/compare", path=path, passes=["eliminate-identity"]) == expected
    assert editor.call("graphlens/compare", path=path, newPath=tmp_path / "out.onnx") == expected
    with pytest.raises(RpcError, match="no earlier save"):
        editor.call("graphlens/compare", path=path)
    (tmp_path / "out.onnx").replace(path)
    assert editor.call("graphlens/compare", path=path) == expected


def run(editor, action, **more):
    (argument,) = action["command"]["arguments"]
    return editor.call(
        "workspace/executeCommand", command=action["command"]["command"], arguments=[argument | more]
    )


def test_a_fix_writes_a_copy_and_overwrites_only_when_told_to(editor, cli, save, tmp_path):
    listing = editor.open_listing(path := save(adder("bais")))
    (action,) = listing.actions("|bais")
    assert action["title"] == "Read 'bias' (in a copy)"
    assert listing.actions("|Neg") == []
    for name in ["model.fixed.onnx", "model.fixed-2.onnx"]:
        assert run(editor, action, force=True)["output"] == str(tmp_path / name)
        assert errors(cli.check(tmp_path / name)) == []
    assert "model.fixed.onnx, with no errors left" in editor.wait_for("window/showMessage")["message"]
    with pytest.raises(RpcError, match="exists"):
        run(editor, action, output=path)
    assert path.read_bytes() == BROKEN

    assert run(editor, action, output=path, force=True)["errors"] == 0
    with pytest.raises(RpcError) as caught:
        run(editor, action)
    assert caught.value.code == -32801


def test_one_fix_leaves_the_other_faults_and_fix_all_does_not(editor, save):
    text = HEADER + "g (float[2] x) => (float[2] y) { y = Neg(t)  t = Abs(x)  dead = Relu(x) }"
    listing = editor.open_listing(save(text))
    (one,) = listing.actions("|dead", only=["quickfix"])
    assert [node.op_type for node in onnx.load(run(editor, one)["output"]).graph.node] == ["Neg", "Abs"]
    (everything,) = listing.actions("|dead", only=["source"])
    assert [node.op_type for node in onnx.load(run(editor, everything)["output"]).graph.node] == [
        "Abs",
        "Neg",
    ]


def test_a_listing_cannot_be_renamed_in(nested):
    with pytest.raises(RpcError, match="read-only"):
        nested.at("prepareRename", "Neg(|a")
