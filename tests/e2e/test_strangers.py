"""Files that are not what they seem, and names that are not harmless text."""

import os
import re

import pytest
from harness import RpcError
from samples import GOOD, errors, with_external_weights
from wire_models import EXTENSIONS, ONE_NODE

FILE_ERROR = 1
INVALID_CONFIGURATION = 5
WITH_WEIGHTS = with_external_weights().SerializeToString()


@pytest.fixture(params=["pipe", "device"])
def put_special(request):
    def put(path):
        path.unlink(missing_ok=True)
        if request.param == "pipe":
            os.mkfifo(path)
        else:
            path.symlink_to("/dev/zero")

    return put


def code_of_failure(rpc, request):
    with pytest.raises(RpcError, match="not a regular file") as caught:
        rpc.finish(request)
    return caught.value.code


def test_a_special_file_in_a_loaded_models_place_blocks_no_worker(rpc, tmp_path, put_special):
    path = tmp_path / "model.onnx"
    path.write_bytes(GOOD)
    rpc.call("model/subscribe", path=path)
    put_special(path)
    # More than there are workers.
    requests = [rpc.start("model/check", path=path) for _ in range(200)]
    assert {code_of_failure(rpc, request) for request in requests} == {FILE_ERROR}
    assert rpc.next_notification("model/didFail")["error"]["code"] == FILE_ERROR
    path.unlink()
    path.write_bytes(GOOD)
    assert errors(rpc.call("model/check", path=path)) == []


def test_a_special_file_as_a_saved_models_graph(rpc, tmp_path, put_special):
    put_special(tmp_path / "saved_model.pb")
    assert code_of_failure(rpc, rpc.start("model/check", path=tmp_path)) == FILE_ERROR


def test_a_special_file_as_external_data(rpc, tmp_path, put_special):
    path = tmp_path / "model.onnx"
    path.write_bytes(WITH_WEIGHTS)
    (tmp_path / "weights.bin").write_bytes(bytes(16))
    assert errors(rpc.call("model/check", path=path, weights=True)) == []
    put_special(tmp_path / "weights.bin")
    assert errors(rpc.call("model/check", path=path, weights=True)) == [("external-data", "w")]
    with pytest.raises(RpcError, match=r"weights\.bin"):
        rpc.call("model/tensor", path=path, name="w")


@pytest.mark.parametrize("name", ["graphlens.toml", "target.toml"])
def test_a_special_file_as_configuration(rpc, tmp_path, put_special, name):
    path = tmp_path / "model.onnx"
    path.write_bytes(GOOD)
    put_special(tmp_path / name)
    request = rpc.start("model/check", path=path, target=tmp_path / name if name == "target.toml" else None)
    assert code_of_failure(rpc, request) == INVALID_CONFIGURATION


def test_a_special_file_as_output(cli, tmp_path):
    (tmp_path / "model.onnx").write_bytes(GOOD)
    os.mkfifo(tmp_path / "out.onnx")
    outcome = cli.run("apply", "model.onnx", "sort", "-o", "out.onnx", "--force", cwd=tmp_path, code=2)
    assert "not a regular file" in outcome.err


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(os.path.relpath(target, path.parent))


def hub_cache(root, shared_files):
    """Lays out a Hugging Face cache, some files in the store of all repositories. Gives the model's path."""
    repository = root / "models--org--net"
    (repository / "blobs").mkdir(parents=True)
    for digit, name, content in (("a", "net.onnx", WITH_WEIGHTS), ("b", "weights.bin", bytes(16))):
        blob = repository / "blobs" / (digit * 40)
        if name in shared_files:
            stored = root / "blobs" / (digit * 2) / (digit * 64)
            stored.parent.mkdir(parents=True)
            stored.touch()
            (root / "blobs" / ".huggingface-shared-blobs").write_text("1\n")
            link(blob, stored)
        blob.write_bytes(content)
        link(repository / "snapshots" / "0123" / "onnx" / name, blob)
    return repository / "snapshots" / "0123" / "onnx" / "net.onnx"


