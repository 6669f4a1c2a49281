"""Small graphs in a short notation, saved as a TensorFlow .pbtxt or as a GE dump.

    x: float32[2, 3] = Placeholder()
    axes: int32[1] = Const() value=[1]
    y = Sum(x, axes, ^x) keep_dims=True

A node with no type has that of its first input. Attributes are Python's keyword arguments: a bare name is a
dtype, and `raw("...")` gives a value's fields. TensorFlow's `N` is filled in, and `T` unless `typed=False`.
`packed=True` stores a Const as `tensor_content`. In a GE graph a type may end in a layout, `float32[1]/NCHW`,
and `layouts=["NHWC"]` gives those of the inputs; "" is an unset port, and "A/B" a layout with another origin.
What follows a line `--- raw` is copied as it is.
"""

import ast
import json
import re
import struct
from dataclasses import dataclass
from pathlib import Path

LINE = re.compile(r"(\S+?)(?:: (\w+)(?:\[(.*?)\])?(?:/(\S+))?)? = (\w+)\((.*?)\) ?(.*)")
# TensorFlow's name, the field that lists such values, and the letter that packs one.
DTYPES = {
    "float32": ("DT_FLOAT", "float_val", "f"),
    "float16": ("DT_HALF", "half_val", "e"),
    "int32": ("DT_INT32", "int_val", "i"),
    "int64": ("DT_INT64", "int64_val", "q"),
    "bool": ("DT_BOOL", "bool_val", "?"),
}
SOURCES = ("Placeholder", "VariableV2")


@dataclass
class Line:
    name: str
    op: str
    inputs: list
    controls: list
    attributes: dict
    dtype: str
    dims: list | None
    layout: str


class Raw(str):
    """The fields of an attribute's value, as they are written."""


def literal(node):
    if isinstance(node, ast.Name):
        return Raw(f"type: {DTYPES[node.id][0]}")
    if isinstance(node, ast.Call):  # raw("...")
        return Raw(node.args[0].value)
    return [literal(item) for item in node.elts] if isinstance(node, ast.List) else ast.literal_eval(node)


def parse(text):
    lines = {}
    for written in filter(None, map(str.strip, text.splitlines())):
        name, dtype, dims, layout, op, operands, keywords = LINE.fullmatch(written).groups()
        operands = operands.replace(",", " ").split()
        inputs = [operand for operand in operands if not operand.startswith("^")]
        controls = [operand[1:] for operand in operands if operand.startswith("^")]
        call = ast.parse(f"f({keywords})", mode="eval").body
        attributes = {keyword.arg: literal(keyword.value) for keyword in call.keywords}
        attributes |= attributes.pop(None, {})  # **{"not a name": 1}
        dims = None if dims is None else ast.literal_eval(f"[{dims}]")
        if dtype is None and inputs:
            first = lines[inputs[0].partition(":")[0]]
            dtype, dims = first.dtype, first.dims
        lines[name] = Line(name, op, inputs, controls, attributes, dtype, dims, layout or "ND")
    return lines


def field(value):
    if isinstance(value, Raw):
        return value
    if isinstance(value, list):
        return f"list {{ {' '.join(map(field, value))} }}"
    key = {bool: "b", int: "i", float: "f", str: "s"}[type(value)]
    return f"{key}: {json.dumps(value)}"


def entries(attributes):
    return " ".join(
        f'attr {{ key: "{key}" value {{ {field(value)} }} }}' for key, value in attributes.items()
    )


def packed(dtype, values):
    return "".join(f"\\{byte:03o}" for byte in struct.pack(f"<{len(values)}{DTYPES[dtype][2]}", *values))


def tensorflow_shape(dims):
    return "unknown_rank: true" if dims is None else " ".join(f"dim {{ size: {size} }}" for size in dims)


