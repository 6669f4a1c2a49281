import json
import select
import shutil
import signal
import stat
import subprocess
from pathlib import Path

from harness import BIN, TIMEOUT, wait_for_end
from samples import adder, chain


def test_start_status_and_stop(new_daemon, save):
    daemon = new_daemon()
    assert "no daemon is running" in daemon.run("daemon", "status", code=2).err
    path = save(adder())
    daemon.run("check", path, code=0)
    status = daemon.json("daemon", "status")
    assert [model["path"] for model in status["models"]] == [str(path)]
    assert 0 < status["memory"]["models"] < status["memory"]["resident"]
    assert str(path) in daemon.run("daemon", "status").out
    assert str(path) in Path(status["log"]).read_text()
    assert stat.S_IMODE(daemon.socket.stat().st_mode) == 0o600
    assert daemon.json("daemon", "stop") == {"stopped": True}
    assert not daemon.socket.exists()
    assert daemon.json("daemon", "stop") == {"stopped": False}


def test_twenty_clients_start_one_daemon(new_daemon):
    daemon = new_daemon()
    clients = [daemon.spawn("daemon", "start", "--format", "json") for _ in range(20)]
    assert len({json.loads(client.communicate(timeout=TIMEOUT)[0])["pid"] for client in clients}) == 1


def test_the_daemon_holds_nothing_of_its_starter(new_daemon, tmp_path):
    daemon = new_daemon()
    with (tmp_path / "inherited").open("w") as file:
        client = daemon.spawn("daemon", "start", "--format", "json", cwd=tmp_path, pass_fds=[file.fileno()])
    process = Path("/proc", str(json.loads(client.communicate(timeout=TIMEOUT)[0])["pid"]))
    assert (process / "cwd").readlink() == Path("/")
    assert tmp_path / "inherited" not in [link.resolve() for link in (process / "fd").iterdir()]


def test_the_next_command_works_after_a_kill(new_daemon, save):
    daemon = new_daemon()
    wait_for_end(daemon.json("daemon", "start")["pid"], signal.SIGKILL)
    assert daemon.socket.exists()
    daemon.run("check", save(adder()), code=0)


def test_another_build_is_replaced_and_a_copy_is_not(new_daemon, tmp_path):
    daemon = new_daemon()
    first = daemon.json("daemon", "start")
    for name in ("graphlens", "graphlensd"):
        shutil.copy(BIN / name, tmp_path)
    assert daemon.json("daemon", "start", program=tmp_path / "graphlens")["pid"] == first["pid"]

    rebuilt = tmp_path / "graphlensd"
    rebuilt.write_bytes(rebuilt.read_bytes().replace(bytes.fromhex(first["build"]), bytes(20)))
    second = daemon.json("daemon", "start", program=tmp_path / "graphlens")
    assert second["build"] == "00" * 20
    assert second["pid"] != first["pid"]


def test_it_exits_when_idle_and_only_then(new_daemon):
    daemon = new_daemon(GRAPHLENS_IDLE_SECONDS="0.5")
    client = daemon.connect()
    pid = client.call("daemon/status")["pid"]
    assert not select.select([client.socket], [], [], 0.8)[0]
    daemon.disconnect()
    wait_for_end(pid)
    assert not daemon.socket.exists()


def test_a_second_daemon_refuses_to_start(new_daemon):
    daemon = new_daemon()
    daemon.run("daemon", "start", code=0)
    done = subprocess.run(
        [BIN / "graphlensd"], env=daemon.env, capture_output=True, timeout=TIMEOUT, check=False
    )
    assert done.returncode == 2
    assert b"already" in done.stderr


def test_a_daemon_that_cannot_start_leaves_the_reason_in_its_log(new_daemon):
    daemon = new_daemon(GRAPHLENS_MEMORY_MB="lots")
    log = Path(f"{daemon.socket}.log")
    assert str(log) in daemon.run("daemon", "start", code=2).err
    assert "GRAPHLENS_MEMORY_MB must be a number" in log.read_text()


def test_a_file_in_the_sockets_place_is_kept(new_daemon):
    daemon = new_daemon()
    daemon.socket.write_text("precious")
    assert "is not a socket" in daemon.run("daemon", "start", code=2).err
    assert daemon.socket.read_text() == "precious"


def test_the_default_socket_lies_in_a_private_folder(new_daemon):
    daemon = new_daemon(GRAPHLENS_SOCKET="")
    daemon.env["XDG_RUNTIME_DIR"] = str(daemon.socket.parent)
    folder = Path(daemon.json("daemon", "start")["socket"]).parent
    assert folder.parent == daemon.socket.parent
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    folder.chmod(0o777)
    assert "only you can enter" in daemon.run("daemon", "status", code=2).err
    folder.chmod(0o700)


def test_the_least_recently_used_model_is_evicted(new_daemon, rpc, save):
    a, b, c = (str(save(chain(500), f"{name}.onnx")) for name in "abc")
    rpc.call("model/check", path=a)
    size = rpc.call("daemon/status")["models"][0]["bytes"]

    client = new_daemon(GRAPHLENS_MEMORY_MB=str(2.5 * size / 1e6)).connect()
    for path in (a, b, a, c):
        client.call("model/check", path=path)
    status = client.call("daemon/status")
    assert [model["path"] for model in status["models"]] == [c, a]
    assert status["memory"]["evictions"] == 1

    assert client.call("model/subscribe", path=b)["revision"] == 2
    for path in (a, c):
        client.call("model/check", path=path)
    assert [model["path"] for model in client.call("daemon/status")["models"]] == [c, b]
