"""Follows the tutorial, block by block. What it shows as output must start a line of the last command's."""

import re
import shlex
import shutil

import pytest
from harness import ROOT


@pytest.mark.parametrize(("page", "least_shown"), [("docs/tutorial.md", 12), ("README.md", 4)])
def test_a_page_shows_what_its_commands_print(cli, tmp_path, page, least_shown):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    printed, shown = [], 0
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S):
        if language == "toml":
            (tmp_path / "graphlens.toml").write_text(block)
        for line in filter(None, block.splitlines()):
            if language == "text":
                assert any(each.startswith(line) for each in printed), (line, printed)
                shown += 1
            elif line.startswith("graphlens "):
                code = 1 if line.endswith("# exits with 1") else 0
                printed = cli.run(
                    *shlex.split(line, comments=True)[1:], cwd=tmp_path, code=code
                ).out.splitlines()
    assert shown >= least_shown
