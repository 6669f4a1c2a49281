"""Models at and past the limits of docs/limits.md. test_protocol.py has those of a connection."""

import os
import resource

import pytest
from harness import SANITIZER_OPTIONS, memory_bound
from wire_models import NESTED, ONE_NODE, field, ge_model, head, onnx_model, tensorflow_model, tensorflow_node

NODES = 5_000_000
NAME_BYTES = 65_536
NESTING = 256


class CappedDaemon:
    """One that the system ends if it takes much memory or processor time."""

    def __init__(self, daemon, path):
        self.rpc, self.path = daemon.connect(), path
        pid = self.rpc.call("daemon/status")["pid"]
        if not SANITIZER_OPTIONS:
            resource.prlimit(pid, resource.RLIMIT_AS, (3 << 30, 3 << 30))
            resource.prlimit(pid, resource.RLIMIT_CPU, (20, 20))

    def check(self, content, hole=0, **params):
        """`hole` is a number of zeros that follow the content, and take no room on the disk."""
        self.path.write_bytes(content)
        os.truncate(self.path, len(content) + hole)
        return self.rpc.call("model/check", path=self.path, **params)

    def refusal(self, content, hole=0, megabytes=200):
        (found,) = self.check(content, hole)["diagnostics"]
        assert found["code"] == "unreadable-model"
        assert self.peak() < memory_bound(megabytes)
        return found["message"]

    def peak(self):
        return self.rpc.call("daemon/status")["memory"]["peak"]


@pytest.fixture
def capped(new_daemon, tmp_path):
    return CappedDaemon(new_daemon(), tmp_path / "model")


@pytest.mark.parametrize("form", ONE_NODE)
def test_the_length_of_a_name(capped, form):
    longest = b"n" * NAME_BYTES
    result = capped.check(ONE_NODE[form](longest))
    assert (result["format"], result["counts"]["error"]) == (form, 0)
    assert capped.rpc.call("model/node", path=capped.path, name=longest.decode())["inputs"][0]["name"] == "x"
    for model in (ONE_NODE[form](longest + b"n"), ONE_NODE[form](b"n", reads=longest * 100)):
        message = capped.refusal(model)
        assert f"limit of {NAME_BYTES}" in message
        assert len(message) < 200


def test_the_length_of_a_name_in_text(capped):
    text = b'<ir_version: 8, opset_import: ["": 17]> g (float x) => (float y) { [%s] y = Neg(x) }'
    assert f"limit of {NAME_BYTES}" in capped.refusal(text % (b"n" * (NAME_BYTES + 1)))


def test_a_long_name_is_not_paid_for_with_each_fault(capped):
    inputs = b"".join(field(1, b"lost%d" % number) for number in range(10_000))
    node = field(1, inputs + field(2, b"y") + field(3, b"n" * NAME_BYTES) + field(4, b"Sum"))
    result = capped.check(onnx_model(node), limit=1)
    assert result["codes"]["unresolved-input"] == 10_000
    assert capped.peak() < memory_bound(200)


def test_a_node_with_a_flood_of_attributes(capped):
    attributes = b"".join(field(5, field(1, b"a%d" % number) + field(20, 2)) for number in range(100_000))
    node = field(1, field(1, b"x") + field(2, b"y") + field(4, b"Neg") + attributes)
    assert capped.check(onnx_model(node))["codes"] == {"invalid-attribute": 100}


@pytest.mark.parametrize("form", NESTED)
def test_nesting(capped, form):
    result = capped.check(NESTED[form](NESTING))
    assert result["format"] == form
    assert "unreadable-model" not in result["codes"]
    for method in ("model/info", "model/text", "model/view", "pass/list"):
        assert capped.rpc.call(method, path=capped.path)
    for depth in (NESTING + 1, 5000):
        assert f"limit of {NESTING}" in capped.refusal(NESTED[form](depth))


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda count: onnx_model(field(1, b"") * count), id="onnx"),
        pytest.param(
            lambda count: onnx_model(b"") + field(25, field(7, b"") * (count // 4)) * 4, id="functions"
        ),
        pytest.param(
            lambda count: tensorflow_model(field(1, field(1, b"n") + field(2, b"NoOp")) * count),
            id="tensorflow",
        ),
        pytest.param(lambda count: ge_model(field(6, field(1, b"n") + field(2, b"NoOp")) * count), id="ge"),
    ],
)
def test_the_number_of_nodes(capped, make):
    assert str(NODES) in capped.refusal(make(NODES + 4), megabytes=1000)


@pytest.mark.parametrize("form", ONE_NODE)
@pytest.mark.parametrize("size", [2**31 - 1, 2**62, 2**64 - 1])
def test_a_length_that_lies_allocates_nothing(capped, form, size):
    record = 1 if form == "tensorflow" else 7
    inside = field(record, head({"onnx": 1, "tensorflow": 5, "ge": 6}[form], size) + b"abc")
    for lie in (head(record, size) + b"abc", inside):
        message = capped.refusal(ONE_NODE[form](b"n") + lie)
        assert "cut off" in message or "damaged" in message


def test_a_shape_that_lies_allocates_nothing(capped):
    dims = [10**6, 10**6]
    weight = b"".join(field(1, dim) for dim in dims) + field(2, 1) + field(8, b"y") + field(9, bytes(4))
    assert capped.check(onnx_model(field(5, weight)), weights=True)["codes"]["tensor-size"] == 1

    # Here it is no fault: the last value fills the rest.
    tensor = field(1, 1) + field(2, b"".join(field(2, field(1, dim)) for dim in dims)) + field(5, bytes(4))
    constant = tensorflow_node(b"c", b"Const", None, [(b"value", field(8, tensor))])
    assert capped.check(tensorflow_model(constant), weights=True)["counts"]["error"] == 0
    assert capped.rpc.call("model/tensor", path=capped.path, name="c", limit=2)["values"] == [0, 0]
    assert capped.peak() < memory_bound(200)


@pytest.mark.parametrize("form", ONE_NODE)
def test_the_size_of_a_record(capped, form):
    size = 1 << 36
    assert "limit of 2 GB" in capped.refusal(ONE_NODE[form](b"n" * 5000) + head(99, size), hole=size)


@pytest.mark.parametrize(
    "start",
    [b'<ir_version: 8, opset_import: ["": 17]>', b'node { name: "x" op: "NoOp" }'],
    ids=["onnx", "tensorflow"],
)
def test_the_size_of_a_text(capped, start):
    assert "limit of 512 MB" in capped.refusal(start + b"\n" * 5000, hole=1 << 36)


@pytest.mark.parametrize("version", [2**63, 2**63 - 1], ids=["least", "greatest"])
def test_an_opset_is_guessed_whatever_the_ir_version(capped, version):
    node = field(1, field(1, b"x") + field(2, b"y") + field(4, b"Binarizer") + field(7, b"ai.onnx.ml"))
    result = capped.check(onnx_model(node) + field(1, version))
    assert result["codes"]["missing-opset"] == 1


@pytest.mark.parametrize(
    ("op", "names"),
    [(b"If", [b"then_branch", b"else_branch"]), (b"Cast", [b"to"]), (b"Constant", [b"value"])],
)
def test_an_attribute_with_no_type_and_no_value_in_the_first_ir_version(capped, op, names):
    inputs = b"" if op == b"Constant" else field(1, b"x")
    attributes = b"".join(field(5, field(1, name)) for name in names)
    result = capped.check(
        onnx_model(field(1, inputs + field(2, b"y") + field(4, op) + attributes)) + field(1, 1)
    )
    assert sum("holds no value" in each["message"] for each in result["diagnostics"]) == len(names)
