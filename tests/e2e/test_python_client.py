"""clients/python, against the real daemon."""

import html
import io
import os
import re
import signal
import subprocess
import sys

import graphlens
import numpy as np
import onnx
import pytest
from equivalence import parse
from harness import BIN, ROOT, wait_for_end

WHOLE, BROKEN = ROOT / "examples/classifier.onnxtxt", ROOT / "examples/broken.onnxtxt"
CHAIN = """g (float[batch, 2] x) => (float[batch, 2] y) <float[2] w = {%s, 2}> {
  [first] a = Neg(x)
  [second] b = Mul(a, w)
  [third] y = %s(b)
}"""


@pytest.fixture(autouse=True)
def shared_daemon(cli, monkeypatch):
    monkeypatch.setenv("GRAPHLENS_SOCKET", str(cli.socket))


def test_a_check_can_be_asserted(cli):
    assert graphlens.check(WHOLE)
    report = graphlens.check(BROKEN)
    assert not report
    assert report.errors == cli.check(BROKEN)["diagnostics"]
    assert "error[unresolved-input]: input 1 of Add 'shift'" in str(report)


def test_a_bare_assert_shows_the_errors(cli):
    with pytest.raises(AssertionError, match=r"4 errors\n(.|\n)*error\[unresolved-input\]"):
        assert graphlens.check(BROKEN)
    with pytest.raises(AssertionError, match=r"^my own"):
        assert graphlens.check(BROKEN), "my own"
    assert graphlens.check(BROKEN) or graphlens.check(WHOLE)
    script = """if True:
        import graphlens, sys
        report = graphlens.check(sys.argv[1])
        assert not report
        assert report or True
        print("yes" if report else "no")
        assert report"""
    env = cli.env | {"PYTHONPATH": str(ROOT / "clients/python")}
    done = subprocess.run(
        [sys.executable, "-c", script, BROKEN], env=env, capture_output=True, text=True, check=False
    )
    assert done.stdout == "no\n"
    assert "error[unresolved-input]: input 1 of Add 'shift'" in done.stderr


def test_a_folder_and_strict(save, tmp_path):
    save(parse(CHAIN % (1, "Abs")), "a.onnx")
    save(parse((CHAIN % (1, "Abs")).replace("Mul(a", "Mul(x")), "deep/b.onnx")
    report = graphlens.check(tmp_path)
    assert (bool(report), [len(each.warnings) for each in report.models]) == (True, [0, 1])
    with pytest.raises(AssertionError, match=r"^\S*deep/b.onnx: 1 warning\nwarning\[dead-node\]"):
        assert graphlens.check(tmp_path, strict=True)
    (tmp_path / "empty").mkdir()
    with pytest.raises(graphlens.Error, match="no models found"):
        graphlens.check(tmp_path / "empty")


def test_a_model_in_memory():
    model = parse(CHAIN % (1, "Nope"))
    for held in (model, model.SerializeToString(), io.BytesIO(model.SerializeToString())):
        report = graphlens.check(held)
        assert (report["path"], report.errors[0]["node"]) == ("<model in memory>", "third")
    assert graphlens.check(b"no model").errors[0]["code"] == "unreadable-model"
    assert graphlens.cost(parse(CHAIN % (1, "Abs")), dims={"batch": 3})["peakActivationBytes"] == 48
    with pytest.raises(TypeError, match="not int"):
        graphlens.check(3)


def test_a_model_in_memory_with_external_data(tmp_path):
    model = parse(CHAIN % (1, "Abs"))
    model.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(np.float32([1, 2]), "w"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0, location="m.data")
    with pytest.raises(graphlens.Error, match="folder="):
        graphlens.check(model)
    assert graphlens.check(model, folder=tmp_path, weights=True)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["m.data", "m.onnx"]


