"""The language server's life, its settings, and what it does with bad requests."""

import os
import signal

import pytest
from harness import TIMEOUT, RpcError
from lsp_client import HEADER, listing_uri
from samples import adder, chain

START = {"line": 0, "character": 0}


def error_of(editor, method, **params):
    with pytest.raises(RpcError) as caught:
        editor.call(method, **params)
    return caught.value


def test_our_methods_need_no_initialize_and_lsps_do(new_editor, save):
    editor = new_editor()
    path = save(adder())
    assert editor.call("model/info", path=path)["nodes"] == 2
    assert error_of(editor, "workspace/textDocumentContent", uri=listing_uri(path)).code == -32002
    editor.initialize()
    assert "# sum" in editor.content(listing_uri(path))
    assert editor.call("model/info", path=path)["nodes"] == 2
    assert error_of(editor, "initialize").code == -32600


def test_the_editor_and_the_cli_share_one_copy(editor, cli, save):
    path = save(adder())
    status = editor.call("graphlens/openModel", path=path)
    (held,) = [model for model in cli.json("daemon", "status")["models"] if model["path"] == str(path)]
    assert held["subscribed"]
    assert held["revision"] == status["revision"] == cli.check(path)["revision"]


@pytest.mark.parametrize(("shuts_down", "code"), [(True, 0), (False, 1)])
def test_exit_ends_the_relay_and_not_the_daemon(editor, shuts_down, code):
    if shuts_down:
        assert editor.call("shutdown") is None
        assert error_of(editor, "workspace/symbol", query="").code == -32600
    editor.notify("exit")
    assert editor.process.wait(TIMEOUT) == code


def test_the_relay_exits_when_the_daemon_dies_and_a_new_one_takes_over(new_editor, new_daemon, save):
    daemon = new_daemon()
    editor = new_editor(daemon).initialize()
    os.kill(editor.call("daemon/status")["pid"], signal.SIGKILL)
    assert editor.process.wait(TIMEOUT) == 2
    assert b"the daemon has ended" in editor.process.stderr.read()
    status = new_editor(daemon).initialize().call("graphlens/openModel", path=save(adder("bais")))
    assert status["counts"]["error"] == 1


def test_sessions_do_not_see_each_others_buffers(new_editor, tmp_path):
    path = tmp_path / "net.onnxtxt"
    good = HEADER + "g (float[2] x) => (float[2] y) { y = Relu(x) }"
    first = new_editor().initialize().open_text(path, good.replace("(x)", "(z)"))
    second = new_editor().initialize().open_text(path, good)
    assert ("unresolved-input", "z") in first.faults()
    assert second.faults() == []


@pytest.mark.parametrize(
    ("method", "params", "named"),
    [
        ("textDocument/hover", {}, "textDocument"),
        ("textDocument/hover", {"textDocument": {"uri": 3}}, "uri"),
        ("textDocument/hover", {"textDocument": ...}, "position"),
        ("textDocument/hover", {"textDocument": ..., "position": {"line": -1, "character": 0}}, "line"),
        ("textDocument/hover", {"textDocument": ..., "position": {"line": 1}}, "character"),
        ("textDocument/inlayHint", {"textDocument": ..., "range": []}, "range"),
        ("textDocument/rename", {"textDocument": ..., "position": START}, "newName"),
        ("workspace/textDocumentContent", {"uri": "file:///m/net.onnx"}, "uri"),
        ("workspace/textDocumentContent", {"uri": "graphlens:/m/net.onnx.graph-0"}, "uri"),
        ("workspace/executeCommand", {"command": "other"}, "command"),
        ("workspace/executeCommand", {"command": "graphlens.writeFixed", "arguments": [1]}, "arguments"),
        ("graphlens/openModel", {"path": "relative.onnx"}, "path"),
    ],
)
def test_a_malformed_request_is_told_which_field_is_wrong(editor, save, method, params, named):
    document = {"uri": listing_uri(save(adder()))}
    error = error_of(editor, method, **{key: document if it is ... else it for key, it in params.items()})
    assert (error.code, f"'{named}'" in error.message) == (-32602, True), error.message


def test_places_and_documents_that_do_not_exist_give_null(editor, save, tmp_path):
    path = save(adder())
    far = {"line": 2**40, "character": 2**40}
    assert editor.open_listing(path).call("definition", position=far) is None
    for uri in [
        "untitled:one",
        "nonsense",
        listing_uri(path, 7),
        listing_uri(tmp_path / "no.onnx"),
        path.as_uri(),
    ]:
        assert editor.call("textDocument/hover", textDocument={"uri": uri}, position=START) is None


def test_malformed_notifications_do_no_harm(editor, tmp_path):
    document = editor.open_text(
        tmp_path / "net.onnxtxt", HEADER + "g (float[2] x) => (float[2] y) { y = Relu(x) }"
    )
    name = {"uri": document.uri, "version": 9}
    for changes in [None, [3], [{"range": 1, "text": ""}], [{"range": {"start": START, "end": START}}]]:
        editor.notify("textDocument/didChange", textDocument=name, contentChanges=changes)
    editor.notify("textDocument/didOpen", textDocument={"uri": document.uri})
    editor.notify("textDocument/didClose", textDocument={"uri": "file:///never/opened"})
    editor.send(b"{not json")
    assert "float32[2]" in document.hover("Relu(|x")


