"""`graphlens view`: the files that it writes, and the server of its live page."""

import http.client
import itertools
import json
import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from harness import BIN, TIMEOUT, wait_until
from samples import BROKEN, GOOD, adder, chain

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = '<img onerror="a()"> & \\N'


def texts_of(path):
    return [text.text for text in ElementTree.parse(path).iter(f"{SVG}text")]


def assert_no_boxes_overlap(path):
    """Any two are apart, or one is a frame that holds the other."""
    boxes = []
    for rect in ElementTree.parse(path).findall(f"{SVG}rect[@rx]"):
        x, y, width, height = (float(rect.get(name)) for name in ("x", "y", "width", "height"))
        boxes.append((x, y, x + width, y + height))
    for a, b in itertools.combinations(boxes, 2):
        is_apart = a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
        assert is_apart or (a[0] < b[0] and a[1] < b[1] and b[2] < a[2] and b[3] < a[3]), (path, a, b)


def test_svg_shows_nodes_shapes_and_faults(cli, save, tmp_path):
    outcome = cli.run("view", save(adder("bais")), "-o", "net.SVG", cwd=tmp_path, code=0)
    assert re.fullmatch(r"wrote net.SVG \(.*\): 2 nodes\n", outcome.out)
    assert {"Add", "sum", "batch×4", "1 error", "bais", "nothing produces it"} <= set(
        texts_of(tmp_path / "net.SVG")
    )


def test_dot_has_the_nodes_and_edges(cli, save, tmp_path):
    cli.run("view", save(chain(100)), "--around", "n50", "--radius", "1", "-o", tmp_path / "net.dot", code=0)
    text = (tmp_path / "net.dot").read_text()
    assert re.findall(r'label="Relu\\n(n\d+)', text) == ["n49", "n50", "n51"]
    assert re.findall(r"n\d+ -> n\d+", text) == ["n0 -> n1", "n1 -> n2"]


def test_a_large_model_is_drawn_folded(cli, save, tmp_path):
    path = save(chain(20_000))
    assert "folded groups; --around" in cli.run("view", path, "-o", tmp_path / "net.svg", code=0).out
    assert cli.json("view", save(chain(900)), "--limit", "1000", "-o", tmp_path / "all.svg")["drawn"] == 900


def test_markup_in_a_name_stays_text(cli, save, tmp_path):
    path = save(adder(name=MARKUP))
    for extension in ("svg", "dot"):
        cli.run("view", path, "-o", tmp_path / f"net.{extension}", code=0)
    assert MARKUP in texts_of(tmp_path / "net.svg")
    assert r'label="Add\n<img onerror=\"a()\"> &amp; \\N"' in (tmp_path / "net.dot").read_text()

    cli.run("view", save(adder(name="</script><!--" + MARKUP)), "-o", tmp_path / "net.html", code=0)
    page = (tmp_path / "net.html").read_text()
    assert ("<img" in page, "<!--" in page, page.count("</script")) == (False, False, 2)
    assert str(tmp_path) not in page


def test_bytes_that_xml_cannot_hold_are_spelt_out(cli, tmp_path):
    path = tmp_path / "net.onnx"
    path.write_bytes(adder(name="#####").SerializeToString().replace(b"#####", b"\x01\xff\xef\xbf\xbf"))
    cli.run("view", path, "-o", tmp_path / "net.svg", code=0)
    assert "\\x01\\xff\ufffd" in [text.lower() for text in texts_of(tmp_path / "net.svg")]


