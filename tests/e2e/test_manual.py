"""Each example of docs/diagnostics.md, which a unit test holds to the manual, does what it says."""

import re

import onnx
import pytest
from harness import ROOT

PAGE = (ROOT / "docs/diagnostics.md").read_text()
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])
NOT_FOR_ONNX = {"input-order", "layout-mismatch", "control-flow"}


@pytest.mark.parametrize("code", sorted(code for code, text in SECTIONS.items() if "```diff" in text))
def test_the_example_has_the_fault_and_its_twin_has_none(cli, tmp_path, code):
    lines = re.search(r"```diff\n(.*?)```", SECTIONS[code], re.DOTALL)[1].splitlines(keepends=True)
    flags = " ".join(re.findall(r"^With `(.*)`:$", SECTIONS[code], re.MULTILINE)).split()
    example, mended = tmp_path / "example.onnxtxt", tmp_path / "mended.onnxtxt"
    example.write_text("".join(line[2:] for line in lines if line[0] != "+"))
    mended.write_text("".join(line[2:] for line in lines if line[0] != "-"))

    found = cli.check(example, *flags)["diagnostics"]
    assert code in [d["code"] for d in found]
    assert [d for d in found if d["severity"] == "error" and d["code"] != code] == []

    if code not in NOT_FOR_ONNX:
        onnx.checker.check_model(onnx.parser.parse_model(mended.read_text()), full_check=True)
    assert cli.check(mended, *flags)["diagnostics"] == []


def test_the_model_on_the_page_of_formats_is_valid(cli, tmp_path):
    path = tmp_path / "model.onnxtxt"
    path.write_text(re.search(r"```text\n(.*?)```", (ROOT / "docs/formats.md").read_text(), re.DOTALL)[1])
    assert cli.check(path)["diagnostics"] == []
