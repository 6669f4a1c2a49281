"""Small models that the tests of the daemon and the CLI share."""

import onnx
from onnx import TensorProto, helper


def model_of(nodes, output="y", initializers=(), shape=("batch", 4)):
    inputs = [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, [None, None])]
    graph = helper.make_graph(nodes, "net", inputs, outputs, initializers)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])


def adder(reads="bias", name="sum"):
    """Valid if it reads 'bias'. Names of one length give files of one size."""
    nodes = [
        helper.make_node("Neg", ["x"], ["bias"], "negate"),
        helper.make_node("Add", ["bias", reads], ["y"], name),
    ]
    return model_of(nodes)


def chain(length, dangling=()):
    """Relus in a row. The nodes at the `dangling` positions also read what nothing produces."""
    nodes = []
    for at in range(length):
        inputs = [f"v{at - 1}" if at else "x"] + [f"missing{at}"] * (at in dangling)
        nodes.append(helper.make_node("Add" if at in dangling else "Relu", inputs, [f"v{at}"], f"n{at}"))
    return model_of(nodes, output=f"v{length - 1}")


def with_external_weights(location="weights.bin"):
    """Needs 16 bytes at `location`."""
    weight = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[4], data_location=TensorProto.EXTERNAL)
    for key, value in {"location": location, "offset": "0", "length": "16"}.items():
        weight.external_data.append(onnx.StringStringEntryProto(key=key, value=value))
    return model_of([helper.make_node("Add", ["x", "w"], ["y"], "sum")], initializers=[weight])


GOOD = adder().SerializeToString()
BROKEN = adder("bais").SerializeToString()


def errors(result):
    """The code and value of each error in a result of model/check."""
    return [
        (found["code"], found["value"]) for found in result["diagnostics"] if found["severity"] == "error"
    ]
