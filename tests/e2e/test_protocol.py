import socket
import threading

import pytest
from harness import RpcError, frame, memory_bound
from samples import adder, chain, errors

STATUS = {"jsonrpc": "2.0", "id": 1, "method": "daemon/status"}
LIMIT_EXCEEDED = 6
CANCELLED = -32800


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (b"{", -32700),
        (b"", -32700),
        (b'"\xff"', -32700),
        (b"1e999", -32700),
        (7, -32600),
        ([], -32600),
        ({"id": 1, "method": "daemon/status"}, -32600),
        (STATUS | {"method": 3}, -32600),
        (STATUS | {"id": {}}, -32600),
        (STATUS | {"method": "no/such"}, -32601),
        (STATUS | {"params": [1]}, -32602),
        pytest.param(b"[" * 100_000, LIMIT_EXCEEDED, id="nested"),
        pytest.param([0] * 300_000, LIMIT_EXCEEDED, id="values"),
        pytest.param([STATUS] * 5000, LIMIT_EXCEEDED, id="batch"),
    ],
)
def test_a_malformed_request_fails_alone(rpc, message, code):
    rpc.send(message)
    assert rpc.receive()["error"]["code"] == code
    assert rpc.call("daemon/status")["pid"] > 0


@pytest.mark.parametrize(
    ("header", "code"),
    [
        (b'{"jsonrpc": "2.0"}\n', -32700),
        (b"Content-Length: -1\r\n\r\n", -32700),
        (b"Content-Type: text\r\n\r\n", -32700),
        (b"A: b\n\n\r\nContent-Length: 2\r\n\r\n{}", -32700),
        pytest.param(b"x" * 5000, -32700, id="endless"),
        (b"Content-Length: 99999999999999999999999\r\n\r\n", LIMIT_EXCEEDED),
    ],
)
def test_a_bad_header_is_answered_and_ends_the_connection(rpc, header, code):
    rpc.socket.sendall(header)
    assert rpc.receive()["error"]["code"] == code
    assert rpc.receive() is None


def test_a_length_that_lies_allocates_nothing(new_daemon):
    daemon = new_daemon()
    for liar in [daemon.connect() for _ in range(100)]:
        liar.socket.sendall(b"Content-Length: %d\r\n\r\n{" % (32 << 20))
    refused = daemon.connect()
    refused.socket.sendall(b"Content-Length: %d\r\n\r\n" % ((32 << 20) + 1))
    assert "limit of 33554432 bytes" in refused.receive()["error"]["message"]
    assert daemon.json("daemon", "status")["memory"]["peak"] < memory_bound(200)


def test_a_message_may_come_in_any_pieces(rpc):
    message = b"Content-Type: application/json\r\n" + frame(STATUS).replace(
        b"Content-Length", b"content-length"
    )
    for byte in message:
        rpc.socket.sendall(bytes([byte]))
    assert "result" in rpc.receive()


@pytest.mark.parametrize(
    ("params", "field"),
    [
        ({}, "'path' is required"),
        ({"path": 3}, "'path' must be a string"),
        ({"path": "model.onnx"}, "'path' must be an absolute path"),
        ({"path": "/m", "weights": "yes"}, "'weights'"),
        ({"path": "/m", "inputShapes": {"x": 3}}, "'inputShapes'"),
        ({"path": "/m", "inputShapes": {"x": [1.5]}}, "1.5"),
    ],
)
def test_a_bad_parameter_is_named(rpc, params, field):
    with pytest.raises(RpcError, match=field) as failure:
        rpc.call("model/check", **params)
    assert failure.value.code == -32602


@pytest.mark.parametrize("shapes", [{"x": ["n", 4]}, ["x=n,4"]])
def test_input_shapes_in_either_spelling(rpc, save, shapes):
    node = rpc.call("model/node", path=save(adder()), name="sum", inputShapes=shapes)
    assert node["outputs"][0]["shape"] == ["n", 4]


def test_batches_and_notifications(rpc):
    notification = {"jsonrpc": "2.0", "method": "daemon/status"}
    rpc.send([notification, notification | {"method": "no/such"}])
    rpc.send([STATUS, notification, 5, STATUS | {"id": "b", "method": "no/such"}])
    answers = {answer["id"]: answer.get("error", {}).get("code") for answer in rpc.receive()}
    assert answers == {1: None, None: -32600, "b": -32601}


def test_a_client_that_has_finished_sending_still_gets_its_answer(rpc, save):
    request = rpc.start("model/check", path=save(chain(2000)))
    rpc.socket.shutdown(socket.SHUT_WR)
    assert errors(rpc.finish(request)) == []
    assert rpc.receive() is None


def test_a_cancelled_request_does_not_harm_one_that_shares_its_load(rpc, save):
    check = {"jsonrpc": "2.0", "method": "model/check", "params": {"path": save(chain(100))}}
    cancel = {"jsonrpc": "2.0", "method": "$/cancelRequest", "params": {"id": 1}}
    rpc.send([check | {"id": 1}, check | {"id": 2}, cancel])
    answers = {answer["id"]: answer for answer in rpc.receive()}
    assert answers[1]["error"]["code"] == CANCELLED
    assert errors(answers[2]["result"]) == []


def test_too_many_queued_requests_are_refused(rpc, save):
    # All wait for the model to load.
    lookup = STATUS | {"method": "model/node", "params": {"path": str(save(chain(100_000))), "name": "n0"}}
    sender = threading.Thread(target=rpc.socket.sendall, args=[frame([lookup] * 4096) * 2])
    sender.start()
    refusals = {answer["error"]["message"] for _ in range(2) for answer in rpc.receive() if "error" in answer}
    sender.join()
    assert refusals == {"past the limit of 4096 queued requests"}


def test_too_many_connections_are_refused(new_daemon):
    daemon = new_daemon()
    clients = [daemon.connect() for _ in range(257)]
    assert "256 connections" in clients[-1].receive()["error"]["message"]
    assert "limit of 256 connections" in daemon.run("daemon", "status", code=2).err
    assert clients[0].call("daemon/stop") == {"stopped": True}


def test_a_client_that_never_reads_cannot_bloat_the_daemon(new_daemon):
    daemon = new_daemon()
    deaf, other = daemon.connect(), daemon.connect()
    before = other.call("daemon/status")["memory"]["resident"]
    deaf.socket.settimeout(0.5)
    with pytest.raises(TimeoutError):
        deaf.socket.sendall(frame(STATUS | {"method": "code/list"}) * 200_000)
    assert other.call("daemon/status")["memory"]["resident"] - before < memory_bound(60)