def test_a_document_past_the_limit_is_refused_and_the_session_goes_on(editor, tmp_path):
    editor.open_text(tmp_path / "huge.onnxtxt", "#" * (33 << 20))
    assert "limit of 32 MiB" in editor.wait_for("window/showMessage")["message"]
    assert editor.call("workspace/symbol", query="") == []


def test_settings_apply_and_can_change(new_editor, save):
    editor = new_editor().initialize(settings={"inputShapes": {"x": [7, 4], "elsewhere": [1]}})
    listing = editor.open_listing(save(adder()))
    assert "y: float32[7, 4]" in listing.text
    editor.notify("workspace/didChangeConfiguration", settings={"graphlens": {"inputShapes": ["x=9,4"]}})
    editor.wait_for("workspace/textDocumentContent/refresh")
    assert "y: float32[9, 4]" in editor.content(listing.uri)


@pytest.mark.parametrize(
    ("settings", "ignored", "targets", "shape"),
    [
        ({"target": "tensorrt", "inputShapes": {"x": [-1, 4]}}, [], ["tensorrt"], "[?, 4]"),
        ({"target": "tensorrt", "inputShapes": ["x"]}, ["inputShapes"], ["tensorrt"], "[batch, 4]"),
        ({"target": "nonesuch", "inputShapes": ["x=7,4"]}, ["target"], [], "[7, 4]"),
    ],
)
def test_a_bad_setting_is_left_out_alone(new_editor, save, settings, ignored, targets, shape):
    editor, path = new_editor().initialize(settings=settings), save(adder())
    status = editor.call("graphlens/openModel", path=path)
    assert (list(status["ignoredSettings"]), status["targets"]) == (ignored, targets)
    codes = [problem["code"] for problem in editor.published()[listing_uri(path)]]
    assert codes.count("configuration") == len(ignored)
    assert f"x: float32{shape}" in editor.content(listing_uri(path))


@pytest.mark.parametrize("own", [{"target": "nonesuch"}, {"inputShapes": {"nonesuch": [1]}}])
def test_a_bad_setting_is_a_problem_and_the_model_is_still_checked(editor, save, own):
    path = save(adder("bais"))
    editor.call("graphlens/openModel", path=path, **own)
    problems = editor.published()[listing_uri(path)]
    assert [problem["code"] for problem in problems] == ["configuration", "unresolved-input"]
    assert "nonesuch" in problems[0]["message"]


def test_a_problem_names_the_rule_of_its_target(editor, save, tmp_path):
    path = save(adder())
    (tmp_path / "bare.toml").write_text('version = "1"')
    editor.call("graphlens/openModel", path=path, target=["onnxruntime", str(tmp_path / "bare.toml")])
    problem = editor.published()[listing_uri(path)][0]
    assert problem["data"]["rule"] == "missing-op"
    assert problem["message"].endswith("Rule: missing-op")


def test_a_changed_configuration_file_applies_when_the_client_says_so(editor, save, tmp_path):
    path = save(adder())
    assert editor.call("graphlens/openModel", path=path)["counts"]["error"] == 0
    (tmp_path / "graphlens.toml").write_text("not toml")
    editor.notify("workspace/didChangeWatchedFiles", changes=[])
    assert editor.problems(listing_uri(path), bool)[0]["code"] == "configuration"


def test_a_slow_check_reports_progress_and_a_request_can_be_cancelled(new_editor, tmp_path):
    editor = new_editor().initialize(window={"workDoneProgress": True})
    nodes = "".join(f"v{at + 1} = Relu(v{at})\n" for at in range(300_000))
    document = editor.open_text(
        tmp_path / "long.onnxtxt", f"{HEADER}g (float[2] v0) => (float[2] v300000) {{\n{nodes}}}"
    )
    request = editor.start("textDocument/documentSymbol", textDocument={"uri": document.uri})
    editor.notify("$/cancelRequest", id=request)
    with pytest.raises(RpcError) as caught:
        editor.finish(request)
    assert caught.value.code == -32800

    token = editor.wait_for("window/workDoneProgress/create")["token"]
    begin = editor.wait_for("$/progress")
    assert (begin["token"], begin["value"]["title"]) == (token, "Checking long.onnxtxt")
    editor.wait_for("$/progress", lambda params: params["value"]["kind"] == "end")
    assert document.faults() == []


def test_workspace_symbols_span_the_open_models(editor, save):
    first, second = save(adder(), "a.onnx"), save(chain(300), "b.onnx")
    for path in (first, second):
        editor.call("graphlens/openModel", path=path)
    (found,) = editor.call("workspace/symbol", query="NEGA")
    assert (found["name"], found["location"]["uri"]) == ("negate", listing_uri(first))
    assert [symbol["name"] for symbol in editor.call("workspace/symbol", query="n29")][:2] == ["n29", "n290"]
    assert len(editor.call("workspace/symbol", query="")) == 200
