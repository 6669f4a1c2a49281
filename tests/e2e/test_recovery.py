"""What is left after a crash, a kill or a full disk."""

import os
import resource
import select
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from harness import BIN, SANITIZER_OPTIONS, TIMEOUT, RpcError, wait_for_end, wait_until
from lsp_client import listing_uri
from samples import BROKEN, GOOD, chain, with_external_weights
from wire_models import EXTENSIONS, ONE_NODE, field, onnx_model, onnx_nested, onnx_node


def files_under(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def fragile(new_daemon, tmp_path_factory):
    """A CLI whose daemons have stacks so small that a deeply nested model overflows them: a real crash."""
    if SANITIZER_OPTIONS:
        pytest.skip("a sanitizer would report the crash")
    daemon, folder = new_daemon(), tmp_path_factory.mktemp("fragile")
    daemon.program = shutil.copy(BIN / "graphlens", folder)
    (folder / "graphlensd").write_text(
        f'#!/bin/sh\nulimit -S -s 128\nulimit -c 0\nexec "{BIN}/graphlensd" "$@"\n'
    )
    (folder / "graphlensd").chmod(0o755)
    return daemon


@pytest.fixture
def deadly(tmp_path):
    path = tmp_path / "deadly.onnx"
    path.write_bytes(onnx_nested(256))
    return path


def test_a_model_that_crashes_the_daemon_is_named_and_set_aside(fragile, deadly, tmp_path):
    (tmp_path / "good.onnx").write_bytes(GOOD)
    outcome = fragile.run("check", tmp_path, code=2)
    assert "crashed or was killed twice" in outcome.err
    assert str(deadly) in outcome.err
    assert "good.onnx: no faults" in outcome.out

    status = fragile.json("daemon", "status")
    log = Path(status["log"]).read_text().splitlines()
    assert [line.split()[-1] for line in log if "crashed while" in line] == [str(deadly)] * 2
    assert str(deadly) in fragile.run("info", deadly, code=2).err
    deadly.write_bytes(GOOD)
    fragile.run("check", deadly, code=0)
    assert fragile.json("daemon", "status")["pid"] == status["pid"]


def test_an_editor_outlasts_a_model_that_crashes_the_daemon(fragile, deadly, new_editor, tmp_path):
    for _ in range(2):
        editor = new_editor(fragile).initialize()
        editor.start("graphlens/openModel", path=deadly)
        assert editor.process.wait(TIMEOUT) == 2

    editor = new_editor(fragile).initialize()
    editor.call("graphlens/openModel", path=deadly)
    (problem,) = editor.published()[listing_uri(deadly)]
    assert "crashed or was killed twice" in problem["message"]
    deadly.write_bytes(BROKEN)
    editor.problems(
        listing_uri(deadly), lambda found: [each["code"] for each in found] == ["unresolved-input"]
    )


def kill_during(daemon, is_busy, method, **params):
    """Freezes the daemon again and again until it is caught at the request, and then kills it."""
    rpc = daemon.connect()
    pid = rpc.call("daemon/status")["pid"]
    rpc.start(method, **params)
    while True:
        os.kill(pid, signal.SIGSTOP)
        if is_busy(pid):
            break
        os.kill(pid, signal.SIGCONT)
        assert not select.select([rpc.socket], [], [], 0.001)[0], "the request was too quick"
    wait_for_end(pid, signal.SIGKILL)
    daemon.disconnect()


def open_files(pid):
    found = []
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            found.append(descriptor.readlink())
    return found


def test_one_kill_is_forgiven_and_two_are_until_a_stop(new_daemon, tmp_path):
    daemon, path = new_daemon(), tmp_path / "slow.onnx"
    # Empty doc strings, which take long to read and no time to analyse.
    path.write_bytes(onnx_model(onnx_node(b"n") + field(10, b"") * 4_000_000))
    record = Path(f"{daemon.socket}.work")

    def kill_while_reading():
        daemon.run("daemon", "start", code=0)
        kill_during(daemon, lambda pid: path in open_files(pid), "model/check", path=path)

    for _ in range(2):
        kill_while_reading()
        daemon.run("check", path, code=0)
        wait_for_end(daemon.json("daemon", "status")["pid"], signal.SIGKILL)

    kill_while_reading()
    kill_while_reading()
    assert f"twice while reading {path}" in daemon.run("check", path, code=2).err
    daemon.stop()
    assert not record.exists()
    daemon.run("check", path, code=0)


def test_a_kill_during_a_write_leaves_the_old_output_and_no_litter(new_daemon, save, tmp_path):
    path, out = save(with_external_weights()), tmp_path / "out"
    with (tmp_path / "weights.bin").open("wb") as weights:
        weights.truncate(1 << 30)
    out.mkdir()
    (out / "net.onnx").write_text("old")

    def is_copying(pid):
        return sum(file.parent == out for file in open_files(pid)) == 2

    kill_during(new_daemon(), is_copying, "model/fix", path=path, output=out / "net.onnx", force=True)
    assert files_under(out) == {"net.onnx": b"old"}


@pytest.mark.skipif(bool(SANITIZER_OPTIONS), reason="a sanitizer has its own allocator")
def test_running_out_of_memory_fails_one_request(new_daemon, save, tmp_path):
    # The allocator would otherwise have a gigabyte of addresses in reserve.
    daemon, huge = new_daemon(MIMALLOC_ARENA_RESERVE="32MiB"), tmp_path / "huge.onnxtxt"
    with huge.open("w") as file:
        file.write('<ir_version: 8, opset_import: ["": 17]>\ng (float[1] x) => (float[1] y) {\n')
        file.write("y = Relu(x)\n" * 3_000_000)
    rpc = daemon.connect()
    rpc.call("model/check", path=save(chain(3)))
    status = rpc.call("daemon/status")
    pages = int(Path(f"/proc/{status['pid']}/statm").read_text().split()[0])
    limit = pages * resource.getpagesize() + (16 << 20)
    resource.prlimit(status["pid"], resource.RLIMIT_AS, (limit, limit))

    with pytest.raises(RpcError, match="model/check failed: out of memory"):
        rpc.call("model/check", path=huge)
    assert "out of memory" in Path(status["log"]).read_text()
    assert rpc.call("model/info", path=save(chain(5), "next.onnx"))["nodes"] == 5


def test_ctrl_c_cancels_the_request(new_daemon, save, tmp_path):
    daemon, path, out = new_daemon(), save(chain(100_000)), tmp_path / "out.onnx"
    pid = daemon.json("daemon", "start")["pid"]
    with daemon.spawn(
        "apply", path, "sort", "-o", out, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as client:
        wait_until(lambda: bytes(path) in Path(f"{daemon.socket}.work").read_bytes())
        client.send_signal(signal.SIGINT)
    assert client.returncode == -signal.SIGINT
    # Had it gone on, it would have been done before the same work for another output.
    daemon.run("apply", path, "sort", "-o", tmp_path / "later.onnx", code=0)
    assert not out.exists()
    assert daemon.json("daemon", "status")["pid"] == pid


def test_a_frozen_daemon_is_reported_and_can_be_stopped(new_daemon, save):
    daemon = new_daemon()
    pid = daemon.json("daemon", "start")["pid"]
    os.kill(pid, signal.SIGSTOP)
    with daemon.spawn("check", save(chain(3)), stderr=subprocess.PIPE) as waiting:
        assert f"killing the daemon (pid {pid})" in daemon.run("daemon", "stop", code=0).err
        wait_for_end(pid)
        out, err = waiting.communicate(timeout=TIMEOUT)
    assert "has not answered for 5 seconds" in err
    assert "no faults" in out


def without_room(daemon):
    """Writes past 4,000 bytes fail from now on, as they would on a full disk."""
    pid = daemon.json("daemon", "start")["pid"]
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (4000, 4000))
    return pid


@pytest.mark.parametrize("form", ONE_NODE)
def test_a_full_disk_leaves_the_old_output_and_no_litter(new_daemon, tmp_path, form):
    path, old, new = (tmp_path / (stem + EXTENSIONS[form]) for stem in ("in", "old", "new/deep/net"))
    path.write_bytes(ONE_NODE[form](b"n" * 5000))
    old.write_text("old")
    before, daemon = files_under(tmp_path), new_daemon()
    pid = without_room(daemon)
    for output in (old, new, path):
        outcome = daemon.run("apply", path, "sort", "-o", output, "--force", code=2)
        assert f"cannot write {output}: File too large" in outcome.err
    assert files_under(tmp_path) == before
    assert daemon.json("daemon", "status")["pid"] == pid


def test_weights_that_fit_are_not_left_behind_by_a_model_that_does_not(new_daemon, save, tmp_path):
    model = with_external_weights("data/weights.bin")
    model.doc_string = "d" * 5000
    path = save(model)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "weights.bin").write_bytes(bytes(16))
    before, daemon = files_under(tmp_path), new_daemon()
    without_room(daemon)
    assert "File too large" in daemon.run("apply", path, "sort", "-o", tmp_path / "out/net.onnx", code=2).err
    assert files_under(tmp_path) == before
