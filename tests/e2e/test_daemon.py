import ctypes
import json
import os
import resource
import select
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from harness import BIN, TIMEOUT, RpcError, wait_for_end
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


def test_the_daemon_sheds_its_starters_soft_limits_affinity_and_signals(new_daemon):
    def restrict():
        for limit, soft in (
            (resource.RLIMIT_FSIZE, 100),
            (resource.RLIMIT_NOFILE, 30),
            (resource.RLIMIT_STACK, 1 << 19),
        ):
            resource.setrlimit(limit, (soft, resource.getrlimit(limit)[1]))
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])

    pid = new_daemon().json("daemon", "start", preexec_fn=restrict)["pid"]
    assert resource.prlimit(pid, resource.RLIMIT_FSIZE)[0] == resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    assert resource.prlimit(pid, resource.RLIMIT_NOFILE)[0] >= 1024
    assert resource.prlimit(pid, resource.RLIMIT_STACK)[0] == 8 << 20
    assert os.sched_getaffinity(pid) >= os.sched_getaffinity(0)
    assert os.sched_getscheduler(pid) == os.SCHED_OTHER
    wait_for_end(pid, signal.SIGTERM)


def without_privileges(restrict):
    def prepare():
        restrict()
        # Root could undo the restriction. For anyone else this fails, and is not needed.
        drop_capability, sys_nice, sys_resource = 24, 23, 24
        for capability in (sys_nice, sys_resource):
            ctypes.CDLL(None).prctl(drop_capability, capability, 0, 0, 0)

    return prepare


@pytest.mark.parametrize(
    "restrict",
    [lambda: os.nice(5), lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))],
    ids=["nice", "hard limit"],
)
def test_a_restriction_that_cannot_be_shed_binds_only_clients_that_have_it(
    new_daemon, save, tmp_path, restrict
):
    daemon, restricted = new_daemon(), without_privileges(restrict)
    first = daemon.json("daemon", "start", preexec_fn=restricted)["pid"]
    assert daemon.json("daemon", "start", preexec_fn=restricted)["pid"] == first

    daemon.run("apply", save(chain(1000)), "sort", "-o", tmp_path / "out.onnx", code=0)
    second = daemon.json("daemon", "start", preexec_fn=restricted)["pid"]
    assert os.getpriority(os.PRIO_PROCESS, second) <= max(os.getpriority(os.PRIO_PROCESS, 0), 0)
    assert daemon.json("daemon", "start")["pid"] == second


@pytest.fixture
def elsewhere(tmp_path):
    """Runs the CLI in a mount namespace where the folder `models` is empty."""
    command = ["unshare", "--map-current-user", "--keep-caps", "--mount"]
    if subprocess.run([*command, "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("this system has no user namespaces")
    script = f'mount -t tmpfs none "{tmp_path}/models" && exec "$@"'
    return lambda daemon, *args, **options: daemon.run(
        *command[1:], "sh", "-c", script, "sh", BIN / "graphlens", *args, program="unshare", **options
    )


def test_a_named_socket_is_not_shared_across_mount_namespaces(new_daemon, save, elsewhere):
    daemon, path = new_daemon(), save(adder(), "models/net.onnx")
    daemon.run("check", path, code=0)
    assert "another mount namespace" in elsewhere(daemon, "check", path, code=2).err
    daemon.stop()

    assert "No such file" in elsewhere(daemon, "check", path, code=2).err
    for method in ("model/check", "initialize"):
        with pytest.raises(RpcError, match="another mount namespace") as failure:
            daemon.connect().call(method, path=path)
        assert failure.value.code == 8


@pytest.fixture
def by_default(new_daemon):
    """With no socket named."""
    daemon = new_daemon(GRAPHLENS_SOCKET="")
    daemon.env["XDG_RUNTIME_DIR"] = str(daemon.socket.parent)
    yield daemon
    for socket in daemon.socket.parent.glob("graphlens/*.sock"):
        daemon.run("daemon", "stop", env={"GRAPHLENS_SOCKET": str(socket)}, code=0)


def test_each_mount_namespace_has_its_own_daemon_by_default(by_default, save, elsewhere):
    path = save(adder(), "models/net.onnx")
    by_default.run("check", path, code=0)
    assert "No such file" in elsewhere(by_default, "check", path, code=2).err
    by_default.run("check", path, code=0)


@pytest.fixture
def other_build(rpc, tmp_path):
    shutil.copy(BIN / "graphlens", tmp_path)
    build, copy = (
        bytes.fromhex(rpc.call("daemon/status")["build"]),
        Path(shutil.copy(BIN / "graphlensd", tmp_path)),
    )
    copy.write_bytes(copy.read_bytes().replace(build, bytes(20)))
    return tmp_path / "graphlens"


def test_builds_live_side_by_side_by_default(by_default, other_build):
    def pids():
        return [by_default.json("daemon", "start", program=each)["pid"] for each in (None, other_build)]

    first = pids()
    assert len(set(first)) == 2
    assert pids() == first


def test_a_copy_shares_the_daemon(cli, tmp_path):
    for name in ("graphlens", "graphlensd"):
        shutil.copy(BIN / name, tmp_path)
    pid = cli.json("daemon", "start")["pid"]
    assert cli.json("daemon", "start", program=tmp_path / "graphlens")["pid"] == pid


def test_another_build_takes_a_named_socket_and_leaves_the_old_daemon_its_clients(
    new_daemon, other_build, save
):
    daemon = new_daemon()
    client = daemon.connect()
    old = client.call("daemon/status")["pid"]
    in_flight = client.start("model/info", path=save(chain(50_000)))
    new = daemon.json("daemon", "start", program=other_build)
    assert new["build"] == "00" * 20
    assert client.finish(in_flight)["nodes"] == 50_000
    assert client.call("daemon/status")["pid"] == old

    daemon.disconnect()
    wait_for_end(old)
    assert daemon.json("daemon", "status")["pid"] == new["pid"]
    assert Path(f"{daemon.socket}.work").exists()
    assert "the daemon before this one" not in Path(new["log"]).read_text()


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


def test_the_default_socket_lies_in_a_private_folder(by_default):
    daemon = by_default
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
