import json
import os
import select
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import RpcError
from samples import BROKEN, GOOD, adder, chain, errors, with_external_weights

FAULT = [("unresolved-input", "bais")]


@pytest.fixture(params=["inotify", "polling"])
def client(request, new_daemon):
    if request.param == "inotify":
        return request.getfixturevalue("rpc")
    return new_daemon(GRAPHLENS_POLL="1").connect()


@pytest.fixture
def path(tmp_path):
    model = tmp_path / "run" / "out" / "model.onnx"
    model.parent.mkdir(parents=True)
    model.write_bytes(GOOD)
    return model


def in_place(path, content):
    path.write_bytes(content)


def renamed_over(path, content):
    path.with_suffix(".tmp").write_bytes(content)
    path.with_suffix(".tmp").rename(path)


def deleted_first(path, content):
    path.unlink()
    time.sleep(0.1)
    path.write_bytes(content)


def relinked(path, content):
    blob = path.parents[1] / f"blob-{time.monotonic_ns()}"
    blob.write_bytes(content)
    path.unlink()
    path.symlink_to(f"../{blob.name}")


def through_a_link(path, content):
    if path.is_symlink():
        renamed_over(path.resolve(), content)
    else:
        relinked(path, content)


def folder_made_again(path, content):
    shutil.rmtree(path.parents[1])
    time.sleep(0.1)
    path.parent.mkdir(parents=True)
    path.write_bytes(content)


def folder_swapped(path, content):
    folder = path.parent
    shutil.copytree(folder, folder.with_name("new"))
    (folder.with_name("new") / path.name).write_bytes(content)
    folder.rename(folder.with_name(f"old-{time.monotonic_ns()}"))
    folder.with_name("new").rename(folder)


@pytest.mark.parametrize(
    "write",
    [in_place, renamed_over, deleted_first, relinked, through_a_link, folder_made_again, folder_swapped],
)
def test_each_way_of_saving_is_announced_once(client, path, write):
    assert client.call("model/subscribe", path=path)["revision"] == 1
    for revision, content, expected in [(2, BROKEN, FAULT), (3, GOOD, [])]:
        write(path, content)
        change = client.next_notification()
        assert (change["path"], change["revision"], errors(change)) == (str(path), revision, expected)


def test_a_write_under_another_hard_link_is_announced(rpc, path, tmp_path):
    (tmp_path / "twin").hardlink_to(path)
    rpc.call("model/subscribe", path=path)
    (tmp_path / "twin").write_bytes(BROKEN)
    assert errors(rpc.next_notification()) == FAULT


def test_saves_of_one_size_and_time_are_all_seen(client, path):
    for content, expected in [(BROKEN, FAULT), (GOOD, [])] * 100:
        path.write_bytes(content)
        os.utime(path, ns=(10**18, 10**18))
        assert errors(client.call("model/check", path=path)) == expected


def test_what_is_no_save_makes_no_revision(client, path):
    client.call("model/check", path=path)
    path.chmod(0o600)
    path.open("r+b").close()
    assert client.call("model/check", path=path)["revision"] == 1


