"""`graphlens mcp`, through the official SDK's client, and line by line."""

import asyncio
import json
import subprocess

import jsonschema
import mcp
import pytest
from equivalence import parse
from harness import BIN, ROOT, TIMEOUT

WHOLE, BROKEN = str(ROOT / "examples/classifier.onnxtxt"), str(ROOT / "examples/broken.onnxtxt")
CALLS = {
    "check": ({"path": BROKEN, "weights": False, "target": "tensorrt"}, "did you mean 'bias'?"),
    "sizes": ({"path": WHOLE}, "Smallest sizes"),
    "info": ({"path": WHOLE, "inputShapes": ["image=7,1,8,8"]}, "float32[7, 3]"),
    "cost": ({"path": WHOLE}, "Conv"),
    "node": ({"path": WHOLE, "name": "conv"}, "kernel_shape"),
    "find": ({"path": WHOLE, "op": "Relu"}, "Relu(edges)"),
    "trace": ({"path": WHOLE, "name": "pool", "up": 2}, "Conv("),
    "tensor": ({"path": WHOLE, "name": "bias"}, "-0.1"),
    "print": ({"path": WHOLE}, "graph classifier"),
    "diff": ({"path": WHOLE, "newPath": BROKEN}, "bais"),
    "run": ({"path": WHOLE}, "no faults in 1 run"),
    "compare": ({"oldPath": WHOLE, "path": WHOLE}, "the outputs agree"),
    "passes": ({}, "simplify"),
    "preview": ({"path": WHOLE, "passes": ["simplify", "rename:image=pixels"]}, "pixels"),
    "targets": ({"target": ["tensorrt@10"]}, "top-k-limit"),
    "fix": ({"path": WHOLE, "target": ["mindspore-lite"]}, "State its window"),
    "explain": ({"code": "cycle"}, "The usual cure"),
}


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_sdk_calls_every_tool(cli, mode, revision):
    async def converse():
        server = mcp.StdioServerParameters(command=str(BIN / "graphlens"), args=["mcp"], env=cli.env)
        async with mcp.Client(server, mode=mode) as client:
            assert client.protocol_version == revision
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == list(CALLS)
            for tool in tools:
                arguments, expected = CALLS[tool.name]
                jsonschema.validate(arguments, tool.input_schema)
                result = await client.call_tool(tool.name, arguments)
                assert not result.is_error, result
                assert expected in result.content[0].text

    asyncio.run(asyncio.wait_for(converse(), TIMEOUT))


def exchange(cli, *messages):
    lines = [each if isinstance(each, str) else json.dumps(each) for each in messages]
    with cli.spawn("mcp", stdin=subprocess.PIPE) as server:
        out, _ = server.communicate("\r\n".join(lines), timeout=TIMEOUT)
    assert server.returncode == 0
    return [json.loads(line) for line in out.splitlines()]


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def use(cli, tool, **arguments):
    (answer,) = exchange(cli, request("tools/call", name=tool, arguments=arguments))
    return answer["result"]["content"][0]["text"], answer["result"]["isError"]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("node", {"path": WHOLE}, "node needs 'name'"),
        ("node", {"path": WHOLE, "name": "conw"}, "'conv'"),
        ("node", {"path": WHOLE, "name": 3}, "'name' must be a string"),
        ("find", {"path": WHOLE, "limit": -1}, "'limit' must be a whole number"),
        ("find", {"path": WHOLE, "limit": 1.5}, "'limit' must be a whole number"),
        ("check", {"path": "/dev/stdin"}, "another process"),
        ("check", {"path": WHOLE, "watch": True}, "takes no 'watch'; it takes path, weights"),
        ("check", {"path": "/no/such.onnx"}, "/no/such.onnx"),
    ],
)
def test_a_failure_is_a_result_that_names_its_cause(cli, tool, arguments, cause):
    text, is_error = use(cli, tool, **arguments)
    assert is_error
    assert cause in text


def test_answers_fit_a_context(cli, save):
    nodes = "\n".join(f"v{at + 1} = Relu(v{at})" for at in range(3000))
    path = str(save(parse(f"g (float[2] v0) => (float[2] v3000) {{ {nodes} }}")))
    assert use(cli, "find", path=path)[0].endswith("50 of 3,000 nodes; --offset 50 shows the next page\n")
    assert use(cli, "print", path=path)[0].endswith("80 of 3,004 lines; --offset 80 shows the next page\n")
    text, _ = use(cli, "print", path=path, limit=5000)
    lines = text.splitlines()
    (note,) = (line for line in lines if "left out" in line)
    assert len(text) < 16_100
    assert note.startswith(f"[{3004 - len(lines) + 1} lines left out")
    assert lines[-1] == "  output v3000: float32[2]"


def test_bad_messages_are_answered_and_the_server_goes_on(cli):
    answers = exchange(
        cli,
        "{",
        "[]",
        "",
        " " * (2 << 20) + "x",
        "[" * 5000,
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        request("resources/list"),
        request("tools/call", name="apply"),
        request("tools/list", _meta={"io.modelcontextprotocol/protocolVersion": "2099-01-01"}),
        request("ping"),
    )
    codes = [answer.get("error", {}).get("code") for answer in answers]
    assert codes == [-32700, -32600, 6, 6, -32601, -32602, -32022, None]


def test_a_whole_number_may_be_written_with_a_fraction(cli):
    assert use(cli, "find", path=WHOLE, limit=2.0) == use(cli, "find", path=WHOLE, limit=2)
    assert use(cli, "find", path=WHOLE, limit=2.0) != use(cli, "find", path=WHOLE, limit=3.0)
