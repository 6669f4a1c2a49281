"""A text model that is fixed or rewritten keeps all that did not change."""

import re

import numpy as np
import onnx
import pass_examples
import pytest
from equivalence import parse
from google.protobuf import json_format, text_format
from harness import RpcError
from named_graphs import NET, TEXT_FORMS, write_graph
from onnx import TensorProto, helper, numpy_helper

pytestmark = pytest.mark.filterwarnings("ignore:The onnxtxt format")

SYNTAX = """\
# A licence.
<ir_version: 10, opset_import: ["": 21]>
g (float[2] x) => (float[2] y)
<float[2] w = {0.90, 1e-1},  # tuned
 float[2] unused = {1, 2}>
{
  # The last step.
  y = Add(u,  w)   # shift

  # The first steps.
  t = Identity(x)  # a copy
  u = LeakyRelu <alpha: float = 0.90> (t)
}
"""


@pytest.fixture
def rewritten(rpc, tmp_path):
    """The text after the passes, or after `fix`. It must mean what the binary output does.

    None if the passes refuse to write."""

    def rewrite(text, passes=None, extension=".onnxtxt", **params):
        path, output = tmp_path / f"in{extension}", tmp_path / f"out{extension}"
        path.write_bytes(text.encode())
        params |= {"path": path, "force": True} | ({"passes": [passes]} if passes else {})
        for each in (output, tmp_path / "binary"):
            result = rpc.call("pass/apply" if passes else "model/fix", output=each, **params)
            if "notWritten" in result:
                return None
            assert result["notes"] == []
        assert rpc.call("model/diff", path=tmp_path / "binary", newPath=output, weights=True)["text"] == ""
        return output.read_bytes().decode()

    return rewrite


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "windows"])
def test_nodes_move_with_their_comments(rewritten, mark, line_end):
    expected = """\
# A licence.
<ir_version: 10, opset_import: ["": 21]>
g (float[2] x) => (float[2] y)
<float[2] w = {0.90, 1e-1}  # tuned
>
{

  # The first steps.
  t = Identity(x)  # a copy
  u = LeakyRelu <alpha: float = 0.90> (t)
  # The last step.
  y = Add(u,  w)   # shift
}
"""
    given = mark + SYNTAX.replace("\n", line_end)
    assert rewritten(given, "sort,eliminate-dead") == mark + expected.replace("\n", line_end)


def test_a_changed_line_keeps_its_spelling_and_a_removed_one_its_comment(rewritten):
    expected = SYNTAX.replace("t = Identity(x)  #", "#").replace("> (t)", "> (x)")
    assert rewritten(SYNTAX, "eliminate-identity") == expected


def test_a_model_that_needs_no_change_stays_byte_for_byte(rewritten):
    assert rewritten(SYNTAX, "set-input-shapes") == SYNTAX


def test_a_default_stays_in_the_signature(rewritten):
    text = """<ir_version: 10, opset_import: ["": 17]>
g (float[2] x = {1, 2.50}) => (float[1] y) {
  y = ReduceMean<axes = [0]>(x)
}"""
    assert rewritten(text, "convert-opset:to=18").startswith(text[: text.index(" {\n")].replace("17", "18"))


def test_new_numbers_are_short(rewritten):
    text = """<ir_version: 10, opset_import: ["": 21]>
      g (float[3] x) => (float[3] y) <float[3] w = {0.9, 0.33333334, 1e-20}> { n = Neg(w)  y = Add(x, n) }"""
    assert "{-0.9, -0.33333334, -1e-20}" in rewritten(text, "fold-constants,eliminate-dead")


def test_every_form_spells_numbers_shortest(rpc, save, tmp_path):
    path = save("g (float[3] x) => (float[3] y) { y = LeakyRelu<alpha = 0.33333334>(x) }")
    for name in ("out.onnxtxt", "out.textproto", "out.json"):
        rpc.call("model/fix", path=path, output=tmp_path / name)
        assert re.findall(r"0\.3\d*", (tmp_path / name).read_text()) == ["0.33333334"]


def test_textproto_keeps_its_order_of_fields(rewritten):
    text = """\
graph {  # the net
  name: 'g'
  node { op_type: "Identity" input: "x" output: "t" }
  node {
    op_type: "LeakyRelu"  # bends
    output: "y"
    input: "t"
    attribute { name: "alpha" f: .90f type: FLOAT }
  }
  input { name: "x" type { tensor_type { elem_type: 1 shape { dim { dim_value: 0x2 } } } } }
  output { name: "y" type { tensor_type { elem_type: 1 shape { dim { dim_value: 2 } } } } }
}
opset_import { version: 21 }
ir_version: 10
"""
    expected = re.sub(r".*Identity.*\n", "", text).replace('input: "t"', 'input: "x"')
    assert rewritten(text, "eliminate-identity", ".textproto") == expected


