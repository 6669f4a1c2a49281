import os
import re

import pytest
from harness import ROOT
from named_graphs import write_saved_model
from samples import adder

WASTEFUL = """
<ir_version: 8, opset_import: ["": 17]>
g (float[n, 4] x, float[2] spare) => (float[n, 4] y) {
  [act] y = Relu(x)
  ["debug/probe"] a = Neg(x)
}"""

CUSTOM = """
<ir_version: 8, opset_import: ["": 17, "com.acme": 1]>
g (float[n, 7, 12] x, %s) => (float[?, ?, ?, ?] out) {
  [split] y, count = com.acme.SplitHeads<%s>(x, bias)
  [act] out = Relu(y)
}"""

SPLIT_HEADS = """
[[op]]
domain = "com.acme"
name = "SplitHeads"
attributes = [{ name = "heads", type = "int", required = true }]
inputs = [
  { name = "x", dtype = ["float32", "float16"] },
  { name = "bias", dtype = "x", shape = ["x[-1]"], optional = true },
]
outputs = [
  { name = "y", dtype = "x", shape = %s },
  { name = "count", dtype = "int64", shape = [] },
]
"""
HEADS_SHAPE = '["x[:-1]", "heads", "x[-1] // heads"]'


@pytest.fixture
def configure(tmp_path):
    def write(text, folder="."):
        path = tmp_path / folder / "graphlens.toml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


def severities(cli, path, *args):
    return {found["code"]: found["severity"] for found in cli.check(path, *args)["diagnostics"]}


def shape_of(cli, path, name, *args):
    return cli.json("node", path, name, *args)["outputs"][0]["shape"]


def test_waste_is_an_error_only_when_asked_for(cli, save, configure):
    model = save(WASTEFUL)
    assert set(severities(cli, model)) == {"dead-node", "unused-input"}
    cli.run("check", model, code=0)
    configure('[severity]\ndead-node = "error"\nunused-input = "off"')
    assert severities(cli, model) == {"dead-node": "error"}
    cli.run("check", model, code=1)


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ('code = "dead-node"', {"unused-input"}),
        ('code = ["dead-node", "unused-input"]', set()),
        ('node = "debug/*"', {"unused-input"}),
        ('node = "a"', {"unused-input"}),
        ('node = "spa?e"', {"dead-node"}),
        ('op = "Neg"', {"unused-input"}),
        ('code = "unused-input"\nnode = "debug/*"', {"dead-node", "unused-input"}),
        ('node = "debug"', {"dead-node", "unused-input"}),
    ],
)
def test_ignores(cli, save, configure, rule, left):
    configure(f"[[ignore]]\n{rule}")
    assert set(severities(cli, save(WASTEFUL))) == left


def test_the_nearest_file_counts_as_files_come_and_go(cli, save, configure):
    model = save(WASTEFUL, "a/b/model.onnx")
    default = severities(cli, model)
    outer = configure('severity.dead-node = "error"')
    assert severities(cli, model)["dead-node"] == "error"
    inner = configure('severity.dead-node = "off"', "a")
    assert "dead-node" not in severities(cli, model)
    inner.unlink()
    assert severities(cli, model)["dead-node"] == "error"
    outer.unlink()
    assert severities(cli, model) == default


def test_quick_saves_of_one_size_and_time_are_all_seen(rpc, save, configure):
    model = save(WASTEFUL)
    for size in range(10, 40):
        os.utime(configure(f"input-shapes.x = [{size}, 4]"), ns=(0, 0))
        assert rpc.call("model/info", path=model)["inputs"][0]["shape"] == [size, 4]


def test_shapes_apply_where_they_can_and_yield_to_the_request(cli, save, configure):
    configure('[input-shapes]\nx = ["batch", 4]\n"of.another.model" = [1]')
    model = save(WASTEFUL)
    assert shape_of(cli, model, "act") == ["batch", 4]
    assert shape_of(cli, model, "act", "--input-shape", "x=5,4") == [5, 4]
    cli.run("check", model, "--input-shape", "of.another.model=1", code=2)


@pytest.mark.parametrize("configured", ["x", "x:0", "features"])
def test_every_name_of_an_input_node_means_the_same_input(cli, tmp_path, configure, configured):
    configure(f'[input-shapes]\n"{configured}" = [7, 4]\n"x:1" = [9]')
    model = write_saved_model(tmp_path / "export")
    assert shape_of(cli, model, "x") == [7, 4]
    for requested in ["x", "x:0", "features"]:
        assert shape_of(cli, model, "x", "--input-shape", f"{requested}=5,4") == [5, 4]


