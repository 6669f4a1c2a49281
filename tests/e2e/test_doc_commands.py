"""Runs each `graphlens` command of the README and the docs, among files of the names that they use."""

import importlib
import json
import os
import re
import shlex
import shutil
import socket
import subprocess

import numpy as np
import onnx
import pytest
import sketches
from equivalence import parse
from ge_graphs import om
from harness import ROOT, TIMEOUT
from named_graphs import NET, write_graph, write_saved_model

CLASSIFIER = """
net (float[batch, 3, 224, 224] image, float[4, 3, 2, 2] filters) => (float16[batch, 4, 112, 112] logits) {
  [NAME] hidden = Conv<strides = [2, 2]>(image, filters)
  copy = Identity(hidden)
  [self_attention] logits = Cast<to = 10>(copy)
}"""
FROZEN = """
x: float32[2, 4] = Placeholder()
conv1/Relu = Relu(x)
axis: int32[] = Const() value=[1]
split = Split(axis, conv1/Relu) T=float32, num_split=2
"""


def commands_in(page):
    text = page.read_text()
    blocks = "\n".join(re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    lines = re.findall(r"^graphlens (.*)", blocks, re.MULTILINE)
    # In prose, only a command that names a file is a whole one.
    lines += re.findall(r"`graphlens (\w+ \w+\.\w+[^`]*)`", text)
    return [shlex.split(line, comments=True) for line in lines]


# test_tutorial.py has the tutorial, whose files are its own.
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if commands_in(page) and page.name != "tutorial.md"
]


@pytest.fixture
def folder(cli, tmp_path):
    onnx.save(parse(CLASSIFIER), tmp_path / "old.onnx")
    onnx.save(parse(CLASSIFIER.replace("Identity", "Relu")), tmp_path / "new.onnx")
    for save in ("new.onnx", "old.onnx"):
        shutil.copy(tmp_path / save, tmp_path / "net.onnx")
        cli.run("check", tmp_path / "net.onnx", code=0)

    cli.run("apply", sketches.save(FROZEN, tmp_path), "sort", "-o", tmp_path / "frozen.pb", code=0)
    shutil.copy(tmp_path / "new.onnx", tmp_path / "int8.onnx")
    np.savez(
        tmp_path / "batch.npz", image=np.ones((1, 3, 224, 224), "f"), filters=-np.ones((4, 3, 2, 2), "f")
    )
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    write_graph(tmp_path / "net.pb")
    write_saved_model(tmp_path / "saved_model")

    compiled = write_graph(tmp_path / "model.air", NET.replace("act", "conv1")).read_bytes()
    (tmp_path / "model.om").write_bytes(om([(0, compiled)]))
    for dumps in (tmp_path, tmp_path / "dumps"):
        write_graph(dumps / "ge_proto_00007_parsed.txt")
        write_graph(dumps / "ge_proto_00008_after_infershape.txt", NET.replace("Tanh", "Sigmoid"))
    return tmp_path


def first_line(cli, folder, *command):
    """Of a command that runs until it is ended."""
    with cli.spawn(*command, cwd=folder) as process:
        try:
            return process.stdout.readline()
        finally:
            process.terminate()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_of_a_page_work_in_their_order(cli, folder, page):
    for command in commands_in(page):
        if "--watch" in command:
            assert "net.onnx" in first_line(cli, folder, *command)
        elif command[0] == "view" and "-o" not in command:
            assert "http://127.0.0.1" in first_line(cli, folder, *command, "--no-browser")
        else:
            # Each pair that the docs compare differs.
            cli.run(*command, cwd=folder, code=1 if command[0] in {"diff", "compare"} else 0)
            assert "-o" not in command or (folder / command[command.index("-o") + 1]).stat().st_size > 0


def test_the_readmes_first_command_shows_four_faults(cli):
    readme = (ROOT / "README.md").read_text()
    command = re.search(r"^\./dev run (.*)", readme, re.MULTILINE)[1].split()
    assert cli.run(*command, cwd=ROOT, code=1).out.count("error[") == 4


def block_of(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_the_far_side_of_the_ssh_command_listens_on_its_port(cli, folder):
    command = re.search(r"`ssh .* HOST graphlens (.*?)`", (ROOT / "docs/view.md").read_text())[1]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    assert f"http://127.0.0.1:{port}/" in first_line(cli, folder, *command.replace("8000", port).split())


def test_the_protocols_frame_is_answered(rpc):
    rpc.socket.sendall(
        block_of("protocol.md", "text").replace("\n", "").encode().decode("unicode_escape").encode()
    )
    assert "/m/net.onnx" in rpc.receive()["error"]["message"]


def test_the_entry_for_agents_starts_the_server(cli):
    entry = json.loads(block_of("mcp.md", "json"))["mcpServers"]["graphlens"]
    assert entry["command"] == "graphlens"
    with cli.spawn(*entry["args"], stdin=subprocess.PIPE) as server:
        answer, _ = server.communicate('{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}\n', TIMEOUT)
    table = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/mcp.md").read_text(), re.MULTILINE)
    assert {tool["name"] for tool in json.loads(answer)["result"]["tools"]} == set(
        re.findall(r"\w+", " ".join(table))
    )


def test_the_declared_ge_op_is_checked(cli, tmp_path):
    (tmp_path / "graphlens.toml").write_text(block_of("ge.md", "toml"))
    path = write_graph(tmp_path / "model.air", NET.replace("Tanh", "Blend"))
    assert {found["code"] for found in cli.check(path)["diagnostics"]} == {"arity", "missing-attribute"}


@pytest.mark.parametrize("tool", re.findall(r"tools/(\w+)\.py", block_of("generated-files.md", "sh")))
def test_a_generator_writes_what_is_committed(tool, monkeypatch, tmp_path):
    if tool != "generate_runtime_ops" and not os.environ.get("GRAPHLENS_ALL_TOOLS"):
        pytest.skip("it installs and probes real tools for minutes; set GRAPHLENS_ALL_TOOLS=1")
    monkeypatch.syspath_prepend(ROOT / "tools")
    generator = importlib.import_module(tool)
    committed = generator.OUTPUT.read_text()
    monkeypatch.setattr(generator, "OUTPUT", tmp_path / "output")
    generator.main()
    assert generator.OUTPUT.read_text() == committed


def headings_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_each_link_leads_somewhere():
    broken = []
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            if not target.exists() or (heading and heading not in headings_of(target)):
                broken.append(f"{page.name}: {file}#{heading}")
    assert broken == []