def test_json_keeps_its_layout(rewritten):
    model = parse(SYNTAX[SYNTAX.index("<") :])
    text = json_format.MessageToJson(model, indent=4)
    del model.graph.node[1]
    model.graph.node[1].input[0] = "x"
    assert rewritten(text, "eliminate-identity", ".json") == json_format.MessageToJson(model, indent=4)


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_tensorflow_and_ge_keep_their_lines(rpc, tmp_path, form):
    path = write_graph(tmp_path / form, NET.replace("copy", "Identity_1"))
    lines = [f"{line}  # line {number}" for number, line in enumerate(path.read_text().splitlines())]
    path.write_text("\n".join(lines) + "\n")
    output = tmp_path / "to" / path.name
    assert rpc.call("pass/apply", path=path, passes=["sort"], output=output)["notes"] == []
    assert output.read_text() == path.read_text()
    result = rpc.call("pass/apply", path=path, passes=["eliminate-identity"], output=output, force=True)
    assert (len(result["removed"]), result["notes"]) == (1, [])
    written = output.read_text()
    assert sorted(re.findall("# line.*", written)) == sorted(re.findall("# line.*", path.read_text()))
    assert len([line for line in written.splitlines() if line not in lines and line.strip()[0] != "#"]) <= 2


def test_every_example_of_a_pass_is_merged_into_its_text(rewritten, subtests):
    examples = [
        example
        for path in sorted(pass_examples.FOLDER.glob("*.txt"))
        for example in pass_examples.load(path.stem)[1]
        if example.is_onnx and not re.match("lite-|loop-to|explicit-", example.name)
    ]
    merged = 0
    for example in examples:
        source = pass_examples.SETTING.sub("", example.source).strip()
        header = "" if source.startswith("<") else '<ir_version: 10, opset_import: ["" : 21]>\n'
        lines = (header + source).splitlines()
        texts = {
            ".onnxtxt": "".join(f"{line}  # remark {number}\n" for number, line in enumerate(lines)),
            ".textproto": text_format.MessageToString(parse(source)).replace("{\n", "{  # remark\n"),
            ".json": json_format.MessageToJson(parse(source)),
        }
        for extension, text in texts.items():
            with subtests.test(f"{example.name}: {example.title}: {extension}"):
                written = rewritten(text, example.settings["pass"], extension)
                merged += written is not None
                remarks = [sorted(re.findall("# remark.*", each)) for each in (written or text, text)]
                assert remarks[0] == remarks[1]
    assert merged > 150


@pytest.mark.parametrize("dtype", ["float16", "bool", "int8", "uint16", "uint64", "float64", "complex64"])
def test_onnx_reads_the_values_of_any_dtype_back(rpc, save, tmp_path, dtype):
    values = np.array([0, 1, -3]).astype(dtype)
    model = parse("g () => (y) { y = Identity(w) }")
    model.graph.initializer.append(numpy_helper.from_array(values, "w"))
    rpc.call("pass/apply", path=save(model), passes=["sort"], output=tmp_path / "out.onnxtxt")
    (weight,) = onnx.load(tmp_path / "out.onnxtxt").graph.initializer
    np.testing.assert_array_equal(numpy_helper.to_array(weight), values)


@pytest.mark.parametrize("extension", [".onnxtxt", ".textproto", ".json"])
@pytest.mark.parametrize("size", [0, 7, 8, 4000])
def test_a_tensor_of_the_wrong_size_stays_so_or_is_refused(rpc, save, tmp_path, extension, size):
    model = parse("g (float[3] x) => (float[3] y) { y = Add(x, w) }")
    model.graph.initializer.append(helper.make_tensor("w", TensorProto.FLOAT, [3], bytes(12), raw=True))
    model.graph.initializer[0].raw_data = bytes(size)
    params = {"path": save(model), "output": tmp_path / f"out{extension}"}
    if (extension, size) == (".onnxtxt", 7):
        with pytest.raises(RpcError, match="'w' ends within an element"):
            rpc.call("model/fix", **params)
        return
    rpc.call("model/fix", **params)
    faults = rpc.call("model/check", path=params["output"])["diagnostics"]
    assert [fault["code"] for fault in faults] == ["tensor-size"]
