"""What the installed onnxruntime says of its ops, in graphlens's terms. As a script, it prints JSON."""

import json
import sys
from pathlib import Path
from typing import Any

from onnx_dtypes import dtypes_of
from onnxruntime.capi import _pybind_state

ROOT = Path(__file__).resolve().parent.parent


def schemas() -> list[Any]:
    """Every version of every op that a model may hold, in a stable order."""
    found = [
        schema for schema in _pybind_state.get_all_operator_schema() if ".internal." not in schema.domain
    ]
    return sorted(found, key=lambda schema: (schema.domain, schema.name, schema.since_version))


def cpu_kernels() -> list[Any]:
    return [
        kernel for kernel in _pybind_state.get_all_opkernel_def() if kernel.provider == "CPUExecutionProvider"
    ]


def main() -> None:
    def schema_of(schema: Any) -> dict[str, Any]:
        allowed = {limit.type_param_str: limit.allowed_type_strs for limit in schema.type_constraints}
        return {
            "domain": schema.domain,
            "op": schema.name,
            "since": schema.since_version,
            "deprecated": schema.deprecated,
            "inputs": [port.typeStr for port in schema.inputs if port.option.name != "Optional"],
            "dtypes": {name: sorted(dtypes_of(types)) for name, types in allowed.items()},
            "counts": {
                "inputs": [schema.min_input, schema.max_input],
                "outputs": [schema.min_output, schema.max_output],
            },
            "attributes": {name: attribute.required for name, attribute in schema.attributes.items()},
        }

    def kernel_of(kernel: Any) -> dict[str, Any]:
        return {
            "domain": kernel.domain,
            "op": kernel.op_name,
            "opsets": kernel.version_range,
            "dtypes": {name: sorted(dtypes_of(types)) for name, types in kernel.type_constraints.items()},
        }

    facts = {"schemas": list(map(schema_of, schemas())), "kernels": list(map(kernel_of, cpu_kernels()))}
    json.dump(facts, sys.stdout)


if __name__ == "__main__":
    main()
