import json
import os
import pty
import subprocess

import pytest
from harness import BIN, SANITIZER_OPTIONS, RpcError
from onnx import helper
from samples import BROKEN, GOOD, adder, chain, errors, model_of, with_external_weights

HOSTILE = "a\x1b[2J\x9b\r\n::error::owned ##[error]%0A"


def test_a_fault_is_shown_with_its_line_underlined(cli, save, tmp_path):
    save(adder("bais"))
    lines = cli.run("check", "./model.onnx", cwd=tmp_path, code=1).out.splitlines()
    assert lines[0].startswith("error[unresolved-input]: ")
    assert "did you mean 'bias'?" in lines[0]
    assert lines[1] == "  --> model.onnx (main#1)"
    assert lines[4].index("^^^^") == lines[3].index("bais")
    assert lines[-1] == "model.onnx: 1 error"


def test_json_has_the_fields_of_the_interface(cli, save):
    path = save(adder("bais"))
    result = cli.check(path)
    assert (result["path"], result["format"], result["revision"]) == (str(path), "onnx", 1)
    assert result["reparse"] == {"nodes": 2, "parsed": 2, "checked": 2}
    (found,) = result["diagnostics"]
    assert (found["graph"], found["node"], found["nodeId"], found["value"]) == (
        "main",
        "sum",
        "main#1",
        "bais",
    )
    assert found["fixes"] == [{"title": "Read 'bias'", "safe": False}]


def test_exit_codes(cli, save, tmp_path):
    good, broken = save(adder(), "good.onnx"), save(adder("bais"), "broken.onnx")
    assert cli.run("check", good, code=0).out.endswith("no faults\n")
    assert "2 models: 1 error" in cli.run("check", good, broken, code=1).out
    outcome = cli.run("check", tmp_path / "absent.onnx", broken, code=2)
    assert "absent.onnx: No such file" in outcome.err
    assert "unresolved-input" in outcome.out


def test_strict_fails_on_warnings(cli, save):
    model = model_of([helper.make_node("Mine", ["x"], ["y"], domain="my.ops")])
    model.opset_import.append(helper.make_opsetid("my.ops", 1))
    assert "warning[unknown-op]" in cli.run("check", save(model), code=0).out
    cli.run("check", "--strict", save(model), code=1)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([], "a command is required"),
        (["chekc"], "'chekc' is not a command"),
        (["check"], "PATH is required"),
        (["check", "m", "--nope"], "--nope"),
        (["check", "m", "--format", "xml"], "text|json|sarif|github"),
        (["check", "m", "--watch", "--format", "sarif"], "--watch works with"),
        (["daemon", "dance"], "start|stop|status"),
    ],
)
def test_usage_errors_name_their_cause(cli, args, cause):
    outcome = cli.run(*args, code=2)
    assert cause in outcome.err
    assert not outcome.out


