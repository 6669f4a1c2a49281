"""A write changes no other model, and its output is the old model or the new one at every instant."""

import itertools
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import onnx
import pytest
from equivalence import open_session, parse
from harness import RpcError, names_in, wait_for_end
from named_graphs import write_saved_model
from onnx import numpy_helper

OLD, NEW = 1 + 2, 1 * 5


def export(path, op, weight, location=None):
    """Of an input of ones, it computes `1 op weight`."""
    model = parse(f"g (float[512] x) => (float[512] y) {{ y = {op}(x, w) }}")
    model.graph.initializer.append(numpy_helper.from_array(np.full(512, weight, "f"), "w"))
    path.parent.mkdir(exist_ok=True)
    onnx.save(model, path, save_as_external_data=True, location=location or path.name + ".data")
    return path


def result_of(path):
    onnx.load(path)
    return open_session(path).run(None, {"x": np.ones(512, "f")})[0][0]


def write(rpc, path, output):
    return rpc.call("model/fix", path=path, output=output, force=True)


def test_the_inputs_weights_are_not_replaced(rpc, tmp_path):
    path = export(tmp_path / "original.onnx", "Add", 2, "out.onnx.data")
    with pytest.raises(RpcError, match=r"original\.onnx keeps its weights under that name"):
        write(rpc, path, tmp_path / "out.onnx")
    assert names_in(tmp_path) == ["original.onnx", "out.onnx.data"]


@pytest.mark.parametrize("way", ["copy", "hard link", "link to the data", "loaded", "data is missing"])
def test_another_models_weights_are_not_replaced(rpc, tmp_path, way):
    output = export(tmp_path / "to" / "out.onnx", "Add", 2)
    other = tmp_path / "to" / "other.onnx"
    if way == "hard link":
        other.hardlink_to(output)
    elif way == "link to the data":
        export(other, "Add", 2).with_name("other.onnx.data").unlink()
        other.with_name("other.onnx.data").symlink_to("../to/out.onnx.data")
    elif way == "loaded":
        other = export(tmp_path / "above.onnx", "Add", 2, "to/out.onnx.data")
        rpc.call("model/check", path=other)
    else:
        shutil.copy(output, other)
    if way == "data is missing":
        output.with_name("out.onnx.data").unlink()
    before = {file: file.read_bytes() for file in output.parent.iterdir()}

    source = export(tmp_path / "from" / "new.onnx", "Mul", 5)
    with pytest.raises(RpcError, match=f"{other.name} keeps its weights"):
        write(rpc, source, output)
    assert {file: file.read_bytes() for file in output.parent.iterdir()} == before
    other.unlink()
    write(rpc, source, output)
    assert result_of(output) == NEW


def test_links_that_are_not_harmed_do_not_stop_a_write(rpc, tmp_path):
    output = export(tmp_path / "out.onnx", "Add", 2)
    (tmp_path / "latest.onnx").symlink_to("out.onnx")
    twin = export(tmp_path / "twin.onnx", "Add", 2)
    (tmp_path / "twin.onnx.data").unlink()
    (tmp_path / "twin.onnx.data").hardlink_to(tmp_path / "out.onnx.data")
    write(rpc, export(tmp_path / "new.onnx", "Mul", 5), output)
    assert (result_of(output), result_of(twin)) == (NEW, OLD)


def test_a_model_with_weights_may_be_its_own_output(rpc, tmp_path):
    path = export(tmp_path / "net.onnx", "Add", 2)
    write(rpc, path, path)
    assert result_of(path) == OLD
    assert names_in(tmp_path) == ["net.onnx", "net.onnx.data"]


def test_two_daemons_that_write_one_output(rpc, new_daemon, tmp_path):
    connections = [rpc, new_daemon().connect()]
    sources = [export(tmp_path / "a.onnx", "Add", 2), export(tmp_path / "b.onnx", "Mul", 5)]
    output = tmp_path / "to" / "out.onnx"
    with ThreadPoolExecutor() as pool:
        for _ in range(20):
            list(pool.map(write, connections, sources, [output, output]))
            assert result_of(output) in (OLD, NEW)
            assert names_in(output.parent) == ["out.onnx", "out.onnx.data"]