def tensorflow_tensor(line, values, is_packed):
    name, key, _ = DTYPES[line.dtype]
    if is_packed:
        data = f'tensor_content: "{packed(line.dtype, values)}"'
    else:
        if line.dtype == "float16":
            values = [struct.unpack("<H", struct.pack("<e", value))[0] for value in values]
        data = " ".join(f"{key}: {json.dumps(value)}" for value in values)
    return Raw(f"tensor {{ dtype: {name} tensor_shape {{ {tensorflow_shape(line.dims)} }} {data} }}")


def tensorflow_node(line, lines):
    attributes = dict(line.attributes)
    if line.op in (*SOURCES, "Const"):
        attributes["dtype"] = Raw(f"type: {DTYPES[line.dtype][0]}")
    elif line.inputs and attributes.pop("typed", line.op not in ("Cast", "LoopCond")):
        attributes.setdefault("T", Raw(f"type: {DTYPES[lines[line.inputs[0].partition(':')[0]].dtype][0]}"))
    if line.op in SOURCES:
        attributes["shape"] = Raw(f"shape {{ {tensorflow_shape(line.dims)} }}")
    if line.op == "Const":
        attributes["value"] = tensorflow_tensor(line, attributes["value"], attributes.pop("packed", False))
    if line.op in ("Merge", "AddN"):
        attributes["N"] = len(line.inputs)
    edges = " ".join(f'input: "{name}"' for name in line.inputs + [f"^{name}" for name in line.controls])
    return f'node {{ name: "{line.name}" op: "{line.op}" {edges} {entries(attributes)} }}'


def descriptor(dtype, dims, layout):
    if not layout:
        return 'layout: "FORMAT_RESERVED"'
    layout, _, origin = layout.partition("/")
    shape = " ".join(f"dim: {size}" for size in ([-2] if dims is None else dims))
    name = DTYPES[dtype][0].replace("HALF", "FLOAT16")
    return (
        f'dtype: {name} shape {{ {shape} }} layout: "{layout}" {entries({"origin_format": origin or layout})}'
    )


def ge_op(line, lines):
    attributes = dict(line.attributes)
    layouts = attributes.pop("layouts", ["ND"] * len(line.inputs))
    own = descriptor(line.dtype, line.dims, line.layout)
    if line.op == "Const":
        attributes["value"] = Raw(
            f't {{ desc {{ {own} }} data: "{packed(line.dtype, attributes["value"])}" }}'
        )
    for key, value in attributes.items():
        if isinstance(value, list):
            attributes[key] = Raw(f"list {{ {' '.join(map(field, value))} val_type: VT_LIST_INT }}")
    edges = [name if ":" in name else f"{name}:0" for name in line.inputs]
    edges += [f"{name}:-1" for name in line.controls]
    sources = [lines[name.partition(":")[0]] for name in line.inputs]
    sources += [line] * (len(layouts) - len(sources))
    outputs = {
        "NetOutput": [],
        "NoOp": [],
        "Switch": [own, own],
        "Merge": [own, descriptor("int32", [], "ND")],
    }
    parts = [
        f'name: "{line.name}" type: "{line.op}"',
        *(f'input: "{edge}"' for edge in edges),
        entries(attributes),
    ]
    for source, layout in zip(sources, layouts, strict=True):
        parts.append(f"input_desc {{ {descriptor(source.dtype, source.dims, layout)} }}")
    parts += [f"output_desc {{ {output} }}" for output in outputs.get(line.op, [own])]
    return f"  op {{ {' '.join(parts)} }}"


def save(text, folder, kind="tensorflow"):
    text, _, raw = text.partition("--- raw\n")
    lines = parse(text)
    if kind == "ge":
        path = Path(folder) / "ge_proto_00000_sketch.txt"
        parts = ["graph {", '  name: "main"', *(ge_op(line, lines) for line in lines.values()), "}"]
    else:
        path = Path(folder) / "sketch.pbtxt"
        parts = [*(tensorflow_node(line, lines) for line in lines.values()), "versions { producer: 1882 }"]
    path.write_text("\n".join([*parts, raw]))
    return path