@pytest.mark.parametrize(
    "cut", [0, len(GOOD) // 2, GOOD.rindex(b"B\x04")], ids=["empty", "half", "between fields"]
)
def test_a_half_written_file_is_not_announced(client, path, cut):
    client.call("model/subscribe", path=path)
    with path.open("wb", buffering=0) as file:
        file.write(BROKEN[:cut])
        assert errors(client.call("model/check", path=path))
        assert not select.select([client.socket], [], [], 0.8)[0]
        file.write(BROKEN[cut:])
    assert errors(client.next_notification()) == FAULT
    assert [node["name"] for node in client.call("model/diff", path=path)["changed"]] == ["sum"]


def test_a_file_that_stays_broken_or_gone_is_announced(client, path):
    client.call("model/subscribe", path=path)
    path.write_bytes(GOOD[:40])
    assert errors(client.next_notification()) == [("unreadable-model", None)]
    path.unlink()
    assert "No such file" in client.next_notification("model/didFail")["error"]["message"]
    with pytest.raises(RpcError, match="No such file"):
        client.call("model/check", path=path)
    path.write_bytes(BROKEN)
    assert errors(client.next_notification()) == FAULT
    assert [node["name"] for node in client.call("model/diff", path=path)["changed"]] == ["sum"]


def test_external_data_is_part_of_the_model(client, save, tmp_path):
    path, weights = save(with_external_weights("data/weights.bin")), tmp_path / "data" / "weights.bin"
    missing = [("external-data", "w")]
    assert errors(client.call("model/subscribe", path=path)) == missing
    weights.parent.mkdir()
    weights.write_bytes(bytes(16))
    assert errors(client.next_notification()) == []
    weights.write_bytes(bytes(8))
    assert errors(client.call("model/check", path=path)) == missing
    assert errors(client.next_notification()) == missing


def test_a_model_that_comes_before_its_weights_flashes_no_error(rpc, path):
    rpc.call("model/subscribe", path=path)
    path.write_bytes(with_external_weights().SerializeToString())
    time.sleep(0.1)
    path.with_name("weights.bin").write_bytes(bytes(16))
    assert errors(rpc.next_notification()) == []
    assert rpc.call("model/diff", path=path)["removed"]


def test_unsubscribing(rpc, path):
    rpc.call("model/subscribe", path=path)
    assert rpc.call("model/unsubscribe", path=path) == {"wasSubscribed": True}
    path.write_bytes(BROKEN)
    assert not select.select([rpc.socket], [], [], 0.2)[0]


def test_a_save_is_parsed_and_checked_only_where_it_differs(rpc, save):
    model = chain(1000)
    path = save(model)
    assert rpc.call("model/subscribe", path=path)["reparse"] == {
        "nodes": 1000,
        "parsed": 1000,
        "checked": 1000,
    }
    model.graph.node[500].op_type = "Tanh"
    save(model)
    assert rpc.next_notification()["reparse"] == {"nodes": 1000, "parsed": 1, "checked": 1}


def test_requests_share_one_load(rpc, save):
    path = save(chain(5000))
    requests = [rpc.start("model/check", path=path) for _ in range(10)]
    assert {rpc.finish(request)["reparse"]["parsed"] for request in requests} == {5000}


def test_no_answer_is_stale_while_clients_race_a_writer(cli, path):
    saved = [0]

    def ask(client):
        while saved[0] < 200:
            oldest = saved[0]
            for code, value in errors(client.call("model/check", path=path)) if oldest else []:
                assert code != "unresolved-input" or int(value) >= oldest

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(ask, cli.connect()) for _ in range(4)]
        for number in range(1, 201):
            (renamed_over if number % 3 else in_place)(path, adder(f"{number:04}").SerializeToString())
            saved[0] = number
            time.sleep(0.002)
        for reader in readers:
            reader.result()


def read_until(process, text):
    lines = []
    while not lines or text not in lines[-1]:
        lines.append(process.stdout.readline())
        assert lines[-1], lines
    return "".join(lines)


def test_watch_shows_what_a_save_broke_and_cured_and_outlives_the_daemon(new_daemon, path):
    daemon = new_daemon()
    with daemon.spawn("check", "--watch", path) as watch:
        try:
            read_until(watch, "no faults")
            path.write_bytes(BROKEN)
            assert "error[unresolved-input]" in read_until(watch, "1 error (1 new, 0 cured)")
            daemon.run("daemon", "stop", code=0)
            path.write_bytes(GOOD)
            assert "cured[unresolved-input]" in read_until(watch, "no faults (0 new, 1 cured)")
        finally:
            watch.kill()


def test_watch_prints_one_line_of_json_for_each_save(cli, path):
    with cli.spawn("check", "--watch", path, "--format", "json") as watch:
        try:
            assert errors(json.loads(watch.stdout.readline())["models"][0]) == []
            path.write_bytes(BROKEN)
            assert errors(json.loads(watch.stdout.readline())["models"][0]) == FAULT
        finally:
            watch.kill()