def killed_writes(daemon, source, output):
    """Kills a write at each change of a name in turn, and yields after each."""
    if not shutil.which("strace"):
        pytest.skip("strace is absent")
    for call in ("linkat", "rename", "renameat2", "unlinkat"):
        for count in itertools.count(1):
            pid = daemon.json("daemon", "start")["pid"]
            rpc = daemon.connect()
            injection = ["-e", f"trace=?{call}", "-e", f"inject=?{call}:signal=KILL:when={count}"]
            command = ["strace", "-f", "-o", os.devnull, "-p", str(pid), *injection]
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as tracer:
                if "attached" not in tracer.stderr.readline():
                    pytest.skip("processes cannot be traced here")
                has_finished = False
                with suppress(AssertionError, ConnectionError):
                    has_finished = bool(write(rpc, source, output))
                tracer.kill()
            daemon.disconnect()
            if has_finished:
                yield
                break
            wait_for_end(pid)
            # Or the model would be blamed for the daemon's deaths.
            os.utime(source / "saved_model.pb" if source.is_dir() else source)
            yield


def test_a_kill_at_any_point_leaves_the_old_model_or_the_new(rpc, new_daemon, tmp_path):
    old, new = export(tmp_path / "a.onnx", "Add", 2), export(tmp_path / "b.onnx", "Mul", 5)
    output = tmp_path / "to" / "out.onnx"
    write(rpc, old, output)
    results = []
    for _ in killed_writes(new_daemon(), new, output):
        results.append(result_of(output))
        write(rpc, old, output)
        assert names_in(output.parent) == ["out.onnx", "out.onnx.data"]
    assert set(results) == {OLD, NEW}
    assert len(results) > 8


def saved_model(folder, mark):
    write_saved_model(folder)
    (folder / "variables").mkdir()
    for name in ("variables.index", f"variables.data-{mark}"):
        (folder / "variables" / name).write_text(mark)
    return folder


def test_a_kill_at_any_point_leaves_the_old_saved_model_or_the_new(rpc, new_daemon, tmp_path):
    old, new = saved_model(tmp_path / "a", "old"), saved_model(tmp_path / "b", "new")
    output = tmp_path / "to" / "out"
    write(rpc, old, output)
    marks = set()
    for _ in killed_writes(new_daemon(), new, output):
        marks.add(tuple(file.read_text() for file in (output / "variables").iterdir()))
        write(rpc, old, output)
        assert names_in(output.parent) == ["out"]
    assert marks == {("old", "old"), ("new", "new")}


def test_variables_that_another_saved_model_links_to_are_not_replaced(rpc, tmp_path):
    output = saved_model(tmp_path / "1", "old")
    (write_saved_model(tmp_path / "2") / "variables").symlink_to("../1/variables")
    source = saved_model(tmp_path / "new", "new")
    with pytest.raises(RpcError, match="keeps its weights under that name"):
        write(rpc, source, output)
    shutil.rmtree(tmp_path / "2")
    (tmp_path / "2").symlink_to("1")
    with pytest.raises(RpcError, match="it is a link to the model"):
        write(rpc, source, tmp_path / "2")
    (output / "mine").mkdir()
    with pytest.raises(RpcError, match="mine in it is no part of the model"):
        write(rpc, source, output)
    assert (output / "variables/variables.index").read_text() == "old"
    assert names_in(tmp_path) == ["1", "2", "new"]


@pytest.mark.parametrize("umask", [0o077, 0o002])
def test_outputs_take_the_callers_umask(cli, rpc, tmp_path, umask):
    model, folder = export(tmp_path / "net.onnx", "Add", 2), saved_model(tmp_path / "saved", "old")
    before = os.umask(umask)
    try:
        cli.run("fix", model, "-o", tmp_path / "to/a/out.onnx", code=0)
        cli.run("view", model, "-o", tmp_path / "to/b/out.svg", code=0)
        write(rpc, folder, tmp_path / "to/c")
    finally:
        os.umask(before)
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in (tmp_path / "to").rglob("*")}
    assert modes == {(True, 0o777 & ~umask), (False, 0o666 & ~umask)}


@pytest.mark.parametrize("holds_model", [False, True])
@pytest.mark.parametrize("name", ["assets/logo.png", "debug/log.txt", "variables/notes.txt"])
def test_a_users_files_do_not_go_with_a_saved_model(rpc, tmp_path, name, holds_model):
    output = saved_model(tmp_path / "to", "old") if holds_model else tmp_path / "to"
    (output / name).parent.mkdir(parents=True, exist_ok=True)
    (output / name).write_text("mine")
    with pytest.raises(RpcError, match="no part of the model" if holds_model else "belongs to no model"):
        write(rpc, saved_model(tmp_path / "new", "new"), output / "saved_model.pb")
    assert (output / name).read_text() == "mine"


def test_a_replaced_saved_model_keeps_its_folder(rpc, tmp_path):
    output = saved_model(tmp_path / "to", "old")
    before = output.stat()
    write(rpc, saved_model(tmp_path / "new", "new"), output)
    assert os.path.samestat(before, output.stat())
    assert names_in(output / "variables") == ["variables.data-new", "variables.index"]
    assert (output / "variables/variables.index").read_text() == "new"
