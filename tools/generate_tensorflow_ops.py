"""Writes the ports and attributes of every op that the installed TensorFlow registers.

A row is `name|inputs|outputs|attributes|stateful|removed in|replacement`, and lists are parted by `;`.
A port is `name:dtype or its attribute:counting attribute:reference`.
An attribute is `name:kind:minimum:allowed values`, and then `:default` unless it is required.
Dtypes are numbers of TensorFlow's DataType.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session

OUTPUT = Path(__file__).resolve().parents[1] / "frontends/tensorflow/ops/registered_ops.inc"
FIELD_OF_KIND = {"int": "i", "float": "f", "bool": "b", "string": "s"}


def registered_ops() -> list[Any]:
    buffer = pywrap_tf_session.TF_GetAllOpList()
    ops = op_def_pb2.OpList.FromString(pywrap_tf_session.TF_GetBuffer(buffer)).op
    return sorted(ops, key=lambda op: op.name)


def joined(separator: str, parts: list[str]) -> str:
    if any(separator in part for part in parts):
        raise ValueError(f"{separator!r} cannot part {parts}")
    return separator.join(parts)


def item_text(kind: str, item: Any) -> str:
    match kind:
        case "string":
            return str(item.decode())
        case "float":
            return str(np.float32(item))
        case "shape":
            return "?" if item.unknown_rank else "x".join(str(dim.size) for dim in item.dim)
        case "tensor" | "func":
            return ""
    return str(int(item))


def values_text(kind: str, value: Any, is_list: bool) -> str:
    held = getattr(value.list if is_list else value, FIELD_OF_KIND.get(kind, kind))
    return joined(",", [item_text(kind, item) for item in held]) if is_list else item_text(kind, held)


def attribute_text(attribute: Any) -> str:
    kind = attribute.type.removeprefix("list(").removesuffix(")")
    is_list = kind != attribute.type
    minimum = str(attribute.minimum) if attribute.has_minimum else ""
    allowed = values_text(kind, attribute.allowed_values, True)
    text = joined(":", [attribute.name, kind + "[]" * is_list, minimum, allowed])
    if attribute.HasField("default_value"):
        text += ":" + values_text(kind, attribute.default_value, is_list)
    return text


def port_text(port: Any) -> str:
    dtype = port.type_attr or port.type_list_attr or str(port.type)
    return joined(":", [port.name, dtype, port.number_attr, "ref" * port.is_ref]).rstrip(":")


def row(op: Any) -> str:
    fields = [
        op.name,
        joined(";", [port_text(port) for port in op.input_arg]),
        joined(";", [port_text(port) for port in op.output_arg]),
        joined(";", [attribute_text(attribute) for attribute in op.attr]),
        "stateful" * op.is_stateful,
        str(op.deprecation.version or ""),
        replacement(op),
    ]
    return json.dumps(joined("|", fields).rstrip("|")) + ",\n"


def replacement(op: Any) -> str:
    """The op that a deprecation tells to use, if it names one."""
    words = op.deprecation.explanation.replace(".", " ").split()
    return next((word for word in words[1:] if word != op.name and hasattr(tf.raw_ops, word)), "")


def main() -> None:
    OUTPUT.write_text(
        "// Written by tools/generate_tensorflow_ops.py, which explains the rows. Do not edit.\n"
        f'constexpr std::string_view registered_release = "{tf.__version__}";\n'
        "constexpr auto registered_ops = std::to_array<const char*>({\n"
        + "".join(map(row, registered_ops()))
        + "});\n"
    )


if __name__ == "__main__":
    main()
