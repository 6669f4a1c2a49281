import importlib
import json
import os
import signal
import tempfile
from contextlib import ExitStack, closing

import onnx
import openrpc
import pytest
from harness import ROOT, Daemon, Rpc
from lsp_client import Editor

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

SHARED_LISTS = [
    *(f"corpus/{name}/manifest.json" for name in ("onnx", "exports", "tensorflow", "ge")),
    *(f"cases/{name}/cases.json" for name in ("onnx", "tensorflow")),
]


def private_daemon(stack, **env):
    # Not under tmp_path: a socket's path must be short.
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="graphlens-"))
    daemon = Daemon(folder, **env)
    stack.callback(daemon.stop)
    return daemon


@pytest.fixture(scope="session")
def session_daemon():
    with ExitStack() as stack:
        yield private_daemon(stack)


@pytest.fixture
def cli(session_daemon):
    """The CLI, with the daemon that most tests share. A test fails if that daemon dies during it."""
    pid = session_daemon.json("daemon", "start")["pid"]
    yield session_daemon
    session_daemon.disconnect()
    assert session_daemon.json("daemon", "start")["pid"] == pid, "the daemon died"


@pytest.fixture(autouse=True)
def answers_are_as_described(monkeypatch):
    """Holds each test's first answer of each method to the protocol's description."""
    unseen = {name for name, method in openrpc.METHODS.items() if "result" in method}
    call, print_json = Rpc.call, Daemon.json

    def held(method, result):
        if method in unseen:
            unseen.remove(method)
            openrpc.validate_result(method, result)
        return result

    def held_json(daemon, command, *args, **options):
        result = print_json(daemon, command, *args, **options)
        for model in result["models"] if command == "check" else []:
            held("model/check", model)
        return held(openrpc.METHOD_OF_COMMAND.get(command), result)

    monkeypatch.setattr(
        Rpc, "call", lambda rpc, method, /, **params: held(method, call(rpc, method, **params))
    )
    monkeypatch.setattr(Daemon, "json", held_json)


@pytest.fixture
def rpc(cli):
    """A connection to the same daemon."""
    return cli.connect()


@pytest.fixture
def new_daemon():
    """Makes daemons, not yet started, for this test alone. Keywords are environment variables."""
    with ExitStack() as stack:
        yield lambda **env: private_daemon(stack, **env)


@pytest.fixture
def save(tmp_path):
    """Saves a ModelProto, or a model in ONNX's text syntax, as a binary file, and gives its path."""

    def save_model(model, name="model.onnx"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        proto = onnx.parser.parse_model(model) if isinstance(model, str) else model
        path.write_bytes(proto.SerializeToString())
        return path

    return save_model


@pytest.fixture(scope="session")
def shared():
    """The folder of real models and cases beside the checkout. If it is there, it must be whole."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    for name in SHARED_LISTS:
        entries = json.loads((folder / name).read_text())
        missing = [
            entry["file"] for entry in entries if not ((folder / name).parent / entry["file"]).exists()
        ]
        assert entries, f"../shared/{name} lists no model"
        assert not missing, f"../shared/{name} lists models that are not there"
    return folder


@pytest.fixture(scope="session")
def tf():
    """TensorFlow's interface to graphs. It takes seconds to import, so only the tests that use it do."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # On some processors TensorFlow prefers oneDNN's kernels, which check less of an empty tensor.
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
    return importlib.import_module("tensorflow").compat.v1


@pytest.fixture
def new_editor(cli):
    """Starts `graphlens lsp`, with the shared daemon unless another is given. It is not yet initialized."""
    with ExitStack() as stack:
        yield lambda daemon=cli: stack.enter_context(closing(Editor(daemon)))


@pytest.fixture
def editor(new_editor):
    return new_editor().initialize()