@pytest.mark.parametrize("name", ["x", "x:0", "features"])
def test_default_shapes_stand_between_the_file_and_the_request(rpc, tmp_path, configure, name):
    configure("input-shapes.x = [7, 4]")
    params = {"path": write_saved_model(tmp_path / "export"), "name": "x"}
    params["defaultInputShapes"] = {name: [6, 4], "of.another.model": [1]}
    assert rpc.call("model/node", **params)["outputs"][0]["shape"] == [6, 4]
    assert rpc.call("model/node", **params, inputShapes=["x=5,4"])["outputs"][0]["shape"] == [5, 4]


def test_a_model_section_wins_for_its_models(cli, save, configure):
    configure('input-shapes.x = [1, 4]\n[[model]]\npath = "big/*"\ninput-shapes.x = [64, 4]')
    assert shape_of(cli, save(WASTEFUL, "big/deep/m.onnx"), "act") == [64, 4]
    assert shape_of(cli, save(WASTEFUL, "small/m.onnx"), "act") == [1, 4]


def test_a_file_saved_on_windows(cli, save, configure):
    configure(b'\xef\xbb\xbf[severity]\r\ndead-node = "error"\r\n')
    assert severities(cli, save(WASTEFUL))["dead-node"] == "error"


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ('\ntraget = "tensorrt"', 2, "did you mean 'target'?"),
        ('\n\ntarget = "tensorRT"', 3, "is not a known target; the choices are"),
        ('target = "gone.toml"', 1, "there is no target file"),
        ("target = 3", 1, "'target' takes a string, not a whole number"),
        ('[severity]\ndead_node = "off"', 2, "did you mean 'dead-node'?"),
        ('[severity]\ndead-node = "warn"', 2, "error, warning, info, off"),
        ('[severity]\nunreadable-model = "off"', 2, "always an error"),
        ('[[ignore]]\ncode = [\n"cycle",\n"airty"]', 4, "did you mean 'arity'?"),
        ('[[ignore]]\nnodes = ["a"]', 2, "did you mean 'node'?"),
        ("[[ignore]]\nnode = []", 2, "is empty"),
        ("\n[[ignore]]", 2, "needs a 'code'"),
        ("[input-shapes]\nx = [-2, 4]", 2, "a number from 0 up"),
        ("[input-shapes]\ninput.1 = [1]", 2, 'needs quotes: "input.1"'),
        ("[[model]]\nweights = true", 1, "lacks the key 'path'"),
        ("format-version = 2\nnovelty = 1", 1, "format-version 2"),
        ("\n[severity", 2, "not valid TOML"),
        ("\n[>severity]", 2, "not valid TOML"),
        ("\ntarget = élan", 2, "not valid TOML"),
        ("\nцель = 1", 2, "not valid TOML"),
        ("a" + ".a" * 9000 + " = 1", 1, "nested over 16 deep"),
        (SPLIT_HEADS % '["x[0] // haeds"]', 11, "did you mean 'heads'?"),
        (SPLIT_HEADS % '["x[0] / 2"]', 11, "has '/ 2' where the end should be"),
        (SPLIT_HEADS % '["(x[0]"]', 11, "ends where ')' should follow"),
        (SPLIT_HEADS.replace('"int64"', '"int664"') % "[]", 12, "did you mean 'int64'?"),
        (SPLIT_HEADS % "[]" * 2, 15, "declared twice"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_is_named_with_its_line(cli, save, configure, text, line, says):
    path = configure(text)
    outcome = cli.run("check", save(WASTEFUL), code=2)
    assert f"{path}:{line}: " in outcome.err
    assert says in outcome.err


@pytest.mark.parametrize("text", ["a" + ".a" * 200_000 + " = 1", "#" * 2_000_000], ids=["deep", "large"])
def test_a_file_past_a_limit_is_refused(cli, save, configure, text):
    configure(text)
    assert "limit" in cli.run("check", save(WASTEFUL), code=2).err


@pytest.mark.parametrize(
    ("formulas", "shape"),
    [
        (HEADS_SHAPE, ["n", 7, 3, 4]),
        ('["x", 1]', ["n", 7, 12, 1]),
        ('["2 * x[0] + 1", "x[1:]", "?"]', ["2*n + 1", 7, 12, None]),
        ('["min(x[1], 5)", "max(1, 2)", "(x[2] - 2) % heads", "10 - 4 - 1"]', [5, 2, 1, 5]),
    ],
)
def test_inference_goes_past_a_declared_op(cli, save, configure, formulas, shape):
    configure(SPLIT_HEADS % formulas)
    model = save(CUSTOM % ("float[12] bias", "heads = 3"))
    assert severities(cli, model) == {}
    assert shape_of(cli, model, "act") == shape
    count = cli.json("node", model, "split")["outputs"][1]
    assert (count["dtype"], count["shape"]) == ("int64", [])


@pytest.mark.parametrize(
    ("bias", "attributes", "code"),
    [
        ("float[11] bias", "heads = 3", "shape-mismatch"),
        ("float[1, 12] bias", "heads = 3", "shape-mismatch"),
        ("double[12] bias", "heads = 3", "type-mismatch"),
        ("float[12] bias", "heads = 3.0", "invalid-attribute"),
    ],
)
def test_a_declared_op_is_checked(cli, save, configure, bias, attributes, code):
    configure(SPLIT_HEADS % HEADS_SHAPE)
    (found,) = cli.check(save(CUSTOM % (bias, attributes)))["diagnostics"]
    assert (found["code"], found["severity"], found["node"]) == (code, "error", "split")


def test_a_target_is_taken_to_have_declared_ops(cli, save, configure):
    model = save(CUSTOM % ("float[12] bias", "heads = 3"))
    assert severities(cli, model, "--target", "onnxruntime")["unsupported-op"] == "error"
    configure(SPLIT_HEADS % HEADS_SHAPE)
    assert severities(cli, model, "--target", "onnxruntime") == {}


@pytest.mark.parametrize(("declared_for", "is_supplied"), [("onnx", True), ("tensorflow", False)])
def test_a_target_has_only_the_ops_declared_for_its_format(cli, save, configure, declared_for, is_supplied):
    configure(SPLIT_HEADS % HEADS_SHAPE + f'format = "{declared_for}"')
    found = severities(cli, save(CUSTOM % ("float[12] bias", "heads = 3")), "--target", "onnxruntime")
    assert ("unsupported-op" not in found) == is_supplied


def test_the_examples_of_the_manual_are_accepted(cli, save, configure):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        configure(example)
        assert cli.check(save(WASTEFUL))["format"] == "onnx"


def unused_settings(cli, path):
    return [each["message"] for each in cli.check(path)["diagnostics"] if each["code"] == "unused-setting"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("input-shapes.xx = [1, 4]", "graphlens.toml:1: no model has an input 'xx'"),
        (
            '[[model]]\npath = "a/*"\ninput-shapes.z = [1, 4]',
            "graphlens.toml:3: no model that matches 'a/*' has an input 'z'",
        ),
        ('[[model]]\npath = "a/nte.onnx"\nweights = true', "graphlens.toml:2: no file matches 'a/nte.onnx'"),
        ('[[model]]\npath = ["b/*", "c/*"]', "no file matches 'c/*'"),
        ('[[model]]\npath = "b"', "no file matches 'b'"),
        ("input-shapes.z = [1, 4]", None),
        ('[[model]]\npath = "*.onnx"\ninput-shapes.z = [1, 4]', None),
        ('[[model]]\npath = ["b/other.onnx", "*/oth*"]', None),
        ('input-shapes.xx = [1, 4]\nseverity.unused-setting = "off"', None),
    ],
)
def test_a_setting_that_applies_to_nothing_is_a_warning(cli, save, configure, text, complaint):
    configure(text)
    path = save(adder(), "a/net.onnx")
    save(WASTEFUL.replace(" x,", " z,").replace("(x)", "(z)"), "b/other.onnx")
    outcome = cli.run("check", path, "--strict", code=int(bool(complaint)))
    assert not complaint or complaint in outcome.out


def test_a_setting_is_judged_by_the_files_as_they_are_now(cli, editor, save, configure):
    configure('input-shapes.spare = [2]\n[[model]]\npath = "other.onnx"')
    path = save(adder())
    assert len(unused_settings(cli, path)) == 2
    assert editor.call("graphlens/openModel", path=path)["counts"]["warning"] == 2
    other = save(WASTEFUL, "other.onnx")
    assert unused_settings(cli, path) == []
    save(adder(), other.name)
    assert len(unused_settings(cli, path)) == 1


def test_two_names_of_one_input_cannot_have_two_shapes(cli, tmp_path):
    path = write_saved_model(tmp_path / "saved")
    outcome = cli.run("check", path, "--input-shape", "x=1,4", "--input-shape", "x:0=2,4", code=2)
    assert "two different shapes" in outcome.err