def test_in_a_notebook_text_from_a_model_stays_text():
    model = parse(CHAIN % (1, "Nope"))
    model.graph.node[2].name = model.graph.input[0].name = model.graph.node[0].input[0] = '"><i>$x$'
    view = graphlens.view(model)
    for result in (graphlens.check(model), graphlens.info(model), view):
        assert "<i>" not in result._repr_html_()
    for result in (graphlens.check(model), graphlens.info(model)):
        assert re.search(r"<code>[^<]*&quot;&gt;&lt;i&gt;\$x\$", result._repr_html_())
    assert 'src="data:image/svg+xml' in graphlens.check(model)._repr_html_()
    frame = re.fullmatch(
        r'<iframe sandbox="allow-scripts" [^<>]* srcdoc="([^"]*)"></iframe>', view._repr_html_()
    )
    assert html.unescape(frame[1]) == view.html
    assert "second" in view.html


def test_several_targets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bare.toml").write_text('version = "2"\n[versions."1"]')
    report = graphlens.check(WHOLE, target=["tensorrt@10", "bare.toml@1"])
    assert [(each["version"], each["verdict"]) for each in report["targets"]] == [
        ("10.16", "takes"),
        ("1", "refuses"),
    ]
    assert {each["rule"] for each in report.errors} == {"missing-op"}
    assert graphlens.check(WHOLE, target="tensorrt")
    assert "tensorrt" in [each["name"] for each in graphlens.targets()]
    assert graphlens.targets(tmp_path / "bare.toml")[0]["rules"] == []


def test_queries(cli, monkeypatch):
    monkeypatch.chdir(WHOLE.parent)
    path = WHOLE.name
    assert graphlens.info(path) == cli.json("info", WHOLE)
    sized = graphlens.node(path, "conv", input_shapes={"image": (np.int64(5), 1, "h", 8)})
    assert sized["outputs"][0]["shape"] == [5, 2, "h - 1", 7]
    assert [each["name"] for each in graphlens.find(path, attr="kernel_shape=2,2")["nodes"]] == ["conv"]
    assert graphlens.trace(path, "conv", to="pool")["total"] == 3
    assert graphlens.tensor(path, "bias", offset=1, limit=1)["values"] == [0]
    assert graphlens.text(path) == cli.run("print", WHOLE).out


def test_the_types_say_which_fields_a_result_has():
    types = graphlens.results
    assert types.Report is graphlens.Report
    for result, typed in (
        (graphlens.info(WHOLE), types.Info),
        (graphlens.check(BROKEN).errors[0], types.Diagnostic),
        (graphlens.preview(WHOLE, "simplify")["steps"][0], types.PreviewStepsItem),
    ):
        assert set() < typed.__required_keys__ <= result.keys()
        assert result.keys() <= typed.__required_keys__ | typed.__optional_keys__


def test_rewrites(tmp_path):
    small, fixed, part = (tmp_path / f"{name}.onnx" for name in ("small", "fixed", "part"))
    preview = graphlens.preview(WHOLE, "sort,simplify")
    assert [each["op"] for each in preview["added"]] == ["Gemm"]
    graphlens.apply(WHOLE, ["simplify"], small)
    assert graphlens.diff(WHOLE, small)["added"] == preview["added"]
    with pytest.raises(graphlens.Error, match="exists"):
        graphlens.apply(WHOLE, "simplify", small)
    assert [each["title"] for each in graphlens.fix(BROKEN, fixed)["applied"]] == ["Sort the nodes"]
    graphlens.extract(WHOLE, part, outputs="active")
    assert graphlens.info(part)["nodes"] == 2


def test_an_error_has_the_protocols_code_and_data():
    with pytest.raises(graphlens.Error) as failure:
        graphlens.node(WHOLE, "conw")
    assert (failure.value.code, failure.value.data["nearest"][0]) == (3, "conv")


def test_a_path_need_not_be_utf8(save):
    assert graphlens.check(save(WHOLE.read_text(), os.fsdecode(b"caf\xe9 \xc3\xa9.onnx")))


def test_the_daemon_is_started_by_the_program(new_daemon, monkeypatch):
    monkeypatch.setenv("GRAPHLENS_SOCKET", str(new_daemon().socket))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(graphlens.Error, match="GRAPHLENS_PROGRAM"):
        graphlens.check(WHOLE)
    monkeypatch.setenv("GRAPHLENS_PROGRAM", str(BIN / "graphlens"))
    assert graphlens.check(WHOLE)


