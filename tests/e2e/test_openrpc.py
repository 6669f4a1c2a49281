"""protocol/openrpc.json against the real daemon. conftest.py holds the other tests' answers to it too."""

import re

import generate_protocol_page
import pytest
from generate_client_types import generated_files
from harness import ROOT, RpcError
from openrpc import DOCUMENT, METHODS, parameters_of, validate_parameters, validate_result

WHOLE, BROKEN = str(ROOT / "examples/classifier.onnxtxt"), str(ROOT / "examples/broken.onnxtxt")
RUN_PARAMETERS = {"feed", "seed", "timeout", "runtime", "provider", "rtol", "atol"}
REQUESTS = [name for name, method in METHODS.items() if "result" in method]


def calls(rpc, folder):
    """Parameters with which each method succeeds."""
    written = {"path": WHOLE, "output": str(folder / "out.onnx"), "force": True}
    return {
        "model/check": {"path": BROKEN, "excerpts": 9},
        "model/subscribe": {"path": BROKEN},
        "model/unsubscribe": {"path": BROKEN},
        "model/sizes": {"path": WHOLE},
        "model/info": {"path": WHOLE},
        "model/cost": {"path": WHOLE},
        "model/node": {"path": WHOLE, "name": "conv"},
        "model/find": {"path": WHOLE, "op": "Relu"},
        "model/trace": {"path": WHOLE, "name": "conv"},
        "model/tensor": {"path": WHOLE, "name": "bias"},
        "model/text": {"path": WHOLE},
        "model/diff": {"path": WHOLE, "newPath": BROKEN},
        "pass/list": {"path": WHOLE},
        "pass/preview": {"path": WHOLE, "passes": ["simplify"]},
        "pass/apply": written | {"passes": ["simplify"]},
        "model/fix": written | {"path": BROKEN},
        "model/extract": written | {"outputs": ["active"]},
        "model/run": {"path": WHOLE},
        "model/compare": {"oldPath": WHOLE, "path": BROKEN},
        "model/view": {"path": BROKEN},
        "model/viewNode": {"path": BROKEN, "name": "shift"},
        "model/viewTensor": {"path": WHOLE, "name": "shift", "value": "bias"},
        "model/viewSearch": {"path": WHOLE, "text": "conv"},
        "model/viewTargets": {"path": BROKEN, "target": ["tensorrt"]},
        "model/viewPage": {"path": WHOLE},
        "model/draw": written | {"output": str(folder / "out.svg")},
        "folder/models": {"path": str(ROOT / "examples")},
        "code/explain": {"code": "op-dtype"},
        "target/list": {"target": "tensorrt"},
        "code/list": {},
        "daemon/status": {},
        "daemon/expect": {"build": rpc.call("daemon/status")["build"]},
        "daemon/ping": {},
        "daemon/stop": {},
    }


def test_it_has_the_methods_of_the_source_and_the_version(rpc):
    sources = "".join(file.read_text() for file in (ROOT / "daemon").glob("[mr]*/*.cpp"))
    assert set(re.findall(r'"((?:model|pass|folder|code|target|daemon|\$)/[a-zA-Z]+)"', sources)) == set(
        METHODS
    )
    assert DOCUMENT["info"]["version"] == rpc.call("daemon/status")["version"]


def test_the_clients_types_are_current():
    stale = [path.name for path, text in generated_files().items() if path.read_text() != text]
    assert not stale, "run ./dev python tools/generate_client_types.py"


def test_the_page_of_methods_is_current():
    is_current = generate_protocol_page.OUTPUT.read_text() == generate_protocol_page.page()
    assert is_current, "run ./dev python tools/generate_protocol_page.py"


def test_each_method_answers_as_described(new_daemon, tmp_path):
    rpc = new_daemon().connect()
    all_calls = calls(rpc, tmp_path)
    assert list(all_calls) == REQUESTS
    for method, params in all_calls.items():
        validate_parameters(method, params)
        validate_result(method, rpc.call(method, **params))


@pytest.mark.parametrize("method", [name for name in REQUESTS if parameters_of(name)])
def test_each_parameter_is_read(rpc, tmp_path, method):
    params = calls(rpc, tmp_path)[method]
    of_folders = {"node", "kind", "brief"} if method == "model/diff" else set()
    # The others read these only when they run the model.
    of_runs = set() if method in {"model/run", "model/compare"} else RUN_PARAMETERS
    for parameter in parameters_of(method):
        name = parameter["name"]
        if name in {"workDoneToken", *of_folders, *of_runs}:
            continue
        for wrong in (-1.5, None) if parameter.get("required") else (-1.5,):
            with pytest.raises(RpcError, match=name) as failure:
                rpc.call(method, **params | {name: wrong})
            assert failure.value.code == -32602


def test_notifications_are_as_described(rpc, tmp_path):
    path = tmp_path / "model.onnxtxt"
    path.write_text((ROOT / "examples/classifier.onnxtxt").read_text())
    rpc.call("model/subscribe", path=path)
    path.write_text((ROOT / "examples/broken.onnxtxt").read_text())
    validate_parameters("model/didChange", rpc.next_notification())
    path.unlink()
    validate_parameters("model/didFail", rpc.next_notification("model/didFail"))


@pytest.mark.parametrize("change", [{"surprise": 1}, {"severity": "fatal"}, {"node": 3}])
def test_an_answer_that_strays_is_noticed(rpc, change):
    result = rpc.call("model/check", path=BROKEN)
    result["diagnostics"][0] |= change
    with pytest.raises(AssertionError, match="does not describe"):
        validate_result("model/check", result)
