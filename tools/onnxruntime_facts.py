"""What the installed onnxruntime says of its ops, in graphlens's terms."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import onnx
from onnxruntime.capi import _pybind_state

ROOT = Path(__file__).resolve().parent.parent

# ONNX's name of each dtype, and ours.
DTYPES = {
    "float": "float32",
    "double": "float64",
    "float16": "float16",
    "bfloat16": "bfloat16",
    "float8e4m3fn": "float8_e4m3fn",
    "float8e4m3fnuz": "float8_e4m3fnuz",
    "float8e5m2": "float8_e5m2",
    "float8e5m2fnuz": "float8_e5m2fnuz",
    "float8e8m0": "float8_e8m0fnu",
    "float4e2m1": "float4_e2m1fn",
    **{f"{kind}{bits}": f"{kind}{bits}" for kind in ("int", "uint") for bits in (2, 4, 8, 16, 32, 64)},
    **{name: name for name in ("bool", "string", "complex64", "complex128")},
}


def dtypes_of(type_strings: Iterable[str]) -> frozenset[str]:
    """The dtypes of the tensors among types such as "tensor(float)"."""
    wanted = set(type_strings)
    return frozenset(
        ours for theirs, ours in DTYPES.items() if wanted & {f"tensor({theirs})", f"sparse_tensor({theirs})"}
    )


def in_order(dtypes: frozenset[str]) -> list[str]:
    return [name for name in DTYPES.values() if name in dtypes]


def element_type(dtype: str) -> int:
    """The dtype's number in TensorProto."""
    name = next(theirs for theirs, ours in DTYPES.items() if ours == dtype)
    return int(onnx.TensorProto.DataType.Value(name.upper()))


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
