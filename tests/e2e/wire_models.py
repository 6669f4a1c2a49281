"""Models of each format, as bytes: for those that no library would make, or that would take it long."""

import onnx


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def head(number, size):
    return varint(number << 3 | 2) + varint(size)


def field(number, content):
    if isinstance(content, int):
        return varint(number << 3) + varint(content)
    return head(number, len(content)) + content


def onnx_node(name, reads=b"x"):
    return field(1, field(1, reads) + field(2, b"y") + field(3, name) + field(4, b"Neg"))


def onnx_model(nodes):
    def declared(name):
        value = onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [2])
        return value.SerializeToString()

    graph = nodes + field(2, b"g") + field(11, declared("x")) + field(12, declared("y"))
    return field(1, 10) + field(7, graph) + field(8, field(2, 18))


def onnx_nested(depth):
    """A valid model: an If in an If in an If."""

    def branch(name, nodes, output):
        graph = nodes + field(2, b"g") + field(12, field(1, output))
        return field(5, field(1, name) + field(6, graph) + field(20, 5))

    def negation(output):
        return field(1, field(1, b"x") + field(2, output) + field(4, b"Neg"))

    nodes = negation(b"v0")
    for level in range(depth):
        output = b"y" if level == depth - 1 else b"v%d" % (level + 1)
        branches = branch(b"then_branch", nodes, b"v%d" % level) + branch(
            b"else_branch", negation(b"e"), b"e"
        )
        nodes = field(1, field(1, b"c") + field(2, output) + field(4, b"If") + branches)
    condition = onnx.helper.make_tensor_value_info("c", onnx.TensorProto.BOOL, [])
    return onnx_model(nodes + field(11, condition.SerializeToString()))


def tensorflow_node(name, op=b"Neg", reads=b"x", attributes=()):
    attributes = [(b"T" if reads else b"dtype", field(6, 1)), *attributes]
    entries = b"".join(field(5, field(1, key) + field(2, value)) for key, value in attributes)
    return field(1, field(1, name) + field(2, op) + (field(3, reads) if reads else b"") + entries)


def tensorflow_model(nodes):
    return tensorflow_node(b"x", b"Placeholder", reads=None) + nodes + field(4, field(1, 1000))


def tensorflow_nested(depth):
    """An attribute that names a function, with such an attribute."""
    value = field(3, 1)
    for _ in range(depth):
        value = field(10, field(1, b"f") + field(2, field(1, b"a") + field(2, value)))
    return tensorflow_model(tensorflow_node(b"y", attributes=[(b"_a", value)]))


def ge_node(name, op=b"Relu", reads=b"x", rest=b""):
    port = field(2, 1) + field(3, field(1, 2)) + field(4, b"ND")
    inputs = field(5, reads + b":0") if reads else b""
    return field(6, field(1, name) + field(2, op) + inputs + field(33, port) + field(34, port) + rest)


def ge_model(nodes, subgraphs=b""):
    graph = field(1, b"g") + ge_node(b"x", b"Data", reads=None) + nodes
    return field(1, b"model") + field(7, graph) + subgraphs


def ge_nested(depth):
    def call(level):
        return ge_node(b"call%d" % level, b"PartitionedCall", None, field(35, b"g%d" % level))

    bodies = (field(1, b"g%d" % level) + call(level + 1) * (level + 1 < depth) for level in range(depth))
    return ge_model(call(0), b"".join(field(7, body) for body in bodies))


# Each gives a model with one node of that name, which reads the input `x` or another name.
ONE_NODE = {
    "onnx": lambda name, reads=b"x": onnx_model(onnx_node(name, reads)),
    "tensorflow": lambda name, reads=b"x": tensorflow_model(tensorflow_node(name, reads=reads)),
    "ge": lambda name, reads=b"x": ge_model(ge_node(name, reads=reads)),
}
NESTED = {"onnx": onnx_nested, "tensorflow": tensorflow_nested, "ge": ge_nested}
EXTENSIONS = {"onnx": ".onnx", "tensorflow": ".pb", "ge": ".air"}