@pytest.fixture
def own_daemon(new_daemon, monkeypatch):
    daemon = new_daemon()
    monkeypatch.setenv("GRAPHLENS_SOCKET", str(daemon.socket))
    monkeypatch.setenv("GRAPHLENS_PROGRAM", str(BIN / "graphlens"))
    return daemon


def test_a_request_is_repeated_after_the_daemons_death(own_daemon):
    with graphlens.Connection() as connection:
        wait_for_end(connection.call("daemon/status")["pid"], signal.SIGKILL)
        assert connection.call("model/info", path=WHOLE)["format"] == "onnx"


def test_a_frozen_daemon_is_an_error(own_daemon, monkeypatch):
    pid = own_daemon.json("daemon", "start")["pid"]
    monkeypatch.setattr("graphlens._connection.PING_SECONDS", 0.01)
    os.kill(pid, signal.SIGSTOP)
    try:
        with pytest.raises(graphlens.Error, match="does not answer"):
            graphlens.check(WHOLE)
    finally:
        os.kill(pid, signal.SIGCONT)


def test_verify_accepts_a_pass(tmp_path):
    graphlens.apply(WHOLE, "nhwc,simplify", tmp_path / "new.onnx")
    assert graphlens.verify(WHOLE, tmp_path / "new.onnx")


@pytest.mark.parametrize(
    ("weight", "last", "value", "node"), [(1.5, "Abs", "b", "second"), (1, "Exp", "y", "third")]
)
def test_verify_names_the_first_value_that_differs(save, weight, last, value, node):
    old, new = save(parse(CHAIN % (1, "Abs")), "old.onnx"), save(parse(CHAIN % (weight, last)), "new.onnx")
    verdict = graphlens.verify(old, new)
    assert not verdict
    assert (verdict.value, verdict.node) == (value, node)


def test_verify_takes_inputs_and_tolerances(save):
    old, new = save(parse(CHAIN % (1, "Abs")), "old.onnx"), save(parse(CHAIN % (1.5, "Abs")), "new.onnx")
    assert graphlens.verify(old, new, {"x": np.float32([[0, 3]])})
    assert graphlens.verify(old, new, rtol=0.6)
    assert str(graphlens.verify(old, new, {"x": np.float32([[2, 3]])})) == (
        "'b' (of node 'second') differs in 1 of 2 elements: at [0, 0] it is -3.0, and was -2.0"
    )
    with pytest.raises(graphlens.Error, match="no input 'z'"):
        graphlens.verify(old, new, {"z": 1})


def test_nan_in_both_is_no_agreement(save):
    path = save(parse(CHAIN % (1, "Sqrt")))
    feed = {"x": np.float32([[1, 1]])}
    assert not graphlens.verify(path, path, feed)
    assert graphlens.run(path, feed=feed)["diagnostics"][0]["node"] == "third"


def test_verify_finds_external_data_and_pairs_renamed_ports(save, tmp_path):
    model = parse((CHAIN % (1, "Abs")).replace("x", "image").replace("y", "result"))
    model.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(np.float32([1, 2]), "w"))
    onnx.save(model, tmp_path / "new.onnx", save_as_external_data=True, size_threshold=0)
    assert graphlens.verify(save(parse(CHAIN % (1, "Abs"))), tmp_path / "new.onnx")


def test_the_manuals_example(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(WHOLE.parent)
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1], names)
    assert str(names["verdict"]) == "the outputs agree"


def test_it_installs_and_works_with_nothing_else(cli, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", tmp_path, ROOT / "clients/python"], check=True)
    assert (tmp_path / "graphlens/py.typed").exists()
    script = "import graphlens as g, sys; print(len(g.check(sys.argv[1]).errors), g.verify(*sys.argv[2:]))"
    done = subprocess.run(
        [sys.executable, "-S", "-c", script, BROKEN, WHOLE, WHOLE],
        cwd=tmp_path,
        env=cli.env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout == "4 the outputs agree\n"
    assert (tmp_path / f"graphlens-{cli.json('daemon', 'status')['version']}.dist-info").exists()
