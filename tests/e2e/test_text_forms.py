"""Models in ONNX's text syntax, protobuf's text format and JSON."""

import onnx
import pytest
from harness import ROOT

VALID = ROOT / "examples/classifier.onnxtxt"
BROKEN = ROOT / "examples/broken.onnxtxt"
FORMS = ["onnxtxt", "textproto", "json"]


def text_of(example, form):
    if form == "onnxtxt":
        return example.read_text()
    model = onnx.parser.parse_model(example.read_text())
    return onnx.serialization.registry.get(form).serialize_proto(model).decode()


def write(path, text):
    path.write_bytes(text.encode())
    return path


def faults(result):
    return [(d["code"], d["node"]) for d in result["diagnostics"] if d["severity"] == "error"]


def test_the_valid_example_is_valid(cli):
    onnx.checker.check_model(onnx.parser.parse_model(VALID.read_text()), full_check=True)
    assert cli.check(VALID)["diagnostics"] == []


def test_the_broken_example_has_its_four_faults(cli):
    assert faults(cli.check(BROKEN)) == [
        ("unsorted-nodes", "pool"),
        ("shape-mismatch", "dense"),
        ("unresolved-input", "shift"),
        ("invalid-attribute", "softmax"),
    ]


@pytest.mark.parametrize("form", FORMS)
def test_a_text_form_gives_what_the_binary_form_does_however_it_is_saved(cli, save, tmp_path, form):
    expected = [d["message"] for d in cli.check(save(BROKEN.read_text()))["diagnostics"]]
    text = text_of(BROKEN, form)
    for name, content in {
        f"plain.{form}": text,
        "misnamed.onnx": text,
        f"modèle 1.{form.upper()}": "\ufeff\r\n" + text.replace("\n", "\r\n"),
    }.items():
        result = cli.check(write(tmp_path / name, content))
        assert [d["message"] for d in result["diagnostics"]] == expected, name


@pytest.mark.parametrize("form", FORMS)
def test_a_syntax_error_has_its_line(cli, tmp_path, form):
    text = text_of(VALID, form).replace('"Relu"', "Relu").replace("Relu(edges)", "Relu(edges;)")
    line = text[: text.index("Relu")].count("\n") + 1
    path = write(tmp_path / f"model.{form}", text)
    assert [code for code, _ in faults(cli.check(path))] == ["unreadable-model"]
    report = cli.run("check", path, code=1).out
    assert f"model.{form}:{line}:" in report
    assert text.splitlines()[line - 1].strip() in report


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Relu(edges)", "Relu(edges"),
        ("= Flatten", "Flatten"),
        ("[2, 2]>", "[2, 2>"),
        ("float[batch, 1, 8, 8]", "float32[batch, 1, 8, 8]"),
        ("{0.9, -0.4", "{0.9 -0.4"),
        ('"": 17', '"" 17'),
    ],
)
def test_nothing_follows_from_a_syntax_error_and_other_faults_still_show(cli, tmp_path, right, wrong):
    text = VALID.read_text().replace(right, wrong).replace("scores, bias", "scores, bais")
    result = cli.check(write(tmp_path / "model.onnxtxt", text))
    assert sorted(d["code"] for d in result["diagnostics"]) == ["unreadable-model", "unresolved-input"]


@pytest.mark.parametrize("form", FORMS)
def test_a_cut_off_text_is_unreadable(cli, tmp_path, form):
    text = text_of(VALID, form)
    end_of_graph = text.rindex("Softmax")
    for length in range(10, end_of_graph, end_of_graph // 20):
        codes = [code for code, _ in faults(cli.check(write(tmp_path / "cut.onnx", text[:length])))]
        # The fields before the graph are a message by themselves.
        assert codes == ["unreadable-model"] or (codes and "graph" not in text[:length]), text[:length]


@pytest.mark.parametrize(
    "text",
    [
        "# A licence.\r\n" * 500 + text_of(VALID, "textproto"),
        "# A licence.\n" * 500 + text_of(VALID, "onnxtxt"),
        text_of(VALID, "textproto").replace("graph {", f'doc_string: "{"long " * 1000}"\ngraph {{', 1),
        text_of(VALID, "textproto").replace("graph {", "doc_string: '} node { op: 1'\ngraph {", 1),
        "# A licence.\n" * 500 + 'node { name: "x" op: "NoOp" }',
        'node [{ name: "x" op: "NoOp" }]',
    ],
    ids=["comment", "comment-in-syntax", "doc", "quotes", "graph-def", "list"],
)
def test_a_text_is_recognised_whatever_it_opens_with(cli, tmp_path, text):
    write(tmp_path / "model.txt", text)
    (found,) = cli.json("check", tmp_path, code=0)["models"]
    assert found["format"] == ("tensorflow" if "NoOp" in text else "onnx")


def test_a_search_of_a_folder_takes_text_models_and_no_other_text(cli, tmp_path):
    models = [str(write(tmp_path / f"model.{form}", text_of(VALID, form))) for form in FORMS]
    write(tmp_path / "config.json", '{"model_type": "bert", "export": {"ir_version": 8}}')
    write(tmp_path / "config.pbtxt", 'name: "net"\nplatform: "onnxruntime_onnx"\n')
    write(tmp_path / "labels.pbtxt", 'item {\n  id: 1\n  name: "cat"\n}\n')
    found = cli.json("check", tmp_path, code=0)["models"]
    assert sorted(result["path"] for result in found) == sorted(models)