def test_svg_and_dot_need_only_the_two_programs(new_daemon, save, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("graphlens", "graphlensd"):
        shutil.copy(BIN / name, tmp_path / "bin")
    daemon, options = new_daemon(PATH=""), {"program": tmp_path / "bin" / "graphlens", "cwd": tmp_path}
    for output in ("net.svg", "net.dot"):
        daemon.run("view", save(adder()), "-o", output, code=0, **options)
    assert "not installed" in daemon.run("view", save(adder()), "-o", "net.html", code=2, **options).err


def test_what_cannot_be_done_is_said(cli, save, tmp_path):
    path, output = save(adder()), tmp_path / "net.svg"
    assert ".html, .svg or .dot" in cli.run("view", path, "-o", tmp_path / "net.png", code=2).err
    assert "did you mean 'sum'" in cli.run("view", path, "--around", "sun", "--no-browser", code=1).err
    assert "no-such-pass" in cli.run("view", path, "--preview", "no-such-pass", "--no-browser", code=2).err
    assert "65535" in cli.run("view", path, "--port", "70000", "--no-browser", code=2).err
    output.write_text("mine")
    cli.run("view", path, "-o", output, code=2)
    assert output.read_text() == "mine"
    cli.run("view", path, "-o", output, "--force", code=0)
    assert "sum" in texts_of(output)


def test_every_real_model_can_be_drawn(rpc, shared, tmp_path):
    paths = [*(shared / "corpus").glob("*/*.onnx"), *(shared / "cases").rglob("*.onnx")]
    readable = [
        path for path in paths if "unreadable-model" not in rpc.call("model/check", path=path)["codes"]
    ]
    assert readable
    for path in readable:
        rpc.call("model/draw", path=path, output=tmp_path / f"{path.stem}.svg", force=True)
        assert_no_boxes_overlap(tmp_path / f"{path.stem}.svg")


class Server:
    def __init__(self, url):
        self.url = urlsplit(url)

    def fetch(self, target, body=None, **headers):
        connection = http.client.HTTPConnection(self.url.hostname, self.url.port, timeout=TIMEOUT)
        connection.request("GET" if body is None else "POST", target, body, headers)
        response = connection.getresponse()
        answer = response.status, response.read().decode()
        connection.close()
        return answer

    def call(self, method, **params):
        body = json.dumps({"method": method, "params": params}, default=os.fspath)
        return json.loads(self.fetch(self.url.path + "request", body)[1])


@contextmanager
def served(daemon, *args):
    with daemon.spawn("view", *args, "--no-browser") as process:
        try:
            yield Server(process.stdout.readline().strip())
        finally:
            process.terminate()


def test_the_page_needs_the_token_and_a_loopback_name(cli, save):
    with served(cli, save(adder())) as server, served(cli, save(adder())) as other:
        root = server.url.path
        assert server.url.hostname == "127.0.0.1"
        assert re.fullmatch("/[0-9a-f]{32}/", root)
        status, page = server.fetch(root)
        assert status == 200
        assert "default-src 'none'" in page
        assert "unsafe-" not in page
        assert server.fetch(root, Host="localhost:9000")[0] == 200
        for target in ("/", root[:-2] + "/", other.url.path):
            assert server.fetch(target)[0] == 403
        assert server.fetch(root, Host="example.test")[0] == 403
        assert server.fetch(root + "request", "{}", Origin="http://example.test")[0] == 403
        assert server.fetch(root + "../model.onnx")[0] == 404
        assert server.fetch(root + "request", "", **{"Content-Length": "99999999"})[0] == 400
        assert "error" in json.loads(server.fetch(root + "request", "not JSON")[1])


def test_the_page_reaches_only_its_model_and_writes_nothing(cli, save, tmp_path):
    other = save(adder(name="secret"), "other.onnx")
    with served(cli, save(adder())) as server:
        answer = server.call("model/view", path=other, oldPath=other)
        assert "sum" in str(answer["result"])
        assert "secret" not in str(answer)
        for method in ("model/draw", "pass/apply", "daemon/stop", "daemon/status", "folder/models"):
            assert server.call(method, output=tmp_path / "out.svg")["error"]["code"] == -32601
    assert not (tmp_path / "out.svg").exists()


@pytest.mark.parametrize("daemon_restarts", [False, True])
def test_the_server_follows_saves(new_daemon, tmp_path, daemon_restarts):
    daemon, path = new_daemon(), tmp_path / "net.onnx"
    path.write_bytes(BROKEN)
    with served(daemon, path) as server:
        assert server.call("model/view")["result"]["counts"]["error"] == 1
        if daemon_restarts:
            daemon.run("daemon", "stop", code=0)
        path.write_bytes(GOOD)
        assert server.fetch(server.url.path + "saves/0")[1] != "0"
        assert server.call("model/view")["result"]["counts"]["error"] == 0


def test_the_token_is_on_no_command_line(new_daemon, save, tmp_path):
    daemon, opened = (
        new_daemon(PATH=f"{tmp_path}:{os.defpath}", XDG_RUNTIME_DIR=str(tmp_path)),
        tmp_path / "opened",
    )
    (tmp_path / "xdg-open").write_text(
        f'#!/bin/sh\necho "$@" > "{opened}.new" && mv "{opened}.new" "{opened}"\n'
    )
    (tmp_path / "xdg-open").chmod(0o755)
    with daemon.spawn("view", save(adder())) as process:
        try:
            url = process.stdout.readline().strip()
            wait_until(opened.exists)
            server, redirect = Server(url), Path(opened.read_text().strip())
            assert server.url.path.strip("/") not in str(redirect)
            assert redirect.stat().st_mode & 0o777 == 0o600
            assert f'content="0; url={url}"' in redirect.read_text()
            assert server.fetch(server.url.path)[0] == 200
            assert not redirect.exists()
        finally:
            process.terminate()