@pytest.mark.parametrize("shared_files", ["", "net.onnx", "weights.bin", "net.onnx weights.bin"])
def test_a_hugging_face_cache_works_and_is_no_way_out(cli, tmp_path, shared_files):
    path = hub_cache(tmp_path, shared_files)
    (result,) = cli.json("check", tmp_path, "--weights", code=0)["models"]
    assert result["path"] == str(path)
    assert cli.json("tensor", path, "w")["values"] == [0] * 4
    cli.run("apply", path, "sort", "-o", tmp_path / "out" / "net.onnx", code=0)
    assert (tmp_path / "out" / "net.onnx.data").read_bytes() == bytes(16)

    for secret in (tmp_path / "token", tmp_path / "models--org--net" / "token"):
        secret.write_bytes(b"secret!!" * 2)
        link(path.with_name("weights.bin"), secret)
        assert "outside the model's folder" in cli.run("check", path, code=1).out


def test_a_folder_that_is_only_called_blobs_is_no_store(rpc, tmp_path):
    path = hub_cache(tmp_path, "weights.bin")
    (tmp_path / "blobs" / ".huggingface-shared-blobs").unlink()
    assert errors(rpc.call("model/check", path=path)) == [("external-data", "w")]


@pytest.mark.parametrize("location", ["../secret", "ABSOLUTE", "link", "up/secret", "../model-2/secret"])
def test_no_command_reads_outside_the_folder(cli, save, tmp_path, location):
    (tmp_path / "model-2").mkdir()
    for secret in (tmp_path / "secret", tmp_path / "model-2" / "secret"):
        secret.write_bytes(b"secret!!" * 2)
    path = save(
        with_external_weights(location.replace("ABSOLUTE", str(tmp_path / "secret"))), "model/net.onnx"
    )
    link(path.with_name("link"), tmp_path / "model-2" / "secret")
    link(path.with_name("up"), tmp_path)
    assert errors(cli.check(path, "--weights")) == [("external-data", "w")]
    assert cli.run("tensor", path, "w").code != 0
    out = tmp_path / "out" / "deep"
    cli.run("fix", path, "-o", out / "fixed.onnx")
    cli.run("apply", path, "simplify", "-o", out / "simple.onnxtxt")
    cli.run("extract", path, "--outputs", "y", "-o", out / "part.onnx")
    assert not [file for file in out.parent.rglob("*") if file.is_file() and b"secret!!" in file.read_bytes()]


HOSTILE_NAMES = [
    "a\x1b]0;owned\x07\x9b2J\r\n::error::owned ##[error]%0A\u202e",
    "::error::owned",
    "\u00a0\u3000::error::owned",
]


@pytest.mark.parametrize("form", ONE_NODE)
@pytest.mark.parametrize("name", HOSTILE_NAMES, ids=["controls", "command", "spaces"])
def test_no_command_lets_a_name_drive_a_terminal_or_a_runner(cli, tmp_path, form, name):
    plain, path, broken = (tmp_path / (stem + EXTENSIONS[form]) for stem in ("plain", name, "broken"))
    plain.write_bytes(ONE_NODE[form](b"n"))
    path.write_bytes(ONE_NODE[form](name.encode()))
    broken.write_bytes(ONE_NODE[form](name.encode(), reads=name.encode() + b"2"))
    for command in (
        ["check", path.name, broken],
        ["info", path.name],
        ["find", path],
        ["node", path, name],
        ["node", path, name + "s"],
        ["trace", path, "x"],
        ["print", path],
        ["diff", plain, broken],
        ["preview", broken, "sort"],
    ):
        outcome = cli.run(*command, cwd=tmp_path)
        shown = outcome.out + outcome.err
        assert "owned" in shown or command[0] in ("info", "preview"), command
        assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|##\[|^\s*::", shown, re.MULTILINE), command


@pytest.mark.parametrize("form", ONE_NODE)
@pytest.mark.parametrize(("name", "shown"), [(b"\xff\xc3m", r"\xff\xc3m"), (b"a\x1b\0b", r"a\x1b\x00b")])
def test_a_name_can_be_looked_up_as_the_terminal_shows_it(cli, tmp_path, form, name, shown):
    path = tmp_path / os.fsdecode(b"caf\xe9" + EXTENSIONS[form].encode())
    path.write_bytes(ONE_NODE[form](name))
    for command in (["find"], ["find", "--name", shown], ["node", shown], ["trace", "x", "--to", shown]):
        assert shown in cli.run(command[0], path, *command[1:], code=0).out
    if b"\0" not in name:
        assert shown in cli.run("node", path, os.fsdecode(name), code=0).out