def test_every_command_has_help_with_examples_and_needs_no_daemon(new_daemon):
    daemon = new_daemon()
    listing = daemon.run("--help", code=0).out.split("Commands:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in listing.splitlines()]
    assert {"check", "explain", "daemon"} <= set(names)
    for name in names:
        assert f"graphlens {name}" in daemon.run(name, "--help", code=0).out.split("EXAMPLES:")[1]
    assert daemon.run("--version", code=0).out.startswith("graphlens 0.")
    assert not daemon.socket.exists()


@pytest.mark.skipif(bool(SANITIZER_OPTIONS), reason="a sanitized program cannot be static")
def test_the_cli_loads_no_library_of_ours():
    linked = subprocess.run(["ldd", BIN / "graphlens"], capture_output=True, text=True, check=False).stdout
    assert not [name for name in ("onnx", "protobuf", "fmt", "stdc++") if name in linked]


def test_input_shapes(cli, save):
    path = save(model_of([helper.make_node("MatMul", ["x", "x"], ["y"])], shape=("a", "b")))
    cli.run("check", "--input-shape", "x=n,n", path, code=0)
    assert "shape-mismatch" in cli.run("check", path, "--input-shape", "x=2,3", code=1).out
    cli.run("check", path, code=0)
    assert "2x3" in cli.run("check", path, "--input-shape", "x=2x3", code=2).err
    assert "'z'" in cli.run("check", path, "--input-shape", "z=2,3", code=2).err


def test_one_input_cannot_have_two_shapes(cli, save):
    check = ("check", save(adder()), "--input-shape", "x=2,4", "--input-shape")
    assert "input 'x' is given two different shapes" in cli.run(*check, "x=3,4", code=2).err
    cli.run(*check, "x=2,4", code=0)


@pytest.mark.parametrize(
    ("shape", "warns"), [("2,4", False), ("n,4", False), ("2,5", True), ("2,n", True), ("2,4,1", True)]
)
def test_a_shape_that_a_runtime_would_refuse_is_a_warning(cli, save, shape, warns):
    outcome = cli.run("check", save(adder()), "--input-shape", f"x={shape}", "--strict", code=int(warns))
    assert ("warning[shape-mismatch]: input 'x' is declared as float32[batch, 4]" in outcome.out) == warns


def test_a_model_may_come_through_a_descriptor(cli, save, tmp_path):
    def shell(command, code):
        return cli.run("-c", command, BIN / "graphlens", program="bash", cwd=tmp_path, code=code)

    save(adder(), "good.onnx")
    save(adder("bais"), "broken.onnx")
    assert "bais" in shell('cat broken.onnx | "$0" check /dev/stdin', 1).out
    assert "bais" in shell('"$0" diff <(cat good.onnx) <(cat broken.onnx)', 1).out
    assert shell('"$0" check <(cat good.onnx)', 0).out.startswith("/dev/fd/")
    assert "working folder" in shell('mkdir gone; cd gone; rmdir ../gone; "$0" check .', 2).err
    save(with_external_weights(), "external.onnx")
    (tmp_path / "weights.bin").write_bytes(bytes(16))
    assert "external.onnx: no faults" in shell('"$0" check /dev/stdin < external.onnx', 0).out
    assert "own path" in shell('"$0" apply good.onnx sort -o /dev/fd/5 5> out.onnx', 2).err


def test_the_daemon_does_not_open_its_own_descriptors_for_a_client(rpc):
    for path in ("/dev/stdin", "/dev/fd/2", "/proc/self/cwd/net.onnx"):
        with pytest.raises(RpcError, match="another process"):
            rpc.call("model/check", path=path)


def test_a_folder_is_searched_by_content(cli, tmp_path):
    files = {
        "a.onnx": GOOD,
        "deep/er/é b.bin": BROKEN,
        "EMPTY.ONNX": b"",
        ".git/c.onnx": GOOD,
        "d.txt": b"hello",
        "._a.onnx": b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        ",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.onnx")
    found = [
        os.path.relpath(model["path"], tmp_path) for model in cli.json("check", tmp_path, code=1)["models"]
    ]
    assert found == ["EMPTY.ONNX", "a.onnx", "deep/er/é b.bin"]


def test_a_folder_without_models_is_not_a_pass(cli, tmp_path):
    assert "no models found" in cli.run("check", tmp_path, code=1).err


def test_a_pipe_or_a_device_is_refused(cli, tmp_path):
    os.mkfifo(tmp_path / "pipe.onnx")
    for path in (tmp_path / "pipe.onnx", "/dev/null"):
        assert "not a regular file" in cli.run("check", path, code=2).err


def test_an_unreadable_model_is_a_finding_for_every_command(cli, tmp_path):
    path = tmp_path / "page.onnx"
    path.write_text("<!DOCTYPE html><html></html>")
    assert errors(cli.check(path)) == [("unreadable-model", None)]
    assert "HTML" in cli.run("info", path, code=1).err


def test_a_syntax_error_has_its_line_and_column(cli, tmp_path):
    path = tmp_path / "net.onnxtxt"
    lines = [
        '<ir_version: 10, opset_import: ["" : 18]>',
        "g (float[2] x) => (float[2] y) {",
        "\ty = Relu(x $",
        "}",
    ]
    path.write_bytes(b"\xef\xbb\xbf" + "\r\n".join(lines).encode())
    found = cli.check(path)["diagnostics"][0]
    assert (found["code"], found["line"], found["column"]) == ("unreadable-model", 3, 13)
    shown = cli.run("check", path, code=1).out.splitlines()
    assert shown[1].endswith("net.onnxtxt:3:13")
    assert shown[4].index("^") == shown[3].index("$")


def test_the_exporters_line_is_shown(cli, save):
    model = adder("bais")
    trace = '  File "net.py", line 31, in forward\n    return a + b'
    helper.set_metadata_props(model.graph.node[1], {"pkg.torch.onnx.stack_trace": trace})
    path = save(model)
    source = cli.check(path)["diagnostics"][0]["source"]
    assert (source["file"], source["line"]) == ("net.py", 31)
    assert "source: net.py:31" in cli.run("check", path).out


def test_many_faults_are_counted_and_not_all_shown(cli, save):
    path = save(chain(120, dangling=range(120)))
    shown = cli.run("check", path, code=1).out
    assert shown.count("error[") == 50
    assert "70 more of unresolved-input" in shown
    assert shown.endswith("120 errors\n")
    assert cli.run("check", path, "--all").out.count("error[") == 120
    assert len(errors(cli.check(path))) == 120


@pytest.mark.parametrize("style", ["text", "json", "sarif", "github"])
def test_names_cannot_drive_a_terminal_or_a_runner(cli, save, style):
    shown = cli.run("check", save(adder("bais", HOSTILE)), "--format", style, code=1).out
    assert "owned" in shown
    assert not [text for text in ("\x1b", "\x9b", "##[") if text in shown]
    assert sum(line.lstrip().startswith("::") for line in shown.splitlines()) == (style == "github")


def test_names_that_are_not_text_can_be_looked_up_as_shown(cli, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.onnx")
    path.write_bytes(adder("bais", "QQQ").SerializeToString().replace(b"QQQ", b"\xff\xc3m"))
    name = cli.check(path)["diagnostics"][0]["node"]
    assert name == r"\xff\xc3m"
    assert cli.json("node", path, name)["op"] == "Add"


def test_github_annotations(cli, save, tmp_path):
    save(adder("bais", "100%"), "a,b.onnx")
    (line,) = cli.run("check", "a,b.onnx", "--format", "github", cwd=tmp_path, code=1).out.splitlines()
    assert line.startswith("::error file=a%2Cb.onnx,line=1,title=unresolved-input::")
    assert "'100%25'" in line


def test_sarif(cli, save, tmp_path):
    save(adder("bais"), "a b.onnx")
    log = json.loads(cli.run("check", "a b.onnx", "--format", "sarif", cwd=tmp_path, code=1).out)
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "unresolved-input"
    (location,) = result["locations"]
    assert location["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b.onnx"},
        "region": {"startLine": 1},
    }
    assert location["logicalLocations"][0]["fullyQualifiedName"] == "main/sum"


@pytest.mark.parametrize(
    ("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_colour_on_a_terminal(cli, save, env, coloured):
    screen, terminal = pty.openpty()
    cli.spawn("check", save(adder("bais")), stdout=terminal, env=cli.env | env).wait()
    assert (b"\x1b[" in os.read(screen, 4096)) == coloured
    os.close(screen)
    os.close(terminal)


def test_explain(cli):
    assert "Example:" in cli.run("explain", "cycle", code=0).out
    assert "unresolved-input" in cli.run("explain", code=0).out
    assert "did you mean 'cycle'?" in cli.run("explain", "cylce", code=1).err


def test_a_lone_carriage_return_ends_a_comment(cli, tmp_path):
    path = tmp_path / "net.onnxtxt"
    path.write_bytes(
        b'<ir_version: 9, opset_import: ["": 18]>\r# c\rg (float[2] x) => (float[2] y) {y = Neg(x)}'
    )
    cli.run("check", path, code=0)


def test_a_deprecated_op_that_runs_is_a_warning(cli, tmp_path):
    path = tmp_path / "net.onnxtxt"
    path.write_text("""<ir_version: 9, opset_import: ["": 18]>
      g (float[1, 4, 3] x, float[2] s) => (float[1, 4, 3] y) {
        y = GroupNormalization<num_groups=2>(x, s, s) }""")
    assert "warning[opset-mismatch]" in cli.run("check", path, code=0).out
