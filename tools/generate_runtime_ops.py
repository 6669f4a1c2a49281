"""Writes the ports, attributes and dtypes of the installed onnxruntime's own ops."""

from typing import Any

import onnx
import onnxruntime
from onnx_attributes import attribute_text
from onnx_dtypes import dtypes_of, in_order
from onnxruntime_facts import ROOT, schemas

OUTPUT = ROOT / "frontends/onnx/contrib/signatures.inc"


def is_runtime_op(schema: Any) -> bool:
    if schema.domain:
        return bool(schema.domain.startswith("com.microsoft"))
    # Its extras all start at opset 1. An unknown op of a later opset is from a newer ONNX.
    return schema.since_version == 1 and not onnx.defs.has(schema.name)


def port_text(port: Any) -> str:
    mark = {"Single": "", "Optional": "?", "Variadic": "*" if port.isHomogeneous else "+"}[port.option.name]
    return f"{port.name.replace(' ', '_')}{mark}:{parameter_name(port.typeStr)}"


def parameter_name(type_string: str) -> str:
    """A port of one fixed type gets a parameter named after that type."""
    return min(dtypes_of([type_string]), default=type_string)


def row(schema: Any) -> str:
    ports = [*schema.inputs, *schema.outputs]
    parameters = {parameter_name(port.typeStr): dtypes_of(port.types) for port in ports}
    fields = [
        schema.domain,
        schema.name,
        " ".join(map(port_text, schema.inputs)),
        " ".join(map(port_text, schema.outputs)),
        " ".join(
            attribute_text(attribute, onnx.AttributeProto.FromString(attribute._default_value))
            for _, attribute in sorted(schema.attributes.items())
        ),
        " ".join(f"{name}:{','.join(in_order(dtypes))}" for name, dtypes in parameters.items()),
    ]
    return "Signature{" + ", ".join(f'"{field}"' for field in fields) + "},\n"


def main() -> None:
    version = onnxruntime.__version__
    header = f"// Written by tools/generate_runtime_ops.py from onnxruntime {version}. Do not edit.\n"
    OUTPUT.write_text(header + "".join(row(schema) for schema in schemas() if is_runtime_op(schema)))


if __name__ == "__main__":
    main()
