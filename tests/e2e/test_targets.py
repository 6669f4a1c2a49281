import json
import re

import onnxruntime
import pytest
from harness import ROOT


def model(signature, body, opset=17, ir_version=8):
    imports = f'"": {opset}, "com.microsoft": 1, "local": 1'
    return f"<ir_version: {ir_version}, opset_import: [{imports}]>\ng {signature} {{\n{body}\n}}"


def unary(op, dtype, opset=17):
    return model(f"({dtype}[2, 2] x) => ({dtype}[2, 2] y)", f"[n] y = {op}(x)", opset)


def errors(cli, path, target):
    return [d for d in cli.check(path, "--target", target)["diagnostics"] if d["severity"] == "error"]


def faults(cli, path, *flags):
    return [d for d in cli.check(path, *flags)["diagnostics"] if d["severity"] != "info"]


def refusal(path):
    """Why onnxruntime makes no session; empty if it does."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    try:
        onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:
        return str(error)
    return ""


MANY = model(
    "(float[2, 2] x, int32[2] i) => (float a, float b, float c, float[?] u, int32[2] s)",
    """[det1] a = Det(x)
       [det2] b = Det(x)
       [det3] c = Det(x)
       [unique] u = Unique(x)
       [pow] s = Pow(i, i)""",
)

FUNCTION = """
<domain: "local", opset_import: ["": 17]>
%s (p) => (q) { [inner] q = %s(p) }"""


def test_all_refusals_come_at_once_with_counts(cli, save):
    det, unique, power = errors(cli, save(MANY), "tensorrt@10.1")
    assert {d["code"] for d in (det, unique, power)} == {"unsupported-op"}
    assert "tensorrt 10.1 does not support Det: 3 nodes" in det["message"]
    assert [det["node"], *(note["node"] for note in det["related"])] == ["det1", "det2", "det3"]
    assert "Unique: 1 node" in unique["message"]
    assert "Pow on int32" in power["message"]


def test_ignored_nodes_are_not_counted(cli, save, tmp_path):
    (tmp_path / "graphlens.toml").write_text('[[ignore]]\ncode = "unsupported-op"\nnode = "det1"')
    det = errors(cli, save(MANY), "tensorrt")[0]
    assert det["node"] == "det2"
    assert "2 nodes" in det["message"]


@pytest.mark.parametrize(
    ("target", "text", "says"),
    [
        ("tensorrt", unary("Sigmoid", "double"), None),
        ("tensorrt", unary("Abs", "int16"), "Abs on int16"),
        ("tensorrt", unary("com.microsoft.QuickGelu", "float"), "com.microsoft::QuickGelu"),
        ("mindspore-lite", unary("com.microsoft.Gelu", "float"), None),
        ("mindspore-lite", unary("Mish", "float", 18), "Mish"),
        ("mindspore-lite", unary("Abs", "uint16"), "Abs on uint16"),
        ("onnxruntime", unary("Acos", "float16"), None),
        ("onnxruntime", unary("Acos", "double"), "Acos on float64"),
        ("onnxruntime", unary("Mish", "float", 18), None),
        ("onnxruntime", unary("Acos", "float", 7), None),
        ("onnxruntime", unary("Abs", "float", 5), "Abs at opset 5"),
        ("onnxruntime", unary("com.microsoft.Rfft", "float"), "Rfft"),
        ("onnxruntime", unary("local.F", "double") + FUNCTION % ("F", "Acos"), "Acos on float64"),
        ("onnxruntime", unary("local.F", "float") + FUNCTION % ("F", "Acos"), None),
        ("tensorrt", unary("Abs", "float") + FUNCTION % ("NeverCalled", "Det"), None),
        ("mindspore-lite", unary("local.F", "float") + FUNCTION % ("F", "Abs"), "local::F"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_verdicts(cli, save, target, text, says):
    path = save(text)
    found = errors(cli, path, target)
    assert [(d["code"], says in d["message"]) for d in found] == ([("unsupported-op", True)] if says else [])
    if target == "onnxruntime":
        assert bool(refusal(path)) == bool(says)


def test_one_fault_gives_one_error(cli, save):
    assert [d["code"] for d in errors(cli, save(unary("Rleu", "float")), "tensorrt")] == ["unknown-op"]
    assert [d["code"] for d in errors(cli, save(unary("Acos", "int32")), "tensorrt")] == ["type-mismatch"]


PAIR = "(float[2] x) => (float[2] y)"
QUIRKS = {
    "unsorted-nodes": model(PAIR, "y = Neg(h) h = Abs(x)"),
    "missing-opset": model(PAIR, "y = com.microsoft.Gelu(x)").replace('"com.microsoft": 1, ', ""),
    "duplicate-initializer": model(PAIR + "<float w = {1}, float w = {2}>", "y = Add(x, w)"),
    "initializer-not-input": model(PAIR + "<float w = {1}>", "y = Add(x, w)", 8, ir_version=3),
    "untyped-output": model("(float[2] x) => (y)", "y = Abs(x)"),
    "stale-shape": model("(float[2] x) => (float[3] y)", "y = Abs(x)"),
    "constant-dtype": model("() => (int64 y)", "y = Constant<value = int64 {1}>()", 8),
    "op-outside-opset": model(PAIR, "y = LayerNormalization(x, x)", 13),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_what_a_target_tolerates_is_a_warning_under_it_alone(cli, save, quirk):
    path = save(QUIRKS[quirk])
    assert refusal(path) == ""
    cli.run("check", path, code=1)
    cli.run("check", path, "--target", "onnxruntime", code=0)
    cli.run("check", path, "--target", "onnxruntime", "--strict", code=1)


def test_an_op_of_onnxruntime_alone_is_nothing_under_it(cli, save):
    path = save(
        model("(float[2, 4] x, float[4] s) => (float[2, 4] y)", "y = SimplifiedLayerNormalization(x, s)")
    )
    assert [d["severity"] for d in faults(cli, path)] == ["warning"]
    assert faults(cli, path, "--target", "onnxruntime") == []
    assert [d["code"] for d in errors(cli, path, "tensorrt")] == ["unsupported-op"]


def test_an_opset_that_tensorrt_does_not_promise_is_a_warning(cli, save):
    (found,) = faults(cli, save(unary("Abs", "float", 21)), "--target", "tensorrt@10.1")
    assert (found["code"], found["severity"]) == ("unsupported-op", "warning")


def test_a_users_target_by_path_and_by_name(cli, save, tmp_path):
    path = save(MANY)
    target = tmp_path / "board.toml"
    target.write_text('extends = "tensorrt@10.1"\n[domains.default.ops]\nDet = true\nUnique = true')
    assert (
        "board 10.1 does not support Pow"
        in cli.run("check", path, "--target", "board.toml", cwd=tmp_path).out
    )
    (tmp_path / "graphlens.toml").write_text('target = "mine"\n[targets]\nmine = "board.toml"')
    assert [d["node"] for d in errors(cli, path, "mine")] == ["pow"]
    cli.run("check", path, code=1)
    assert len(errors(cli, path, "tensorrt@10.1")) == 3

    target.write_text('version = "2"\n[domains.default.ops]\nDet = true\nUnique = true\nPow = true')
    cli.run("check", path, code=0)
    target.write_text('extends = "onnxruntime"\nmax-ir-version = 7\n[domains.default]\nmax-opset = 16')
    assert {d["code"] for d in errors(cli, path, "mine") if not d["node"]} == {"ir-version", "unsupported-op"}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", ":1: the file lacks the key 'version'"),
        ('version = "1"\ndtypes = ["flaot32"]', ":2: 'flaot32' is not a dtype; did you mean 'float32'?"),
        ('version = "1"\n[domains.default.ops]\nAdd = "yes"', ":3: 'Add' takes true, false, or tables"),
        ('version = "1"\n[domains.default.ops]\nAdd = { dtype = [] }', "did you mean 'dtypes'?"),
        ('version = "1"\ntolerates = ["cycle"]', ":2: 'cycle' is not a fault that can be tolerated"),
    ],
)
def test_a_mistake_in_a_target(cli, save, tmp_path, text, says):
    (tmp_path / "t.toml").write_text(text)
    assert says in cli.run("check", save(MANY), "--target", tmp_path / "t.toml", code=2).err


def test_the_examples_of_the_manual_are_accepted(cli, save, tmp_path):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/target-files.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        (tmp_path / "t.toml").write_text(example)
        assert errors(cli, save(unary("Relu", "float")), tmp_path / "t.toml") == []


def test_no_corpus_model_that_onnxruntime_loads_has_an_error(rpc, shared):
    """Neither as it stands, nor at the sizes at which it was seen to run."""
    accused = []
    for folder in (shared / "corpus/onnx", shared / "corpus/exports"):
        for entry in json.loads((folder / "manifest.json").read_text()):
            if entry.get("ort", "ok") != "ok":
                continue
            for shapes in ({}, (entry.get("runs_with") or {}).get("shapes", {})):
                result = rpc.call(
                    "model/check", path=folder / entry["file"], target="onnxruntime", inputShapes=shapes
                )
                accused += [
                    (entry["file"], d["message"]) for d in result["diagnostics"] if d["severity"] == "error"
                ]
    assert accused == []
