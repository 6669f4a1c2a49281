"""One small graph in each form of TensorFlow's and GE's, whose edges name nodes.

A line is `NAME = OP INPUT... ^CONTROL... [2,4]`. The shape may be left out, and the dtype is float32 unless
the line has `:int32`. `Input` and `Output` stand for the format's own ops; TensorFlow has no `Output`.
"""

import math
import struct
from dataclasses import dataclass

NET = """
x = Input
w = Const
act = Relu x
copy = Identity act
gate = NoOp ^act
sum = Add copy w ^gate
y = Tanh sum
out = Output y
"""

FORMS = ["net.pbtxt", "net.pb", "ge_proto_net.txt", "net.air"]
TEXT_FORMS = FORMS[::2]
BINARY_FORMS = FORMS[1::2]


@dataclass
class Enum:
    name: str
    number: int


def as_text(fields, indent=""):
    """`fields` is a list of (name, number, value), and a message is such a list."""
    lines = []
    for name, _, value in fields:
        if isinstance(value, list):
            lines.append(f"{indent}{name} {{\n{as_text(value, indent + '  ')}{indent}}}\n")
            continue
        text = "".join(f"\\{byte:03o}" for byte in value) if isinstance(value, bytes) else value
        spelled = f'"{text}"' if isinstance(text, str) else getattr(text, "name", text)
        lines.append(f"{indent}{name}: {spelled}\n")
    return "".join(lines)


def varint(number):
    number &= (1 << 64) - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def as_binary(fields):
    parts = []
    for _, number, value in fields:
        if isinstance(value, int | Enum):
            parts.append(varint(number << 3) + varint(getattr(value, "number", value)))
            continue
        if isinstance(value, bytes):
            payload = value
        else:
            payload = value.encode() if isinstance(value, str) else as_binary(value)
        parts.append(varint(number << 3 | 2) + varint(len(payload)) + payload)
    return b"".join(parts)


class Line:
    def __init__(self, text):
        self.name, _, self.op, *words = text.split()
        self.dtype = "INT32" if ":int32" in words else "FLOAT"
        shape = next((word for word in words if word[0] == "["), "[2,4]")
        self.shape = [int(dim) for dim in shape.strip("[]").split(",") if dim]
        self.edges = [word for word in words if word[0] not in "[:"]

    def data(self):
        """0, 1, 2 and so on."""
        count = math.prod(self.shape)
        return struct.pack(f"<{count}{'i' if self.dtype == 'INT32' else 'f'}", *range(count))


def attribute(number, key, *value):
    return ("attr", number, [("key", 1, key), ("value", 2, list(value))])


def tensorflow_node(line):
    dtype = Enum(f"DT_{line.dtype}", 3 if line.dtype == "INT32" else 1)
    shape = [("dim", 2, [("size", 1, dim)]) for dim in line.shape]
    fields = [("name", 1, line.name), ("op", 2, "Placeholder" if line.op == "Input" else line.op)]
    fields += [("input", 3, edge) for edge in line.edges]
    if line.op != "NoOp":
        fields.append(attribute(5, "dtype" if line.op in ("Input", "Const") else "T", ("type", 6, dtype)))
    if line.op == "Input":
        fields.append(attribute(5, "shape", ("shape", 7, shape)))
    if line.op == "Const":
        tensor = [("dtype", 1, dtype), ("tensor_shape", 2, shape), ("tensor_content", 4, line.data())]
        fields.append(attribute(5, "value", ("tensor", 8, tensor)))
    return fields


def ge_op(line):
    dtype = Enum(f"DT_{line.dtype}", 7 if line.dtype == "INT32" else 1)
    port = [("dtype", 2, dtype), ("shape", 3, [("dim", 1, dim) for dim in line.shape]), ("layout", 4, "ND")]
    edges = [f"{edge[1:]}:-1" if edge[0] == "^" else f"{edge}:0" for edge in line.edges]
    edges += [""] * (line.op == "Input")
    op = {"Input": "Data", "Output": "NetOutput"}.get(line.op, line.op)
    fields = [("name", 1, line.name), ("type", 2, op), *(("input", 5, edge) for edge in edges)]
    if line.op == "Const":
        fields.append(attribute(10, "value", ("t", 12, [("desc", 1, port), ("data", 2, line.data())])))
    fields += [("input_desc", 33, port) for edge in edges if not edge.endswith(":-1")]
    return fields + [("output_desc", 34, port)] * (line.op not in ("NoOp", "Output"))


def format_of(path):
    return "ge" if str(path).endswith((".txt", ".air")) else "tensorflow"


def message_of(graph, kind, name="net"):
    lines = [Line(text) for text in graph.strip().splitlines()]
    if kind == "ge":
        return [("graph", 7, [("name", 1, name), *(("op", 6, ge_op(line)) for line in lines)])]
    nodes = [("node", 1, tensorflow_node(line)) for line in lines if line.op != "Output"]
    return [*nodes, ("versions", 4, [("producer", 1, 1000)])]


def write_message(path, message):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_text(message).encode() if path.suffix.endswith("txt") else as_binary(message))
    return path


def write_graph(path, graph=NET, **options):
    """In the form that the path's extension stands for."""
    return write_message(path, message_of(graph, format_of(path), **options))


def write_saved_model(folder, graph=NET, name="saved_model.pb"):
    """Its signature takes `x` as "features", and gives `y` as "scores"."""

    def entry(field, number, key, value):
        tensor = [("name", 1, f"{value}:0"), ("dtype", 2, Enum("DT_FLOAT", 1))]
        return (field, number, [("key", 1, key), ("value", 2, tensor)])

    signature = [entry("inputs", 1, "features", "x"), entry("outputs", 2, "scores", "y")]
    meta_graph = [
        ("meta_info_def", 1, [("tags", 4, "serve")]),
        ("graph_def", 2, message_of(graph, "tensorflow")),
        ("signature_def", 5, [("key", 1, "serving_default"), ("value", 2, signature)]),
    ]
    write_message(folder / name, [("saved_model_schema_version", 1, 1), ("meta_graphs", 2, meta_graph)])
    return folder


def names(nodes):
    return [node["name"] for node in nodes]


def faults(result, field="diagnostics"):
    """The code and node of each error and warning."""
    return [(fault["code"], fault["node"]) for fault in result[field] if fault["severity"] != "info"]
