"""Writes the versions and the ops of the installed onnx. frontends/onnx/ops/signature.h explains the rows.

usage: ./dev newest-onnx tools/generate_onnx_ops.py [FOLDER]
"""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import onnx
from onnx_attributes import attribute_text
from onnx_dtypes import DTYPES

FOLDER = Path(__file__).resolve().parent.parent / "frontends/onnx/ops"
HEADER = f"// Written by tools/generate_onnx_ops.py from onnx {onnx.__version__}. Do not edit.\n"


def type_text(type_string: str) -> str:
    """Of "seq(map(int64, float))", that is "seq/map/int64/float32"."""
    words = [word for word in re.findall(r"\w+", type_string) if word != "tensor"]
    return "/".join(word if word in ("seq", "optional", "map") else DTYPES[word] for word in words)


def port_text(port: Any, parameters: Iterable[str]) -> str:
    mark = {"Single": "", "Optional": "?", "Variadic": "*" if port.is_homogeneous else "+"}[port.option.name]
    if port.option.name == "Variadic" and port.min_arity != 1:
        mark = {(False, 0): "~"}[port.is_homogeneous, port.min_arity]
    return f"{port.name}{mark}:{port.type_str if port.type_str in parameters else type_text(port.type_str)}"


def row(schema: Any, type_sets: dict[str, int]) -> str:
    parameters = {}
    for constraint in schema.type_constraints:
        members = ",".join(sorted(set(map(type_text, constraint.allowed_type_strs))))
        parameters[constraint.type_param_str] = type_sets.setdefault(members, len(type_sets))
    fields = [
        schema.domain,
        schema.name,
        " ".join(port_text(port, parameters) for port in schema.inputs),
        " ".join(port_text(port, parameters) for port in schema.outputs),
        " ".join(
            attribute_text(attribute, attribute.default_value)
            for _, attribute in sorted(schema.attributes.items())
        ),
        " ".join(f"{name}:{number}" for name, number in parameters.items()),
    ]
    texts = ", ".join(f'"{field}"' for field in fields)
    return f"{{{texts}, {schema.since_version}{', true' if schema.deprecated else ''}}}"


def array(element: str, name: str, rows: list[str]) -> str:
    lines = "".join(f"{line},\n" for line in rows)
    return f"constexpr std::array<{element}, {len(rows)}> {name}{{{{\n{lines}}}}};\n"


def ops_text() -> str:
    schemas = list(onnx.defs.get_all_schemas_with_history())
    schemas.sort(key=lambda schema: (schema.domain, schema.name, schema.since_version))
    type_sets: dict[str, int] = {}
    ops = array("Signature", "standard_ops", [row(schema, type_sets) for schema in schemas])
    return HEADER + ops + array("std::string_view", "type_sets", [f'"{members}"' for members in type_sets])


def versions_text() -> str:
    ranges = sorted(onnx.defs.C.schema_version_map().items())
    opsets = [f'{{"{domain}", {newest}}}' for domain, (_, newest) in ranges]
    ir_version = f"constexpr std::int64_t released_ir_version = {onnx.IR_VERSION};\n"
    return HEADER + ir_version + array("ReleasedOpset", "released_opsets", opsets)


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else FOLDER
    (folder / "standard_ops.inc").write_text(ops_text())
    (folder / "standard_versions.inc").write_text(versions_text())


if __name__ == "__main__":
    main()
